package pool

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// preparing is a backend whose workers only greet and prepare. They die of a module named "fatal".
func preparing(context.Context, io.Writer) (*Handle, error) {
	host, guest := net.Pipe()
	go func() {
		defer guest.Close()
		in, out := wire.NewReader(guest), wire.NewWriter(guest)
		for {
			switch m, _ := in.Read(1 << 30); m := m.(type) {
			case *wire.Setup:
				_, _ = io.WriteString(guest, wire.Magic)
				_ = out.Write(&wire.Hello{Version: wire.Version})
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
	return &Handle{Conn: host, Kill: func() { host.Close() }, Wait: func() error { return nil }, Settings: Settings{Runs: 1, Spares: 2}}, nil
}

func TestAPreparedModuleReachesOnlyItsOwners(t *testing.T) {
	large := string(make([]byte, maxPrepared))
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
		p.Want(c.wanted...)
		if err := p.Warm(t.Context()); err != nil {
			t.Fatal(err)
		}
		w, err := p.Take(t.Context(), 0, c.granted)
		if err != nil {
			t.Fatal(err)
		}
		if len(w.Modules) != c.holds {
			t.Errorf("%s: the worker holds %d modules, want %d", name, len(w.Modules), c.holds)
		}
		p.Discard(w)
		p.Close()
	}
}

func TestEachUsedWorkerIsPausedInItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paused atomic.Int32
		p := New[int](func(ctx context.Context, stderr io.Writer) (*Handle, error) {
			h, err := preparing(ctx, stderr)
			h.Spares, h.Pause = 0, func(stop bool) error {
				paused.Add(map[bool]int32{true: 1, false: -1}[stop])
				return nil
			}
			return h, err
		})
		defer p.Close()
		use := func(key int) {
			w, err := p.Take(t.Context(), key, nil)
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
	p := New[int](func(ctx context.Context, stderr io.Writer) (*Handle, error) {
		h, err := preparing(ctx, stderr)
		h.Require, h.BestEffort = wire.Seccomp, true
		return h, err
	})
	defer p.Close()
	if w, err := p.Take(t.Context(), 0, nil); err == nil {
		t.Error("it was handed out")
		p.Discard(w)
	}
}
