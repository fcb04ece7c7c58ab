package security

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// A stalled reader blocks until it is closed, and counts its Reads.
type stalled struct {
	reads  atomic.Int32
	closed chan struct{}
}

func (s *stalled) Read([]byte) (int, error) {
	s.reads.Add(1)
	<-s.closed
	return 0, io.EOF
}

func runWithStdin(t *testing.T, r io.Reader, act func(*peer)) (*sandbox.Result, error) {
	cfg := sandbox.Config{Validator: noValidator, Limits: sandbox.Limits{Timeout: time.Minute, StreamSize: 200_000}, Isolation: hostile{act: func(p *peer) {
		p.send(&wire.Analysis{})
		p.receive()
		act(p)
	}}}
	return sandbox.New(cfg).Run(t.Context(), `1`, sandbox.WithStdin(r))
}

func readOfStdin(id int) *wire.Call { return &wire.Call{ID: id, Service: wire.Stdin} }

func TestHostileWorkerGetsOneReadOfStdinAtATime(t *testing.T) {
	r := &stalled{closed: make(chan struct{})}
	defer close(r.closed)
	_, err := runWithStdin(t, r, func(p *peer) {
		for id := 1; id <= 50; id++ {
			p.send(readOfStdin(id), &wire.Abort{ID: id})
			if reply, _ := p.receive().(*wire.Reply); reply == nil || reply.Fault.Code != "EINTR" {
				t.Errorf("call %d was answered with %+v", id, reply)
			}
		}
		p.send(readOfStdin(51), readOfStdin(52), &wire.Done{})
	})
	if !errors.Is(err, sandbox.ErrInternal) || r.reads.Load() > 1 {
		t.Errorf("got %v after %d reads", err, r.reads.Load())
	}
}

func TestHostileWorkerCannotReadStdinPastStreamSize(t *testing.T) {
	const size = 1 << 20
	r := strings.NewReader(strings.Repeat("x", size))
	var got atomic.Int64
	res, err := runWithStdin(t, r, func(p *peer) {
		for id := 1; id <= 50; id++ {
			p.send(readOfStdin(id))
			if reply, ok := p.receive().(*wire.Reply); ok {
				got.Add(int64(len(reply.Body)))
			}
		}
		p.send(&wire.Done{})
	})
	if err != nil || got.Load() == 0 || got.Load() > 200_000 || size-r.Len() > 200_000+64<<10 || len(res.Denials) != 1 {
		t.Errorf("%v; the worker got %d bytes, of %d read; denials: %+v", err, got.Load(), size-r.Len(), res.Denials)
	}
}
