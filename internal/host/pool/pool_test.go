package pool

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

// preparing is a backend whose workers only greet and prepare. They die of a module named "fatal".
func preparing(context.Context, io.Writer) (*Worker, error) {
	return greeting(wire.Hello{Version: wire.Version}), nil
}

func greeting(hello wire.Hello) *Worker {
	host, guest := net.Pipe()
	go func() {
		defer guest.Close()
		in, out := wire.NewReader(guest), wire.NewWriter(guest)
		for {
			switch m, _ := in.Read(1 << 30); m := m.(type) {
			case *wire.Setup:
				_, _ = io.WriteString(guest, wire.Magic)
				_ = out.Write(&hello)
			case *wire.Prepare:
				if len(m.Modules) > 0 && m.Modules[0].Name == "fatal" {
					return
				}
				_ = out.Write(&wire.Prepared{})
			default:
				return
			}
		}
	}()
	return &Worker{Conn: host, Kill: func() { host.Close() }, Wait: func() error { return nil }, Settings: Settings{Runs: 1, Spares: 2}}
}

func TestAPreparedModuleReachesOnlyItsOwners(t *testing.T) {
	large := string(make([]byte, MaxPrepared))
	for name, c := range map[string]struct {
		wanted  []wire.Module
		granted map[string]string
		holds   int
	}{
		"the same":       {[]wire.Module{{Name: "a", Source: "1"}}, map[string]string{"a": "1", "b": "2"}, 1},
		"another source": {[]wire.Module{{Name: "a", Source: "1"}}, map[string]string{"a": "2"}, 0},
		"not granted":    {[]wire.Module{{Name: "a"}}, nil, 0},
		"over the bound": {[]wire.Module{{Name: "a", Source: "1"}, {Name: "b", Source: large}}, map[string]string{"a": "1", "b": large}, 1},
		"fatal":          {[]wire.Module{{Name: "fatal"}}, map[string]string{"fatal": ""}, 0},
	} {
		p := New[int](preparing)
		for _, m := range c.wanted {
			p.Want(Module{Module: m})
		}
		if err := p.Warm(t.Context()); err != nil {
			t.Fatal(err)
		}
		w, err := p.Take(t.Context(), 0, Need{Modules: c.granted})
		if err != nil {
			t.Fatal(err)
		}
		if len(w.modules) != c.holds {
			t.Errorf("%s: the worker holds %d modules, want %d", name, len(w.modules), c.holds)
		}
		p.Discard(w)
		p.Close()
	}
}

func TestEachUsedWorkerIsPausedInItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paused atomic.Int32
		p := New[int](func(ctx context.Context, stderr io.Writer) (*Worker, error) {
			h, err := preparing(ctx, stderr)
			h.Spares, h.Pause = 0, func(stop bool) error {
				paused.Add(map[bool]int32{true: 1, false: -1}[stop])
				return nil
			}
			return h, err
		})
		defer p.Close()
		use := func(key int) {
			w, err := p.Take(t.Context(), key, Need{})
			if err != nil {
				t.Fatal(err)
			}
			p.Release(w, key)
		}
		wantAfter := func(wait time.Duration, want int32) {
			t.Helper()
			time.Sleep(wait)
			if synctest.Wait(); paused.Load() != want {
				t.Errorf("%d workers are paused, want %d", paused.Load(), want)
			}
		}
		use(1)
		wantAfter(pauseAfter/2, 0)
		use(2)
		wantAfter(pauseAfter/2, 1)
		wantAfter(pauseAfter/2, 2)
		use(1)
		wantAfter(pauseAfter-1, 1)
		wantAfter(1, 2)
	})
}

func TestAWorkerWithoutARequiredLayerIsRefused(t *testing.T) {
	p := New[int](func(ctx context.Context, stderr io.Writer) (*Worker, error) {
		h, err := preparing(ctx, stderr)
		h.Require, h.BestEffort = wire.Seccomp, true
		return h, err
	})
	defer p.Close()
	if w, err := p.Take(t.Context(), 0, Need{}); err == nil {
		t.Error("it was handed out")
		p.Discard(w)
	}
}

func TestAnUnfitWorkerIsRefusedWithItsReason(t *testing.T) {
	for want, hello := range map[string]wire.Hello{
		"build both from one release": {Version: 1},
		"goja has changed?":           {Version: wire.Version, Unsupported: "goja has changed\xff"},
	} {
		p := New[int](func(context.Context, io.Writer) (*Worker, error) {
			h := greeting(hello)
			h.BestEffort = true
			return h, nil
		})
		w, err := p.Take(t.Context(), 0, Need{})
		if err == nil {
			p.Discard(w)
		}
		// Those two kinds of error get hints that would mislead here.
		if err == nil || !strings.Contains(err.Error(), want) || errors.As(err, new(*StartError)) || errors.As(err, new(*ConfinementError)) {
			t.Errorf("got %v, want %q", err, want)
		}
		p.Close()
	}
}

func TestASpareWhosePeakWouldHideTheRunsIsNotHandedOut(t *testing.T) {
	for memory, holds := range map[int64]int{100: 0, 200: 1} {
		p := New[int](func(ctx context.Context, stderr io.Writer) (*Worker, error) {
			w, err := preparing(ctx, stderr)
			w.Meter = func() (watch.Sample, error) { return watch.Sample{Memory: 10, PeakMemory: 120}, nil }
			return w, err
		})
		p.Want(Module{Module: wire.Module{Name: "a"}})
		if err := p.Warm(t.Context()); err != nil {
			t.Fatal(err)
		}
		w, err := p.Take(t.Context(), 0, Need{Modules: map[string]string{"a": ""}, Memory: memory})
		if err != nil {
			t.Fatal(err)
		}
		if len(w.modules) != holds {
			t.Errorf("with a budget of %d, the worker holds %d modules", memory, len(w.modules))
		}
		p.Discard(w)
		p.Close()
	}
}

func TestAFaultEndsAForeignWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var killed atomic.Bool
		p := New[int](Foreign(func(ctx context.Context, stderr io.Writer) (*Worker, error) {
			w, err := preparing(ctx, stderr)
			w.Pause, w.Kill = func(bool) error { panic("oops") }, func() { killed.Store(true) }
			return w, err
		}))
		defer p.Close()
		w, err := p.Take(t.Context(), 0, Need{})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Discard(w)
		err = w.Pause(true)
		if synctest.Wait(); err == nil || !killed.Load() {
			t.Errorf("got %v; killed: %t", err, killed.Load())
		}
	})
}

func TestAPreparedPackageReachesOnlyItsOwners(t *testing.T) {
	for packages, holds := range map[any]int{"ours": 1, "theirs": 0, nil: 0} {
		p := New[int](preparing)
		p.Want(Module{wire.Module{Name: wire.HeldFile("/node_modules/a.js")}, "ours"})
		if err := p.Warm(t.Context()); err != nil {
			t.Fatal(err)
		}
		w, err := p.Take(t.Context(), 0, Need{Packages: packages})
		if err != nil {
			t.Fatal(err)
		}
		if len(w.modules) != holds {
			t.Errorf("a worker for %v holds %d modules", packages, len(w.modules))
		}
		p.Discard(w)
		p.Close()
	}
}
