// Package admit decides which runs may start. It bounds concurrency, reserved
// memory and each caller's rate, queues the excess fairly, and sheds load when
// the machine or the container is short of memory.
package admit

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// Config holds a Gate's limits. The user of the package applies defaults and
// validates them.
type Config struct {
	MaxConcurrent  int           // runs that hold a slot
	MaxPerCaller   int           // slots for one caller; 0: no separate cap
	MaxMemory      int64         // bytes reserved by all tickets
	Rate           float64       // tickets a second for one caller; 0: off
	Burst          int           // size of a caller's token bucket, at least 1
	MaxQueue       int           // waiting runs; 0: no queue
	MaxWait        time.Duration // longest wait in the queue; 0: until the context ends
	MemoryPressure int           // percent of memory in use that closes the gate; 0 or 100: off
	MaxApprovals   int           // parked runs
}

// Gauges is a snapshot of a Gate's load.
type Gauges struct {
	Running  int   // runs that hold a slot
	Queued   int   // runs that wait to start
	Parked   int   // runs that gave up their slot and have not got it back
	Reserved int64 // bytes reserved by all tickets
}

// A Gate admits runs. It is safe for concurrent use and needs no closing: soon
// after the last run it has neither a goroutine nor a timer.
type Gate struct {
	config Config
	meter  meter

	mu           sync.Mutex
	load         Gauges
	standing     int64              // the part of load.Reserved that Reserve took
	parkedMemory int64              // the part that parked runs hold
	callers      map[string]*caller // those with a run that is running, queued or parked
	turns        list.List          // of *caller with waiters, the next to be served first
	resuming     list.List          // of *Ticket, parked and waiting for a slot
	buckets      buckets
	pressure     pressure
}

// caller is what the gate knows of one id while it has runs.
type caller struct {
	id              string
	running, parked int
	parkedMemory    int64
	waiters         list.List     // of *waiter, oldest first
	turn            *list.Element // in Gate.turns, while there are waiters
}

// New returns a Gate with the given limits. It starts and reads nothing.
func New(config Config) *Gate {
	g := &Gate{config: config, callers: map[string]*caller{}}
	g.buckets.init(config.Rate, config.Burst)
	if CanMeasurePressure && config.MemoryPressure > 0 && config.MemoryPressure < 100 {
		g.meter.read = systemPressure()
		g.meter.epoch = time.Now()
	}
	return g
}

// Enter admits a run, which takes one slot and reserves memory bytes, waiting in
// the queue if it must. The error is a *Busy or the context's. Only a run that
// is admitted costs the caller a token.
func (g *Gate) Enter(ctx context.Context, caller string, memory int64) (*Ticket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g.measure()
	t := &Ticket{gate: g, memory: max(memory, 0)}
	g.mu.Lock()
	if busy := g.screen(caller, t.memory); busy != nil {
		g.mu.Unlock()
		return nil, busy
	}
	t.caller = g.caller(caller)
	if g.load.Queued == 0 && g.hasSlot(t.caller) && g.fits(t.memory) {
		g.start(t)
		g.pace()
		g.mu.Unlock()
		return t, nil
	}
	w := g.enqueue(t)
	g.mu.Unlock()
	return g.await(ctx, w)
}

// Reserve takes memory bytes and no slot, for as long as the ticket is held. It
// costs a token and never waits. The error is a *Busy or the context's.
func (g *Gate) Reserve(ctx context.Context, caller string, memory int64) (*Ticket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g.measure()
	memory = max(memory, 0)
	g.mu.Lock()
	defer g.mu.Unlock()
	if busy := g.screen(caller, memory); busy != nil {
		return nil, busy
	}
	// A reservation does not queue, so it must not take what the run at the
	// front of the queue is waiting for.
	front := g.front()
	if !g.fits(memory) || front != nil && front.ticket.memory > g.attainable()-memory {
		g.buckets.refund(caller)
		return nil, refuse(ReasonMemory)
	}
	g.load.Reserved += memory
	g.standing += memory
	return &Ticket{gate: g, memory: memory, state: reserved}, nil
}

// Gauges returns the current load.
func (g *Gate) Gauges() Gauges {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.load
}

// screen makes the refusals that queueing cannot help. If there is none, it has
// taken a token.
func (g *Gate) screen(id string, memory int64) *Busy {
	if g.pressure.high {
		return refuse(ReasonPressure)
	}
	if memory > g.config.MaxMemory {
		return refuse(ReasonMemory)
	}
	if wait := g.buckets.take(id); wait > 0 {
		return &Busy{Reason: ReasonRate, RetryAfter: wait}
	}
	return nil
}

func (g *Gate) caller(id string) *caller {
	c := g.callers[id]
	if c == nil {
		c = &caller{id: id}
		g.callers[id] = c
	}
	return c
}

func (g *Gate) forgetIfIdle(c *caller) {
	if c.running == 0 && c.parked == 0 && c.waiters.Len() == 0 {
		delete(g.callers, c.id)
	}
}

func (g *Gate) hasSlot(c *caller) bool {
	return g.load.Running < g.config.MaxConcurrent && g.withinShare(c)
}

func (g *Gate) withinShare(c *caller) bool {
	return g.config.MaxPerCaller == 0 || c.running < g.config.MaxPerCaller
}

func (g *Gate) fits(memory int64) bool {
	return memory <= g.config.MaxMemory-g.load.Reserved
}

// attainable is the memory that would be free if every running run ended.
func (g *Gate) attainable() int64 {
	return g.config.MaxMemory - g.standing - g.parkedMemory
}

func (g *Gate) start(t *Ticket) {
	g.load.Reserved += t.memory
	g.takeSlot(t)
}

func (g *Gate) takeSlot(t *Ticket) {
	t.state = running
	t.caller.running++
	g.load.Running++
}

func (g *Gate) releaseSlot(t *Ticket) {
	t.caller.running--
	g.load.Running--
}
