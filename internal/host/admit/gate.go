// Package admit decides which runs may start. It bounds concurrency, reserved
// memory and each caller's rate, queues the excess fairly, takes room back from
// idle sessions, and sheds load when the machine or the container is short of memory.
package admit

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// WorkerMemory is what a Holding weighs, beyond what it holds, where Holdings are
// counted or compared. It is not reserved: MaxMemory leaves out a worker's own memory,
// which is several times this, and MaxSessions and memory pressure bound it instead.
const WorkerMemory = 2 << 20

// Config holds a Gate's limits. The user of the package applies defaults and
// validates them.
type Config struct {
	MaxConcurrent  int           // runs that hold a slot
	MaxPerCaller   int           // slots for one caller; 0: no separate cap
	MaxMemory      int64         // bytes reserved by all tickets and Holdings
	Rate           float64       // tickets a second for one caller; 0: off
	Burst          int           // size of a caller's token bucket, at least 1
	MaxQueue       int           // waiting runs; 0: no queue
	MaxWait        time.Duration // longest wait in the queue; 0: until the context ends
	MemoryPressure int           // percent of memory in use that closes the gate; 0 or 100: off
	MaxApprovals   int           // parked runs
	MaxSessions    int           // Holdings
	MaxBehind      int           // one caller's runs in Holding.AwaitTurn
}

// Gauges is a snapshot of a Gate's load.
type Gauges struct {
	Running  int   // runs that hold a slot
	Queued   int   // runs that wait to start
	Parked   int   // runs that gave up their slot and have not got it back
	Behind   int   // runs in Holding.AwaitTurn
	Reserved int64 // bytes reserved by all tickets and Holdings
}

// A Gate admits runs. It is safe for concurrent use and needs no closing: soon
// after the last run and Holding it has neither a goroutine nor a timer.
type Gate struct {
	config Config
	meter  meter

	mu           sync.Mutex
	load         Gauges
	standing     int64 // the part of load.Reserved that Holdings hold
	parkedMemory int64 // the part that the tickets of parked runs hold
	parkedAlone  int64 // the part of that whose runs have no Holding
	parkedHeld   int64 // the part of standing whose runs are parked
	holdings     int
	promised     int64              // the sum of their limits
	clock        uint64             // counts their uses
	callers      map[string]*caller // those with a run or a Holding
	turns        list.List          // of *caller with waiters, the next to be served first
	resuming     list.List          // of *Ticket, parked and waiting for a slot
	buckets      buckets
	pressure     pressure
}

// caller is what the gate knows of one id while it has runs or Holdings.
type caller struct {
	id              string
	running, parked int
	behind          int
	memory          int64 // its part of Gauges.Reserved
	parkedAlone     int64
	holdings        list.List     // of *Holding, the least recently used first
	waiters         list.List     // of *waiter, oldest first
	turn            *list.Element // in Gate.turns, while there are waiters
}

// New returns a Gate with the given limits. It starts and reads nothing.
func New(config Config) *Gate {
	g := &Gate{config: config, callers: map[string]*caller{}}
	g.buckets.init(config.Rate, config.Burst)
	if config.MemoryPressure > 0 && config.MemoryPressure < 100 {
		g.meter.read = systemPressure
		g.meter.epoch = time.Now()
	}
	return g
}

// Enter admits a run, which takes one slot and reserves memory bytes, waiting in
// the queue if it must. The error is a *Busy or the context's. Only a run that
// is admitted costs the caller a token.
func (g *Gate) Enter(ctx context.Context, caller string, memory int64) (*Ticket, error) {
	return g.enter(ctx, caller, max(memory, 0), nil)
}

func (g *Gate) enter(ctx context.Context, caller string, memory int64, h *Holding) (*Ticket, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g.measure()
	g.mu.Lock()
	if h != nil && h.place == nil {
		g.mu.Unlock()
		return nil, ErrGone
	}
	if busy := g.screen(caller, memory); busy != nil {
		g.mu.Unlock()
		return nil, busy
	}
	var t *Ticket
	if h != nil {
		t = h.run()
		h.touch()
	} else {
		t = &Ticket{gate: g, caller: g.caller(caller), memory: memory}
	}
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

// Gauges returns the current load.
func (g *Gate) Gauges() Gauges {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.load
}

// Room returns the part of MaxMemory that nobody has reserved, or 0 under memory pressure.
func (g *Gate) Room() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pressure.high {
		return 0
	}
	return g.config.MaxMemory - g.load.Reserved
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
		busy := refuse(ReasonRate)
		busy.RetryAfter = wait
		return busy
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
	if c.running == 0 && c.parked == 0 && c.behind == 0 && c.waiters.Len() == 0 && c.holdings.Len() == 0 {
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

// attainable is the memory that would be free if every running run ended, and left
// its Holding as it found it.
func (g *Gate) attainable() int64 {
	return g.config.MaxMemory - g.standing - g.parkedMemory
}

func (g *Gate) charge(c *caller, memory int64) {
	g.load.Reserved += memory
	c.memory += memory
}

func (g *Gate) start(t *Ticket) {
	if t.holding != nil {
		t.holding.ticket = t
	}
	g.charge(t.caller, t.memory)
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
