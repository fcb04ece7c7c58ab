package output

import (
	"context"
	"log/slog"

	"github.com/sandbox/sandbox/internal/host/hook"
)

// maxWaiting is how many records may wait for a handler before the script is held up.
const maxWaiting = 256

// A Console gives records to a handler, in order, on a goroutine of its own.
type Console struct {
	waiting chan slog.Record
	done    <-chan error
	abandon context.CancelFunc
}

// NewConsole returns a Console, which must be closed. ctx is for its values.
func NewConsole(ctx context.Context, handler slog.Handler) *Console {
	c := &Console{waiting: make(chan slog.Record, maxWaiting)}
	ctx, c.abandon = context.WithCancel(context.WithoutCancel(ctx))
	c.done = hook.Go(func() error {
		for record := range c.waiting {
			_ = hook.Guard(func() error { // a handler's failure is not the script's
				if ctx.Err() != nil || !handler.Enabled(ctx, record.Level) {
					return nil
				}
				return handler.Handle(ctx, record)
			})
		}
		return nil
	})
	return c
}

// Send queues a record. If there is no room it waits, and drops the record when ctx ends.
func (c *Console) Send(ctx context.Context, record slog.Record) {
	select {
	case c.waiting <- record:
		return
	default:
	}
	select {
	case c.waiting <- record:
	case <-ctx.Done():
	}
}

// Close waits until everything is handled or ctx ends, and drops the rest.
func (c *Console) Close(ctx context.Context) {
	defer c.abandon()
	close(c.waiting)
	select {
	case <-c.done:
	case <-ctx.Done():
	}
}
