package admit

import (
	"container/list"
	"context"
	"errors"
)

// ErrGone is the error of a run whose Holding has been evicted or closed.
var ErrGone = errors.New("the session has ended")

// A Holding is a worker that keeps its state between runs, which come one at a
// time. It counts for what it holds, and a run's Ticket for the rest of its limit.
// Its methods are safe for concurrent use.
type Holding struct {
	gate    *Gate
	caller  *caller
	limit   int64
	evicted func(bound string)

	// The rest is guarded by gate.mu.
	held    int64
	settled int64         // what held becomes when the run leaves
	hasRun  bool          // it has state to lose
	lastUse uint64        // on Gate.clock
	place   *list.Element // in its caller's holdings; nil once it is gone
	waiter  *waiter       // its run, while that is queued
	ticket  *Ticket       // its run, once that is admitted
}

// Open returns a Holding that holds nothing yet, and whose runs may take it up to
// limit bytes. It costs a token and never waits. The error is a *Busy or the context's.
//
// If the gate takes the Holding away, it calls evicted, once, with the name of the
// bound that was hit. The gate is locked meanwhile, so evicted must not block or
// call it. The room is given away at once, so the owner must end the worker.
func (g *Gate) Open(ctx context.Context, caller string, limit int64, evicted func(bound string)) (*Holding, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g.measure()
	g.mu.Lock()
	defer g.mu.Unlock()
	if busy := g.screen(caller, limit); busy != nil {
		return nil, busy
	}
	h := &Holding{gate: g, caller: g.caller(caller), limit: limit, evicted: evicted}
	if busy := g.seat(h); busy != nil {
		g.buckets.refund(caller)
		g.forgetIfIdle(h.caller)
		return nil, busy
	}
	g.dispatch()
	return h, nil
}

// seat gives h one of MaxSessions, unless its first run would be refused.
func (g *Gate) seat(h *Holding) *Busy {
	if _, ok := g.plan(h.run(), g.byMemory); !ok && g.hopeless(h.limit) {
		return refuse(ReasonMemory)
	}
	if g.holdings >= g.config.MaxSessions {
		victim := g.idlest(h.caller.holdings.Len()+1, func(c *caller) int64 { return int64(c.holdings.Len()) })
		if victim == nil {
			return refuse(ReasonSessions)
		}
		g.evict(victim, boundSessions)
	}
	h.place = h.caller.holdings.PushBack(h)
	h.touch()
	g.holdings++
	g.promised += h.limit
	return nil
}

// Fill makes a new Holding count for its whole limit, as one that cannot be metered
// must. It never waits. If it fails, with a *Busy or ErrGone, the Holding is closed.
func (h *Holding) Fill() error {
	g := h.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if h.place == nil {
		return ErrGone
	}
	defer g.dispatch()
	victims, ok := g.plan(h.run(), g.byMemory)
	freed := memoryOf(victims)
	// It does not queue, so it must not take what the front of the queue waits for.
	front := g.front()
	if !ok || !g.fits(h.limit-freed) || front != nil && front.ticket.memory > g.attainable()+freed-h.limit {
		g.buckets.refund(h.caller.id)
		g.drop(h)
		return refuse(ReasonMemory)
	}
	for _, victim := range victims {
		g.evict(victim, boundMemory)
	}
	g.hold(h, h.limit)
	return nil
}

// Enter is [Gate.Enter] for the Holding's next run. The error may also be ErrGone.
func (h *Holding) Enter(ctx context.Context) (*Ticket, error) {
	return h.gate.enter(ctx, h.caller.id, 0, h)
}

// Settle says what the Holding will hold when its present run has left.
func (h *Holding) Settle(memory int64) {
	h.gate.mu.Lock()
	defer h.gate.mu.Unlock()
	h.settled, h.hasRun = min(max(memory, 0), h.limit), true
}

// AwaitTurn counts a run that waits for an earlier run of the Holding, until done is
// called. The error is a *Busy or ErrGone.
func (h *Holding) AwaitTurn() (done func(), err error) {
	g, c := h.gate, h.caller
	g.mu.Lock()
	defer g.mu.Unlock()
	if h.place == nil {
		return nil, ErrGone
	}
	if c.behind >= g.config.MaxBehind {
		return nil, refuse(ReasonQueue).because("the caller's other runs are waiting for their turn in a session")
	}
	c.behind++
	g.load.Behind++
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		c.behind--
		g.load.Behind--
		g.forgetIfIdle(c)
	}, nil
}

// Close gives back all that the Holding and its run hold. Further calls do nothing.
func (h *Holding) Close() {
	g := h.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if h.place != nil {
		g.drop(h)
		g.dispatch()
	}
}

// run returns the ticket, not yet granted, that h's next run needs.
func (h *Holding) run() *Ticket {
	return &Ticket{gate: h.gate, caller: h.caller, holding: h, memory: h.limit - h.held}
}

func (h *Holding) touch() {
	h.gate.clock++
	h.lastUse = h.gate.clock
	h.caller.holdings.MoveToBack(h.place)
}

func (g *Gate) hold(h *Holding, memory int64) {
	g.standing += memory - h.held
	g.charge(h.caller, memory-h.held)
	h.held, h.settled = memory, memory
}

func (g *Gate) drop(h *Holding) {
	if h.waiter != nil {
		g.dismiss(h.waiter, ErrGone)
	}
	if h.ticket != nil {
		g.release(h.ticket)
	}
	g.hold(h, 0)
	h.caller.holdings.Remove(h.place)
	h.place = nil
	g.holdings--
	g.promised -= h.limit
	g.forgetIfIdle(h.caller)
}
