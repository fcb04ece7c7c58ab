package admit

import (
	"cmp"
	"slices"
)

// This file decides which Holdings give way. All of it runs under Gate.mu.

func (g *Gate) evict(h *Holding, bound string) {
	h.evicted(bound)
	g.drop(h)
}

// hopeless reports whether memory bytes would not be free even if every run ended.
func (g *Gate) hopeless(memory int64) bool { return memory > g.config.MaxMemory-g.standing }

// byMemory returns the callers that have Holdings, the one that holds most first.
func (g *Gate) byMemory() []*caller {
	var callers []*caller
	for _, c := range g.callers {
		if c.holdings.Len() > 0 {
			callers = append(callers, c)
		}
	}
	oldest := func(c *caller) uint64 { return c.holdings.Front().Value.(*Holding).lastUse }
	slices.SortFunc(callers, func(a, b *caller) int {
		return cmp.Or(cmp.Compare(b.memory, a.memory), cmp.Compare(oldest(a), oldest(b)))
	})
	return callers
}

// plan returns the Holdings that must go for t to fit once the running runs have
// ended, or false if those that t may take are not enough. It changes nothing.
//
// Each comes from the caller that then holds most, as long as that is no less than t's
// caller would hold. Only a Holding that has state may go on to take its caller's own,
// and only if no wait would do: a caller's new work never costs it its old.
func (g *Gate) plan(t *Ticket, byMemory func() []*caller) ([]*Holding, bool) {
	short := t.memory - g.attainable()
	if short <= 0 {
		return nil, true
	}
	would := t.caller.memory + t.memory
	type offer struct {
		*Holding
		holds int64 // what its caller holds when those before it have gone
	}
	var offers []offer
	for _, c := range byMemory() {
		if c.memory < would {
			break
		}
		holds := c.memory
		for _, h := range g.evictable(c) {
			if holds >= would && c != t.caller {
				offers = append(offers, offer{h, holds})
			}
			holds -= h.memory()
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.holds, a.holds) })

	var victims []*Holding
	take := func(h *Holding) {
		if short > 0 {
			victims, short = append(victims, h), short-h.memory()
		}
	}
	for _, o := range offers {
		take(o.Holding)
	}
	if own := t.holding; own != nil && own.hasRun && short > g.parkedMemory {
		for _, h := range g.evictable(t.caller) {
			if h != own && h.ticket == nil {
				take(h)
			}
		}
	}
	if short > 0 {
		return nil, false
	}
	// A large one may have made smaller ones before it needless.
	for i, h := range slices.Backward(victims) {
		if short+h.memory() <= 0 {
			short += h.memory()
			victims[i] = nil
		}
	}
	return slices.DeleteFunc(victims, func(h *Holding) bool { return h == nil }), true
}

// evictable returns c's Holdings in the order in which they give way: the idle ones,
// the least recently used first; then those whose run is queued, or they could wait for
// each other; then those whose run is parked, as far as parked runs hold more than half
// of MaxMemory, and never the caller's only one. One whose run has a slot is safe.
func (g *Gate) evictable(c *caller) []*Holding {
	var idle, waiting, approving []*Holding
	excess := g.parkedMemory + g.parkedHeld - g.config.MaxMemory/2
	for e := c.holdings.Front(); e != nil; e = e.Next() {
		switch h := e.Value.(*Holding); {
		case h.waiter != nil:
			waiting = append(waiting, h)
		case h.ticket == nil:
			idle = append(idle, h)
		case h.ticket.state == parked && excess > 0 && len(approving)+1 < c.parked:
			approving, excess = append(approving, h), excess-h.limit
		}
	}
	return slices.Concat(idle, waiting, approving)
}

// memory is what evicting h frees.
func (h *Holding) memory() int64 {
	if h.ticket != nil {
		return h.limit
	}
	return h.held
}

func memoryOf(holdings []*Holding) (sum int64) {
	for _, h := range holdings {
		sum += h.memory()
	}
	return sum
}

// idlest returns the least recently used idle Holding of the caller that weighs most,
// among those with at least so many Holdings, or nil.
func (g *Gate) idlest(atLeast int, weigh func(*caller) int64) *Holding {
	var best *Holding
	for _, c := range g.callers {
		if c.holdings.Len() < atLeast {
			continue
		}
		for e := c.holdings.Front(); e != nil; e = e.Next() {
			if h := e.Value.(*Holding); h.waiter == nil && h.ticket == nil {
				if best == nil || cmp.Or(cmp.Compare(weigh(c), weigh(best.caller)), cmp.Compare(best.lastUse, h.lastUse)) > 0 {
					best = h
				}
				break
			}
		}
	}
	return best
}

// crowded reports whether memory pressure is high while there are more Holdings than
// would fit at their limits. Their workers' own memory, which MaxMemory does not count,
// could then keep the gate closed for as long as they last.
func (g *Gate) crowded() bool { return g.pressure.high && g.promised > g.config.MaxMemory }

// thin evicts one idle Holding if the gate is crowded. It follows each reading.
func (g *Gate) thin() {
	if !g.crowded() {
		return
	}
	if h := g.idlest(1, func(c *caller) int64 { return c.memory + int64(c.holdings.Len())*WorkerMemory }); h != nil {
		g.evict(h, boundPressure)
	}
}
