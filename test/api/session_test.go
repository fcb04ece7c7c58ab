package api

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func openSession(t *testing.T, sb *sandbox.Sandbox, opts ...sandbox.RunOption) *sandbox.Session {
	t.Helper()
	s, err := sb.NewSession(t.Context(), opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func wantEnded(t *testing.T, s *sandbox.Session, reason string) {
	t.Helper()
	for range 2 {
		if _, e := wantError(t, s, `1`, sandbox.ErrClosed); !strings.Contains(e.Message, reason) {
			t.Errorf("%v does not say %q", e, reason)
		}
	}
}

func TestASessionSaysWhyItEnded(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Spares: sandbox.None})
	s := openSession(t, sb)
	wantValue(t, s, `1`, `1`)
	workers.workers[0].Kill()
	if _, err := s.Run(t.Context(), `1`); !errors.Is(err, sandbox.ErrClosed) && !errors.Is(err, sandbox.ErrInternal) {
		t.Errorf("got %v", err)
	}
	wantEnded(t, s, "worker")

	s = openSession(t, sb)
	wantError(t, s, `for (;;);`, sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{Timeout: 20 * time.Millisecond}))
	wantEnded(t, s, "timeout")

	// Each of these runs fits in the budget by itself.
	s = openSession(t, sb, sandbox.WithLimits(sandbox.Limits{Memory: 128 << 20}))
	var err error
	for i := 0; i < 20 && err == nil; i++ {
		_, err = s.Run(t.Context(), `(globalThis.kept ??= []).push(new Uint8Array(10 << 20).fill(1))`)
	}
	wantEnded(t, s, "memory")

	s = openSession(t, sb)
	s.Close()
	wantEnded(t, s, "Close")

	s = openSession(t, sb)
	sb.Close()
	wantEnded(t, s, "closed")
}

func TestASessionCountsAgainstAdmission(t *testing.T) {
	cfg := roomy()
	cfg.Admission.MaxMemory = cfg.Limits.Memory
	sb := open(t, cfg)
	s := openSession(t, sb)
	wantValue(t, s, `1`, `1`)
	if _, err := sb.NewSession(t.Context()); !errors.Is(err, sandbox.ErrBusy) {
		t.Errorf("got %v", err)
	}
	wantError(t, s, `1`, sandbox.ErrConfig, sandbox.WithCaller("other"))
	wantError(t, s, `1`, sandbox.ErrConfig, sandbox.WithLimits(sandbox.Limits{Memory: 64 << 20}))
	s.Close()
	if stats := sb.Stats(); stats.Sessions != 0 || stats.ReservedMemory != 0 {
		t.Errorf("got %+v", stats)
	}
}

func TestAnIdleSessionExpires(t *testing.T) {
	sb := open(t, sandbox.Config{Admission: sandbox.Admission{SessionIdle: time.Millisecond}})
	s := openSession(t, sb)
	awaitStats(sb, func(s sandbox.Stats) bool { return s.Sessions == 0 })
	wantEnded(t, s, "idle")
}

func TestASessionsRunsTakeTurns(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Limits.ToolCalls = 1
	close(gate.pass)
	s := openSession(t, open(t, cfg))
	wantValue(t, s, `globalThis.n = 0`, `0`)
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() { wantValue(t, s, `{ const before = n; await tools.wait(); n = before + 1 }`, `null`) })
	}
	wg.Wait()
	wantValue(t, s, `n`, `10`)
}

func ExampleSession() {
	ctx := context.Background()
	s, err := sandbox.New(sandbox.Default()).NewSession(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	for _, code := range []string{`const prices = [3, 4]`, `prices.push(5)`, `Math.max(...prices)`} {
		res, err := s.Run(ctx, code)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(res.Value))
	}
	// Output:
	// null
	// 3
	// 5
}
