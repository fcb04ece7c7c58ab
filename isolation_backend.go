package sandbox

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/watch"
)

// backend adapts an Isolation to the pool.
func backend(isolation Isolation) pool.Backend {
	start := func(ctx context.Context, stderr io.Writer) (*pool.Worker, error) {
		h := &handover{Writer: stderr}
		w, err := isolation.StartWorker(context.WithValue(ctx, handoverKey{}, h), WorkerSpec{Stderr: h})
		if err != nil {
			return nil, err
		}
		if w == nil || w.Conn == nil || w.Kill == nil || w.Wait == nil {
			return nil, errors.New("the Isolation gave a Worker without Conn, Kill or Wait")
		}
		pooled := &pool.Worker{Conn: w.Conn, Kill: w.Kill, Wait: w.Wait, Pause: w.Pause, Settings: *h.settingsOf(w)}
		if w.Meter != nil {
			pooled.Meter = func() (watch.Sample, error) {
				usage, err := w.Meter()
				return watch.Sample(usage), err
			}
		}
		return pooled, nil
	}
	switch isolation.(type) {
	case Process, InProcess:
		return start
	}
	return pool.Foreign(start)
}

// A handover takes the settings of a built-in backend past one that wraps it. They are
// found if the wrapper keeps any one of the Worker, its Conn, the context and Stderr.
type handover struct {
	io.Writer // WorkerSpec.Stderr

	mu      sync.Mutex
	started []*pool.Settings
}

type handoverKey struct{}

type builtinConn struct {
	io.ReadWriteCloser
	settings *pool.Settings
}

// announce leaves the settings of a built-in worker where settingsOf looks for them.
func announce(ctx context.Context, spec WorkerSpec, w *Worker) *Worker {
	w.Conn = builtinConn{w.Conn, w.settings}
	h, ok := spec.Stderr.(*handover)
	if !ok {
		h, ok = ctx.Value(handoverKey{}).(*handover)
	}
	if ok {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.started = append(h.started, w.settings)
	}
	return w
}

func (h *handover) settingsOf(w *Worker) *pool.Settings {
	if w.settings != nil {
		return w.settings
	}
	if conn, ok := w.Conn.(builtinConn); ok {
		return conn.settings
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.started) == 1 {
		return h.started[0]
	}
	settings := Process{}.settings()
	if len(h.started) > 1 {
		settings.Ready = func() error {
			return errors.New("the Isolation started several workers, and gave neither the Worker nor the Conn of one, so its settings are unknown")
		}
	}
	return settings
}
