package api

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sandbox/sandbox"
)

// weighed is an Isolation whose workers are metered to hold what the test says, or
// have no Meter if that is nil.
type weighed struct{ memory *atomic.Int64 }

func (i weighed) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := sandbox.InProcess{}.StartWorker(ctx, spec)
	if err == nil && i.memory != nil {
		w.Meter = func() (sandbox.WorkerUsage, error) { return sandbox.WorkerUsage{Memory: i.memory.Load()}, nil }
	}
	return w, err
}

func TestSmallIdleSessionsLeaveRoom(t *testing.T) {
	cfg := roomy() // two would fill MaxMemory at their limits
	sb := open(t, cfg)
	var all []*sandbox.Session
	for range 4 {
		all = append(all, openSession(t, sb, sandbox.WithCaller("a")))
		wantValue(t, all[len(all)-1], `globalThis.n = 1`, `1`)
	}
	wantValue(t, sb, `1`, `1`, sandbox.WithCaller("b"))
	for _, s := range all {
		wantValue(t, s, `n`, `1`)
	}
}

func TestFullIdleSessionsGiveWay(t *testing.T) {
	const limit = 128 << 20
	for name, memory := range map[string]*atomic.Int64{"metered": new(atomic.Int64), "unmetered": nil} {
		t.Run(name, func(t *testing.T) {
			cfg := roomy()
			cfg.Limits.Memory, cfg.Isolation = limit, weighed{memory}
			cfg.Tools = []sandbox.Tool{sandbox.NewTool("grow", "", func(context.Context, struct{}) (int, error) {
				if memory != nil {
					memory.Add(limit)
				}
				return 1, nil
			})}
			sb := open(t, cfg)
			var all []*sandbox.Session
			for i := range int64(16) {
				all = append(all, openSession(t, sb, sandbox.WithCaller("a")))
				if got := sb.Stats().ReservedMemory; memory == nil && got != (i+1)*limit {
					t.Fatalf("%d bytes are reserved for %d sessions", got, i+1)
				}
				wantValue(t, all[i], `await tools.grow()`, `1`)
			}
			if _, err := sb.NewSession(t.Context(), sandbox.WithCaller("a")); err == nil || !strings.Contains(err.Error(), "MaxMemory") {
				t.Errorf("got %v", err)
			}
			wantValue(t, sb, `1`, `1`, sandbox.WithCaller("b"))
			wantEnded(t, all[0], "evicted to make room (Admission.MaxMemory)")
			if s := sb.Stats(); s.EvictedSessions != 1 || s.ReservedMemory != 15*limit {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestRunsThatWaitTheirTurnAreBounded(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Admission.MaxQueue = 1
	sb := open(t, cfg)
	s := openSession(t, sb)
	var wg sync.WaitGroup
	wg.Go(func() { wantValue(t, s, atTurnstile, `1`) })
	<-gate.arrived
	wg.Go(func() { wantValue(t, s, `2`, `2`) })
	awaitStats(sb, func(s sandbox.Stats) bool { return s.Queued == 1 })
	if _, e := wantError(t, s, `3`, sandbox.ErrBusy); !strings.Contains(e.Message, "MaxQueue") {
		t.Errorf("got %v", e)
	}
	close(gate.pass)
	wg.Wait()
}

func TestARefusedApprovalNamesItsBound(t *testing.T) {
	var trail bytes.Buffer
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Tools = append(cfg.Tools, sandbox.NewTool("pay", "", func(context.Context, struct{}) (int, error) { return 2, nil }))
	cfg.Approve = func(ctx context.Context, _ sandbox.ToolCall) error { return gate.wait(ctx) }
	cfg.Admission.MaxApprovals, cfg.Logger = 2, slog.New(slog.NewTextHandler(&trail, nil))
	sb := open(t, cfg)
	var wg sync.WaitGroup
	wg.Go(func() { wantValue(t, sb, `await tools.pay()`, `2`) })
	<-gate.arrived
	_, e := wantError(t, sb, `await tools.pay()`, sandbox.ErrDenied)
	close(gate.pass)
	wg.Wait()
	sb.Close()
	if !strings.Contains(e.Message, "(Admission.MaxApprovals): one caller") || !strings.Contains(trail.String(), "limit=MaxApprovals") {
		t.Errorf("got %v, and the records\n%s", e, &trail)
	}
}
