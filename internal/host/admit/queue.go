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
	if t.holding != nil {
		t.holding.waiter = w
	}
	if c.turn == nil {
		c.turn = g.turns.PushBack(c)
	}
	g.load.Queued++
	g.dispatch()
	if g.load.Queued > g.config.MaxQueue {
		last := g.longest(c).waiters.Back().Value.(*waiter)
		busy := g.turnAway(last.ticket, ReasonQueue)
		if g.config.MaxQueue == 0 && g.hasSlot(c) {
			busy = refuse(ReasonMemory)
		}
		g.reject(last, busy)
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
		g.abandon(w, ctx.Err)
	case <-expired:
		g.abandon(w, func() error { return g.turnAway(w.ticket, ReasonWait) })
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.ticket, nil
}

// abandon takes w out of the queue, unless it has just been decided.
func (g *Gate) abandon(w *waiter, why func() error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if w.place != nil {
		g.reject(w, why())
	}
}

func (g *Gate) reject(w *waiter, err error) {
	g.dismiss(w, err)
	g.dispatch() // w may have been holding back smaller runs
}

func (g *Gate) dismiss(w *waiter, err error) {
	w.err = err
	g.dequeue(w)
	g.buckets.refund(w.ticket.caller.id)
	g.forgetIfIdle(w.ticket.caller)
	close(w.done)
}

func (g *Gate) dequeue(w *waiter) {
	c := w.ticket.caller
	c.waiters.Remove(w.place)
	w.place = nil
	if h := w.ticket.holding; h != nil {
		h.waiter = nil
	}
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
		w, victims, stuck := g.next()
		for _, w := range stuck {
			g.dismiss(w, refuse(ReasonMemory))
		}
		if w == nil {
			break
		}
		for _, h := range victims {
			g.evict(h, boundMemory)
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

// next returns the waiter to start now, if any, and the Holdings to evict for it. None
// is evicted for a run that would still have to wait. When the one whose turn it is
// needs running runs to free memory, only runs that need none may pass it, so small
// runs cannot starve a large one.
//
// A waiter that needs memory of parked runs, or of Holdings that it may not evict, holds
// nobody back, since those may last for hours. It keeps its place, unless it has a
// Holding itself and needs that of others: those may be waiting for it, so it is stuck.
func (g *Gate) next() (start *waiter, victims []*Holding, stuck []*waiter) {
	var callers []*caller
	byMemory := func() []*caller {
		if callers == nil {
			callers = g.byMemory()
		}
		return callers
	}
	saving := false
	for turn := g.turns.Front(); turn != nil; turn = turn.Next() {
		c := turn.Value.(*caller)
		for e := c.waiters.Front(); e != nil && g.withinShare(c); e = e.Next() {
			w := e.Value.(*waiter)
			t := w.ticket
			if t.memory == 0 {
				return w, nil, stuck
			}
			if saving {
				continue
			}
			victims, ok := g.plan(t, byMemory)
			if ok && g.fits(t.memory-memoryOf(victims)) {
				return w, victims, stuck
			}
			if saving = ok; !ok && t.holding != nil && g.hopeless(t.memory) && g.load.Running+g.load.Parked == 0 {
				stuck = append(stuck, w)
			}
		}
	}
	return nil, nil, stuck
}

// front returns the first waiter in turn that only running runs keep waiting, if any.
func (g *Gate) front() *waiter {
	for turn := g.turns.Front(); turn != nil; turn = turn.Next() {
		c := turn.Value.(*caller)
		for e := c.waiters.Front(); e != nil && g.withinShare(c); e = e.Next() {
			if w := e.Value.(*waiter); w.ticket.memory <= g.attainable() {
				return w
			}
		}
	}
	return nil
}
