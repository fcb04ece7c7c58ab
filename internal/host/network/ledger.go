package network

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
)

// A ledger sees that each hop is reported once: when it ends, or when the run does.
type ledger struct {
	report func(broker.Event)

	mu      sync.Mutex
	pending map[int]departure // by handle; nil once the run is over
}

type departure struct {
	event broker.Event
	began time.Time
}

// begin notes a hop that has been counted, and so may be sent.
func (l *ledger) begin(handle int, event broker.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending != nil {
		l.pending[handle] = departure{event, time.Now()}
	}
}

// end reports a hop or a refusal, unless the run is over.
func (l *ledger) end(handle int, event broker.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending != nil {
		delete(l.pending, handle)
		l.report(event)
	}
}

// close reports the hops that are still on their way.
func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, handle := range slices.Sorted(maps.Keys(l.pending)) {
		d := l.pending[handle]
		d.event.Fault, d.event.Duration = explain(context.Canceled).Fault, time.Since(d.began)
		l.report(d.event)
	}
	l.pending = nil
}
