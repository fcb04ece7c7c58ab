package output

import (
	"context"
	"io"
	"sync"

	"github.com/sandbox/sandbox/internal/host/hook"
)

// A Relay writes output, in order, on a goroutine of its own, so that a slow
// writer holds up nothing else. What waits is bounded by the Collector's limit.
type Relay struct {
	writers [2]io.Writer // nil: none, or it has failed

	mu        sync.Mutex
	queue     []piece
	drained   chan struct{} // nil unless the goroutine is running
	abandoned bool
}

type piece struct {
	which int
	text  []byte
}

// NewRelay returns a Relay to two writers, either of which may be nil.
func NewRelay(stdout, stderr io.Writer) *Relay { return &Relay{writers: [2]io.Writer{stdout, stderr}} }

func (r *Relay) send(which int, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.queue) - 1; last >= 0 && r.queue[last].which == which {
		r.queue[last].text = append(r.queue[last].text, text...)
	} else {
		r.queue = append(r.queue, piece{which, []byte(text)})
	}
	if r.drained == nil {
		r.drained = make(chan struct{})
		go r.drain()
	}
}

func (r *Relay) drain() {
	for p, ok := r.next(); ok; p, ok = r.next() {
		w := r.writers[p.which]
		if w != nil && hook.Guard(func() error { _, err := w.Write(p.text); return err }) != nil {
			r.writers[p.which] = nil
		}
	}
}

func (r *Relay) next() (p piece, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 || r.abandoned {
		close(r.drained)
		r.drained, r.queue = nil, nil
		return p, false
	}
	p, r.queue = r.queue[0], r.queue[1:]
	return p, true
}

// Close waits until everything is written or ctx ends, and drops the rest.
func (r *Relay) Close(ctx context.Context) {
	r.mu.Lock()
	drained := r.drained
	r.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-ctx.Done():
		r.mu.Lock()
		defer r.mu.Unlock()
		r.abandoned = true
	}
}
