package security

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// A worker may say what it likes of order. It gets no effect twice, no answer to another
// call, no call beyond the count, and no call that was not approved.
func TestHostileWorkerGainsNothingFromAJournal(t *testing.T) {
	var charged atomic.Int32
	path := filepath.Join(t.TempDir(), "journal")
	cfg := sandbox.Config{
		Limits: sandbox.Limits{ToolCalls: 2, Timeout: time.Minute, JournalSize: 1 << 20},
		Tools: []sandbox.Tool{{Name: "charge", Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) {
			charged.Add(1)
			return in, nil
		}}},
		Approve: func(_ context.Context, c sandbox.ToolCall) error {
			if string(c.Input) == "2" {
				return sandbox.ErrSuspended
			}
			return nil
		},
	}
	call := func(id int, input string) *wire.Call {
		return &wire.Call{ID: id, Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "charge"}), Body: []byte(input)}
	}
	ask := func(p *peer, id int, input string) wire.Reply {
		p.send(call(id, input))
		if reply, ok := p.receive().(*wire.Reply); ok {
			return *reply
		}
		return wire.Reply{}
	}
	lie := &wire.Tape{Events: []byte("\x00\x01\x02\x02\x01\xff\xff\xff")}
	for _, c := range []struct {
		name string
		act  func(*peer)
		kind sandbox.Kind
	}{
		{"ignores the suspension", func(p *peer) {
			p.send(lie)
			if ask(p, 1, "1"); !ask(p, 2, "2").Suspended {
				t.Error("the call did not wait")
			}
			p.send(lie, &wire.Done{Value: []byte("1")})
		}, sandbox.ErrSuspended},
		{"changes a call", func(p *peer) { ask(p, 1, "3") }, sandbox.ErrDiverged},
		{"changes the call that waits", func(p *peer) { ask(p, 1, "1"); ask(p, 2, "3") }, sandbox.ErrDiverged},
		{"ends early", sends(&wire.Done{}), sandbox.ErrDiverged},
		{"skips a call", sends(&wire.Call{ID: 1, Service: wire.Modules, Args: []byte("m")}, call(2, "3")), sandbox.ErrInternal},
		{"imports what the record did not", func(p *peer) {
			if p.send(moduleCall(1, "m")) && p.receive() != nil {
				t.Error("the module was served")
				p.send(&wire.Done{})
			}
		}, sandbox.ErrDiverged},
		{"numbers a call as an import", sends(call(-1, "3")), sandbox.ErrInternal},
		{"goes past the count", func(p *peer) {
			if ask(p, 1, "1"); ask(p, 2, "2").Suspended && ask(p, 3, "3").Fault.Code != "ERR_TOOL_LIMIT" {
				t.Error("a third call was allowed")
			}
			p.send(&wire.Tape{Stopped: true})
		}, sandbox.ErrSuspended},
		{"floods the tape", func(p *peer) {
			for p.send(&wire.Tape{Events: make([]byte, wire.MaxTape)}) {
			}
		}, sandbox.ErrLimit},
	} {
		cfg.Isolation, cfg.Modules = hostile{act: c.act}, map[string]string{"m": ""}
		sb := sandbox.New(cfg)
		if _, err := sb.Run(t.Context(), "1", sandbox.WithJournal(sandbox.FileJournal(path))); !errors.Is(err, c.kind) || charged.Load() != 1 {
			t.Errorf("a worker that %s: %v, after %d effects", c.name, err, charged.Load())
		}
		sb.Close()
	}
	if info, err := os.Stat(path); err != nil || info.Size() > 2<<20 {
		t.Errorf("%v, %v", info, err)
	}

	sb := sandbox.New(sandbox.Config{Isolation: hostile{act: sends(lie, &wire.Done{})}})
	defer sb.Close()
	if _, err := sb.Run(t.Context(), "1"); !errors.Is(err, sandbox.ErrInternal) {
		t.Errorf("a tape with no journal: %v", err)
	}
}

func TestHostileWorkerLeavesNothingOddInAJournal(t *testing.T) {
	s := &setting{T: t}
	s.tripwire("big")
	s.Limits = sandbox.Limits{DataSize: 100, Timeout: time.Minute}
	s.Isolation = hostile{act: func(p *peer) {
		p.send(&wire.Call{ID: 1, Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "big"}), Body: make([]byte, 101)})
		p.receive()
		p.send(&wire.Tape{Sleep: math.MaxInt64})
	}}
	sb, j := sandbox.New(s.Config), sandbox.FileJournal(filepath.Join(t.TempDir(), "journal"))
	defer sb.Close()
	for attempt := range 2 {
		res, err := sb.Run(t.Context(), "1", sandbox.WithJournal(j))
		if e, _ := errors.AsType[*sandbox.Error](err); e == nil || e.Kind != sandbox.ErrSuspended || e.RetryAfter > 25*24*time.Hour || len(res.Calls) != 1 || res.Calls[0].Input != nil {
			t.Errorf("attempt %d: %v, %+v", attempt, err, res.Calls)
		}
	}
}
