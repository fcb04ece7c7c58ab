package admit

import (
	"container/list"
	"context"
	"fmt"
	"sync"
)

type state uint8

const (
	queued state = iota
	running
	parked
	reserved
	left
)

// A Ticket is what a Gate has granted. Its methods are safe for concurrent use.
type Ticket struct {
	gate   *Gate
	caller *caller // nil for a reservation
	memory int64

	// The rest is guarded by gate.mu.
	state   state
	parks   int           // calls of Park that are not yet resumed
	place   *list.Element // in Gate.resuming
	resumed chan struct{} // closed when it is taken out of Gate.resuming
}

// Leave gives back all that the ticket holds. Further calls do nothing.
func (t *Ticket) Leave() {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	switch t.state {
	case running:
		g.releaseSlot(t)
	case parked:
		g.unpark(t)
	case reserved:
		g.standing -= t.memory
	default:
		return
	}
	t.state = left
	g.load.Reserved -= t.memory
	delete(g.pressure.watched, t)
	if t.caller != nil {
		g.forgetIfIdle(t.caller)
	}
	g.dispatch()
}

// Park gives up the run's slot while it waits for an approval, and takes one of
// MaxApprovals; if it cannot, the error is a *Busy and the run keeps its slot.
// Parked runs keep their memory, together at most half of MaxMemory, and one
// caller gets at most three quarters of the places and of that memory. One run
// may exceed either share of memory if it is the only one in it.
//
// Parks that overlap count once: the last to be resumed waits for a slot, ahead
// of the queue, and the others return at once. If the context ends first, the
// run stays parked. After Leave, Park and resume return an error that matches
// context.Canceled. A reservation has no slot, so parking it does nothing.
func (t *Ticket) Park() (resume func(context.Context) error, err error) {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	switch t.state {
	case left:
		return nil, leftError()
	case running:
		if !g.mayPark(t) {
			return nil, refuse(ReasonApprovals)
		}
		g.releaseSlot(t)
		t.state = parked
		g.countParked(t, 1)
		g.dispatch()
	case parked:
		g.stopResuming(t) // it has something to wait for again
	}
	t.parks++
	var once sync.Once
	var result error
	return func(ctx context.Context) error {
		once.Do(func() { result = t.resume(ctx) })
		return result
	}, nil
}

func leftError() error {
	return fmt.Errorf("the run has ended: %w", context.Canceled)
}

func (t *Ticket) resume(ctx context.Context) error {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	t.parks--
	if t.state == parked && t.parks == 0 {
		resumed := make(chan struct{})
		t.resumed, t.place = resumed, g.resuming.PushBack(t)
		g.dispatch()
		g.mu.Unlock()
		select {
		case <-resumed:
		case <-ctx.Done():
		}
		g.mu.Lock()
		if t.resumed == resumed {
			g.stopResuming(t)
			return ctx.Err()
		}
	}
	if t.state == left {
		return leftError()
	}
	return nil
}

func (g *Gate) mayPark(t *Ticket) bool {
	places, memory := g.config.MaxApprovals, g.config.MaxMemory/2
	if g.load.Parked >= places {
		return false
	}
	// A run that reserves nothing adds nothing to either share of memory.
	exceeds := func(held, limit int64) bool { return t.memory > 0 && held > 0 && t.memory > limit-held }
	if exceeds(g.parkedMemory, memory) {
		return false
	}
	c := t.caller
	return c.parked == 0 || c.parked < places-max(1, places/4) && !exceeds(c.parkedMemory, memory-memory/4)
}

func (g *Gate) countParked(t *Ticket, sign int) {
	g.load.Parked += sign
	g.parkedMemory += int64(sign) * t.memory
	t.caller.parked += sign
	t.caller.parkedMemory += int64(sign) * t.memory
}

func (g *Gate) unpark(t *Ticket) {
	g.stopResuming(t)
	g.countParked(t, -1)
}

func (g *Gate) stopResuming(t *Ticket) {
	if t.place != nil {
		g.resuming.Remove(t.place)
		close(t.resumed)
		t.place, t.resumed = nil, nil
	}
}
