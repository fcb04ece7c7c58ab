package pool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/watch"
)

// The functions of a user's backend may block, panic or end their goroutine. So each call
// gets a goroutine that the host can walk away from, and the first such fault ends the
// worker. The built-in backends are called directly.

// waitPatience is how long Wait may take, which may have a virtual machine to tear down.
const waitPatience = 5 * time.Second

var errStopped = errors.New("the worker has been stopped")

// Foreign returns a Backend that is safe from whatever backend and its workers do.
func Foreign(backend Backend) Backend {
	return func(ctx context.Context, stderr io.Writer) (*Worker, error) {
		var w *Worker
		started := hook.Go(func() (err error) {
			if w, err = backend(ctx, stderr); err == nil {
				w.distrust()
			}
			return err
		})
		select {
		case err := <-started:
			return w, err
		case <-ctx.Done():
		}
		// It gets a moment more, so that Close does not leave a sound backend's worker behind.
		ended := hook.Go(func() error {
			if <-started == nil {
				w.Kill()
				_, _ = w.Conn.Close(), w.Wait()
			}
			return nil
		})
		select {
		case <-ended:
		case <-time.After(hook.Patience):
		}
		return nil, fmt.Errorf("StartWorker did not return in time: %w", ctx.Err())
	}
}

// A guard stands between the host and the functions of one foreign worker.
type guard struct {
	stop  func()
	mu    sync.Mutex
	fault error
}

// distrust puts a guard before each of w's functions.
func (w *Worker) distrust() {
	g := &guard{stop: w.Stop}
	kill, wait, meter, pause := w.Kill, w.Wait, w.Meter, w.Pause
	killed := make(chan struct{})
	w.guard, w.Conn = g, &foreignConn{guard: g, conn: w.Conn, closed: make(chan struct{})}
	w.Kill = sync.OnceFunc(func() {
		close(killed)
		_, _ = call(g, "Kill", hook.Patience, nil, func() (struct{}, error) { kill(); return struct{}{}, nil })
	})
	w.Wait = func() error {
		_, err := call(g, "Wait", waitPatience, nil, func() (struct{}, error) { return struct{}{}, wait() })
		return err
	}
	if meter != nil {
		w.Meter = func() (watch.Sample, error) {
			if err := w.Fault(); err != nil {
				return watch.Sample{}, err
			}
			return call(g, "Meter", hook.Patience, killed, meter)
		}
	}
	if pause != nil {
		w.Pause = func(stop bool) error {
			_, err := call(g, "Pause", hook.Patience, killed, func() (struct{}, error) { return struct{}{}, pause(stop) })
			return err
		}
	}
}

// Foreign reports whether w's functions may be slow.
func (w *Worker) Foreign() bool { return w.guard != nil }

// Fault returns how w's backend first misbehaved, or nil.
func (w *Worker) Fault() error {
	if w.guard == nil {
		return nil
	}
	w.guard.mu.Lock()
	defer w.guard.mu.Unlock()
	return w.guard.fault
}

// call returns what fn does, unless over is closed or patience runs out first. Zero
// patience never does.
func call[T any](g *guard, name string, patience time.Duration, over <-chan struct{}, fn func() (T, error)) (none T, _ error) {
	select {
	case <-over:
		return none, errStopped
	default:
	}
	var late <-chan time.Time
	if patience > 0 {
		late = time.After(patience)
	}
	var value T
	var err, fault error
	select {
	case fault = <-hook.Go(func() error { value, err = fn(); return nil }):
		if fault == nil {
			return value, err
		}
	case <-late:
		fault = fmt.Errorf("no answer within %v", patience)
	case <-over:
		return none, errStopped
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.fault == nil {
		g.fault = fmt.Errorf("the Isolation's Worker.%s failed: %w", name, fault)
		go g.stop()
	}
	return none, g.fault
}

// A foreignConn is a stream that Close does unblock. A call that was given up on may go
// on using its buffer, so it never gets the caller's.
type foreignConn struct {
	guard  *guard
	conn   io.ReadWriteCloser
	buffer [32 << 10]byte
	once   sync.Once
	closed chan struct{}
}

func (c *foreignConn) Read(p []byte) (int, error) {
	buffer := c.buffer[:min(len(p), len(c.buffer))]
	read, err := call(c.guard, "Conn.Read", 0, c.closed, func() ([]byte, error) {
		n, err := c.conn.Read(buffer)
		return buffer[:n:len(buffer)], err // a count that is out of range panics here
	})
	return copy(p, read), err
}

func (c *foreignConn) Write(p []byte) (int, error) {
	p = bytes.Clone(p)
	return call(c.guard, "Conn.Write", 0, c.closed, func() (int, error) { return c.conn.Write(p) })
}

func (c *foreignConn) Close() error {
	c.once.Do(func() { close(c.closed) })
	_, err := call(c.guard, "Conn.Close", hook.Patience, nil, func() (struct{}, error) { return struct{}{}, c.conn.Close() })
	return err
}
