package admit

import (
	"container/list"
	"context"
	"time"
)

// waiter is a run in the queue.
type waiter struct {
	ticket *Ticket
	place  *list.Element // in its caller's waiters; nil once decided
	done   chan struct{} // closed once decided
	err    error         // why it was refused; nil if it was admitted
}

// enqueue puts t in line. The waiter may already be decided on return.
func (g *Gate) enqueue(t *Ticket) *waiter {
	c := t.caller
	w := &waiter{ticket: t, done: make(chan struct{})}
	w.place = c.waiters.PushBack(w)
	if c.turn == nil {
		c.turn = g.turns.PushBack(c)
	}
	g.load.Queued++
	g.dispatch()
	if g.load.Queued > g.config.MaxQueue {
		reason := ReasonQueue
		if g.config.MaxQueue == 0 && g.hasSlot(c) {
			reason = ReasonMemory
		}
		g.reject(g.longest(c).waiters.Back().Value.(*waiter), refuse(reason))
	}
	return w
}

// longest returns the caller with the most waiters. A tie goes against the
// newcomer, or callers with equal shares would only push each other out.
func (g *Gate) longest(newcomer *caller) *caller {
	longest := newcomer
	for e := g.turns.Front(); e != nil; e = e.Next() {
		if c := e.Value.(*caller); c.waiters.Len() > longest.waiters.Len() {
			longest = c
		}
	}
	return longest
}

// await blocks until w is decided. It is called without the lock.
func (g *Gate) await(ctx context.Context, w *waiter) (*Ticket, error) {
	var expired <-chan time.Time
	if g.config.MaxWait > 0 {
		timer := time.NewTimer(g.config.MaxWait)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case <-w.done:
	case <-ctx.Done():
		g.abandon(w, ctx.Err())
	case <-expired:
		g.abandon(w, refuse(ReasonWait))
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.ticket, nil
}

// abandon takes w out of the queue, unless it has just been decided.
func (g *Gate) abandon(w *waiter, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if w.place != nil {
		g.reject(w, err)
	}
}

func (g *Gate) reject(w *waiter, err error) {
	w.err = err
	g.dequeue(w)
	g.buckets.refund(w.ticket.caller.id)
	g.forgetIfIdle(w.ticket.caller)
	close(w.done)
	g.dispatch() // w may have been holding back smaller runs
}

func (g *Gate) dequeue(w *waiter) {
	c := w.ticket.caller
	c.waiters.Remove(w.place)
	w.place = nil
	g.load.Queued--
	if c.waiters.Len() == 0 {
		g.turns.Remove(c.turn)
		c.turn = nil
	}
}

// dispatch hands out whatever is free, first to parked runs that want their slot
// back and then to the queue. It follows every change that may free something.
func (g *Gate) dispatch() {
	for e := g.resuming.Front(); e != nil && g.load.Running < g.config.MaxConcurrent; {
		t := e.Value.(*Ticket)
		e = e.Next()
		if g.withinShare(t.caller) {
			g.unpark(t)
			g.takeSlot(t)
		}
	}
	for g.load.Running < g.config.MaxConcurrent && !g.pressure.high {
		w := g.next()
		if w == nil {
			break
		}
		g.dequeue(w)
		if turn := w.ticket.caller.turn; turn != nil {
			g.turns.MoveToBack(turn)
		}
		g.start(w.ticket)
		close(w.done)
	}
	g.pace()
}

// next returns the waiter to start now, if any. When the one whose turn it is
// needs running runs to free memory, only runs that need none may pass it, so
// small runs cannot starve a large one.
func (g *Gate) next() *waiter {
	saving := false
	for e := g.turns.Front(); e != nil; e = e.Next() {
		w := g.candidate(e.Value.(*caller))
		if w == nil {
			continue
		}
		if memory := w.ticket.memory; memory == 0 || !saving && g.fits(memory) {
			return w
		}
		saving = true
	}
	return nil
}

// front returns the waiter whose turn it is, if any.
func (g *Gate) front() *waiter {
	for e := g.turns.Front(); e != nil; e = e.Next() {
		if w := g.candidate(e.Value.(*caller)); w != nil {
			return w
		}
	}
	return nil
}

// candidate returns c's oldest waiter that is worth holding others back for. One
// that needs memory held by reservations or parked runs is not, since those may
// last for hours; it keeps its place.
func (g *Gate) candidate(c *caller) *waiter {
	if !g.withinShare(c) {
		return nil
	}
	for e := c.waiters.Front(); e != nil; e = e.Next() {
		if w := e.Value.(*waiter); w.ticket.memory <= g.attainable() {
			return w
		}
	}
	return nil
}
