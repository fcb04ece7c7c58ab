package api

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

type isolationFunc func(context.Context, sandbox.WorkerSpec) (*sandbox.Worker, error)

func (f isolationFunc) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	return f(ctx, spec)
}

// misdeeds are what a user's function may do in place of returning. Blocking ends with t.
var misdeeds = map[string]func(*testing.T){
	"blocks": func(t *testing.T) { <-t.Context().Done() },
	"panics": func(*testing.T) { panic("oops") },
	"exits":  func(*testing.T) { runtime.Goexit() },
}

// inTime fails the test if fn hangs.
func inTime(t *testing.T, fn func()) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		fn()
	}()
	select {
	case <-done:
	case <-time.After(15 * time.Second):
		t.Fatal("it hangs")
	}
}

// hookedConn calls before with the name of each method that is called.
type hookedConn struct {
	io.ReadWriteCloser
	before func(string)
}

func (c hookedConn) Read(p []byte) (int, error) {
	c.before("Conn.Read")
	return c.ReadWriteCloser.Read(p)
}

func (c hookedConn) Write(p []byte) (int, error) {
	c.before("Conn.Write")
	return c.ReadWriteCloser.Write(p)
}

func (c hookedConn) Close() error {
	c.before("Conn.Close")
	return c.ReadWriteCloser.Close()
}

// hooked is a Process that calls before with the name of each function that the host calls.
func hooked(t *testing.T, before func(string)) sandbox.Isolation {
	return isolationFunc(func(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
		w, err := sandbox.Process{Spares: sandbox.None}.StartWorker(ctx, spec)
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = w.Wait() })
		return &sandbox.Worker{
			Conn:  hookedConn{w.Conn, before},
			Kill:  func() { before("Kill"); w.Kill() },
			Wait:  func() error { before("Wait"); return w.Wait() },
			Meter: func() (sandbox.WorkerUsage, error) { before("Meter"); return w.Meter() },
			Pause: func(stop bool) error { before("Pause"); return w.Pause(stop) },
		}, nil
	})
}

func TestABackendCannotSwitchTimeoutOff(t *testing.T) {
	var all sync.WaitGroup // they mostly wait, so t.Parallel's bound would only slow them
	for _, function := range []string{"Meter", "Pause", "Kill", "Wait", "Conn.Read", "Conn.Write", "Conn.Close"} {
		for name, misdeed := range misdeeds {
			all.Go(func() {
				t.Run(function+" "+name, func(t *testing.T) {
					var armed atomic.Bool
					cfg := roomy()
					cfg.Limits.Timeout = 900 * time.Millisecond // less than the wait for a Meter
					cfg.Isolation = hooked(t, func(called string) {
						if called == function && (armed.Load() || called == "Pause") {
							misdeed(t)
						}
					})
					cfg.Validator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { armed.Store(true); return nil })
					sb := sandbox.New(cfg)
					var err error
					inTime(t, func() {
						_, err = sb.Run(t.Context(), `setInterval(() => {}, 1000)`)
						sb.Close()
					})
					atTheEnd := slices.Contains([]string{"Kill", "Wait", "Conn.Close"}, function)
					if name == "blocks" || atTheEnd {
						if !errors.Is(err, sandbox.ErrTimeout) {
							t.Errorf("got %v, want a timeout", err)
						}
					} else if !errors.Is(err, sandbox.ErrInternal) || !strings.Contains(err.Error(), "Worker."+function) {
						t.Errorf("got %v, want the function's name", err)
					}
				})
			})
		}
	}
	all.Wait()
}

func TestAMeterThatBlocksEndsTheRun(t *testing.T) {
	// The first reading is of the new worker, and the second is from before its job.
	for reading, kind := range map[int64]sandbox.Kind{1: sandbox.ErrIsolation, 2: sandbox.ErrInternal, 3: sandbox.ErrInternal} {
		var readings atomic.Int64
		cfg := roomy()
		cfg.Isolation = hooked(t, func(called string) {
			if called == "Meter" && readings.Add(1) == reading {
				<-t.Context().Done()
			}
		})
		sb := open(t, cfg)
		inTime(t, func() {
			if _, err := sb.Run(t.Context(), `setInterval(() => {}, 1000)`); !errors.Is(err, kind) || !strings.Contains(err.Error(), "Worker.Meter") {
				t.Errorf("reading %d: got %v", reading, err)
			}
		})
	}
}

func TestAStartWorkerThatDoesNotReturn(t *testing.T) {
	for name, misdeed := range misdeeds {
		called := make(chan struct{})
		sb := sandbox.New(sandbox.Config{Isolation: isolationFunc(func(context.Context, sandbox.WorkerSpec) (*sandbox.Worker, error) {
			close(called)
			misdeed(t)
			return nil, errors.New("late")
		})})
		want := sandbox.ErrIsolation
		if name == "blocks" {
			want = sandbox.ErrClosed
			go func() {
				<-called
				sb.Close()
			}()
		}
		inTime(t, func() {
			if _, err := sb.Run(t.Context(), `1`); !errors.Is(err, want) {
				t.Errorf("it %s: got %v", name, err)
			}
			sb.Close()
		})
	}
}

