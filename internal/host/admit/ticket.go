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
	left
)

// A Ticket is what a Gate has granted. Its methods are safe for concurrent use.
type Ticket struct {
	gate    *Gate
	caller  *caller
	holding *Holding // nil for a run that keeps nothing
	memory  int64    // beyond what holding holds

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
	if t.state != left {
		g.release(t)
		g.dispatch()
	}
}

func (g *Gate) release(t *Ticket) {
	switch t.state {
	case running:
		g.releaseSlot(t)
	case parked:
		g.unpark(t)
	}
	t.state = left
	g.charge(t.caller, -t.memory)
	delete(g.pressure.watched, t)
	if h := t.holding; h != nil {
		h.ticket = nil
		g.hold(h, h.settled)
		h.touch()
	}
	g.forgetIfIdle(t.caller)
}

// Park gives up the run's slot while it waits for an approval, and takes one of
// MaxApprovals; if it cannot, the error is a *Busy and the run keeps its slot.
// Parked runs keep their memory, together at most half of MaxMemory, and one
// caller gets at most three quarters of the places and of that memory. One run
// may exceed either share of memory if it is the only one in it. The run of a
// Holding is in neither, since it can be evicted instead.
//
// Parks that overlap count once: the last to be resumed waits for a slot, ahead
// of the queue, and the others return at once. If the context ends first, the
// run stays parked. After Leave, Park and resume return an error that matches
// context.Canceled.
func (t *Ticket) Park() (resume func(context.Context) error, err error) {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	switch t.state {
	case left:
		return nil, errLeft
	case running:
		if busy := g.mayPark(t); busy != nil {
			return nil, busy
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

var errLeft = fmt.Errorf("the run has ended: %w", context.Canceled)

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
		return errLeft
	}
	return nil
}

func (g *Gate) mayPark(t *Ticket) *Busy {
	c, places, memory := t.caller, g.config.MaxApprovals, g.config.MaxMemory/2
	exceeds := func(held, limit int64) bool { return t.holding == nil && held > 0 && t.memory > limit-held }
	tooLarge := func() *Busy { return refuseAt(ReasonApprovals, boundMemory, causes[ReasonApprovals].text) }
	switch {
	case g.load.Parked >= places:
		return refuse(ReasonApprovals)
	case c.parked > 0 && c.parked >= places-max(1, places/4):
		return refuse(ReasonApprovals).because("one caller may have three quarters of them")
	case exceeds(g.parkedAlone, memory):
		return tooLarge().because("their runs may hold half of the memory")
	case exceeds(c.parkedAlone, memory-memory/4):
		return tooLarge().because("one caller's may hold three eighths of the memory")
	}
	return nil
}

func (g *Gate) countParked(t *Ticket, sign int) {
	memory := int64(sign) * t.memory
	g.load.Parked += sign
	t.caller.parked += sign
	g.parkedMemory += memory
	if t.holding != nil {
		g.parkedHeld += int64(sign) * t.holding.held
	} else {
		g.parkedAlone += memory
		t.caller.parkedAlone += memory
	}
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