func TestAStoppedSpareIsWoken(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("workers cannot be paused")
	}
	cfg, workers := roomy(), &tracked{Process: sandbox.Process{Spares: 1}}
	cfg.Isolation, cfg.Limits.Timeout = workers, 10*time.Second
	sb := open(t, cfg)
	cfg.Isolation, cfg.Modules = nil, map[string]string{"m": `exports.n = 1`}
	tenant := sb.Derive(cfg)
	for _, s := range []*sandbox.Sandbox{sb, tenant} { // the second has the stopped spare prepare
		inTime(t, func() {
			if err := errors.Join(s.Start(t.Context()), workers.workers[0].Pause(true)); err != nil {
				t.Error(err)
			}
		})
	}
	wantValue(t, tenant, `1`, `1`)
}

func TestAWrapperKeepsTheSettings(t *testing.T) {
	for _, kept := range []string{"Worker", "Conn", "context", "Stderr"} {
		var started atomic.Int64
		cfg := roomy()
		cfg.Isolation = isolationFunc(func(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
			started.Add(1)
			if kept != "context" {
				ctx = context.Background()
			}
			if kept != "Stderr" {
				spec.Stderr = io.MultiWriter(spec.Stderr)
			}
			w, err := sandbox.Process{Reuse: 2, Spares: sandbox.None}.StartWorker(ctx, spec)
			if err != nil {
				return nil, err
			}
			if kept != "Conn" {
				w.Conn = hookedConn{w.Conn, func(string) {}}
			}
			if kept != "Worker" {
				w = &sandbox.Worker{Conn: w.Conn, Kill: w.Kill, Wait: w.Wait, Meter: w.Meter, Pause: w.Pause}
			}
			return w, nil
		})
		sb := open(t, cfg)
		wantValue(t, sb, `1`, `1`)
		wantValue(t, sb, `1`, `1`)
		if started.Load() != 1 { // the settings travel as one, and Reuse is the one that shows everywhere
			t.Errorf("with only the %s, %d workers were started", kept, started.Load())
		}
	}
}

func TestAWorkerOfUnknownSettingsIsRefused(t *testing.T) {
	sb := open(t, sandbox.Config{Isolation: isolationFunc(func(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
		other, _ := sandbox.InProcess{}.StartWorker(ctx, spec)
		other.Kill()
		return hooked(t, func(string) {}).StartWorker(ctx, spec)
	})})
	if _, e := wantError(t, sb, `1`, sandbox.ErrIsolation); !strings.Contains(e.Message, "several workers") {
		t.Errorf("got %v", e)
	}
}

func TestADerivedCloseEndsItsWorkers(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Reuse: 10, Spares: sandbox.None})
	running, cfg := make(chan struct{}), roomy()
	cfg.Validator = sandbox.ValidatorFunc(func(ctx context.Context, _ sandbox.Script) error {
		if info, _ := sandbox.RunInfoFrom(ctx); info.Caller == "long" {
			close(running)
		}
		return nil
	})
	tenant := sb.Derive(cfg)
	for _, s := range []*sandbox.Sandbox{sb, tenant, tenant.Derive(cfg)} {
		wantValue(t, s, `1`, `1`)
	}
	if _, err := tenant.NewSession(t.Context()); err != nil {
		t.Fatal(err)
	}
	failure := make(chan error, 1)
	go func() {
		_, err := tenant.Run(t.Context(), `setInterval(() => {}, 1000)`, sandbox.WithCaller("long"))
		failure <- err
	}()
	<-running
	inTime(t, func() { tenant.Close() })
	workers.want(t, 5, 4)
	if err := <-failure; !errors.Is(err, sandbox.ErrClosed) {
		t.Errorf("got %v", err)
	}
	wantValue(t, sb, `1`, `1`)
	workers.want(t, 5, 4)
}

func TestALoggerCannotHoldARun(t *testing.T) {
	for name, misdeed := range misdeeds {
		cfg := roomy()
		cfg.Logger = slog.New(slog.NewTextHandler(writerFunc(func(p []byte) (int, error) { misdeed(t); return len(p), nil }), nil))
		sb := sandbox.New(cfg)
		inTime(t, func() {
			wantValue(t, sb, `1`, `1`)
			wantValue(t, sb.Derive(roomy()), `1`, `1`)
			sb.Close()
		})
		if n := sb.Stats().Unlogged; n != 2 {
			t.Errorf("it %s: %d records are unlogged, want 2", name, n)
		}
	}
}
