package pool

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// IdleTime is how long an unused worker is kept.
	IdleTime = 30 * time.Second
	// A spare is replaced when its run ends, so that the two do not compete. A long run
	// is not waited for, least of all if it took the last spare.
	refillAfter, refillLastAfter = 20 * time.Millisecond, 3 * time.Millisecond
)

// ErrClosed is returned by a closed Pool.
var ErrClosed = errors.New("the pool is closed")

// A Pool hands out workers. One that has run a script is only handed out again
// for the same key.
type Pool[Key comparable] struct {
	backend Backend
	ctx     context.Context
	cancel  context.CancelFunc
	tasks   sync.WaitGroup // starts, and workers that have not been reaped

	mu       sync.Mutex
	gone     sync.Cond // a closed Tenant has lost a worker
	closed   bool
	takes    int
	warm     bool // spares are wanted: not for a Pool that is used once
	target   int  // how many, as the backend's last worker said
	starting int
	live     int
	spares   []*Worker
	used     []*usedWorker[Key] // oldest first
	weight   atomic.Int64       // of used; it is read without the lock
	lastTake time.Time
	janitor  *time.Timer
	pauser   *time.Timer

	preparing chan struct{} // holds a token while a spare prepares
	preparer  *time.Timer
	away      int // spares that are preparing
	wanted    []wantedModule
	missedAt  time.Time // when a run last found no spare
	mixedAt   time.Time // when prepared modules last did harm
}

// New returns a Pool that has started nothing.
func New[Key comparable](backend Backend) *Pool[Key] {
	p := &Pool[Key]{backend: backend, preparing: make(chan struct{}, 1)}
	p.gone.L = &p.mu
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// A Need describes the runs that a worker is taken for.
type Need struct {
	Tenant *Tenant
	// Modules are those that its scripts may import.
	Modules map[string]string
	// Packages is comparable, and the same for needs that have the same Config.Packages.
	Packages any
	Memory   int64
}

// Take returns a worker, which must be given to Release or Discard.
func (p *Pool[Key]) Take(ctx context.Context, key Key, need Need) (*Worker, error) {
	p.mu.Lock()
	if need.Tenant.isClosed() {
		p.mu.Unlock()
		return nil, ErrClosed
	}
	p.takes++
	p.warm = p.warm || p.takes > 1
	p.lastTake = time.Now()
	if u := p.takeUsed(key); u != nil {
		p.mu.Unlock()
		return u.resume(), nil
	}
	if p.warm {
		wait := refillAfter
		if len(p.spares) <= 1 {
			wait = refillLastAfter
		}
		time.AfterFunc(wait, p.refill)
	}
	p.count(need.Tenant, 1)
	w := p.takeSpare(need)
	if w == nil {
		p.missedAt = p.lastTake
	}
	p.mu.Unlock()
	if w == nil {
		var err error
		if w, err = p.startFor(ctx); err != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.count(need.Tenant, -1)
			return nil, err
		}
	}
	w.tenant = need.Tenant
	return w, nil
}

// start starts a worker, for which the caller has added a task.
func (p *Pool[Key]) start(ctx context.Context) (*Worker, error) {
	w, err := start(ctx, p.backend)
	if err != nil {
		p.tasks.Done()
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = w.Spares
	p.live++
	return w, nil
}

// Warm starts the spares that are missing, and returns when they are ready. If
// there are none it starts a worker even where none is kept, to show that it can.
func (p *Pool[Key]) Warm(ctx context.Context) error {
	p.mu.Lock()
	p.warm, p.lastTake = true, time.Now()
	ready := len(p.spares) + p.away
	enough := ready > 0 && ready >= p.target
	p.mu.Unlock()
	for !enough {
		w, err := p.startFor(ctx)
		if err != nil {
			return err
		}
		ready++
		enough = ready >= w.Spares
		p.keepSpare(w)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	for ctx.Err() == nil && p.prepareNext(ctx) {
	}
	return ctx.Err()
}

// startFor starts a worker for a caller who waits, until ctx or the pool ends.
func (p *Pool[Key]) startFor(ctx context.Context) (*Worker, error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return nil, ErrClosed
	}
	p.tasks.Add(1)
	p.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	return p.start(ctx)
}

func (p *Pool[Key]) refill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && len(p.spares)+p.away+p.starting < p.target {
		p.starting++
		p.tasks.Add(1)
		go func() {
			// A failure is not retried here: the next Take meets it, and reports it.
			if w, err := p.start(p.ctx); err == nil {
				p.keepSpare(w)
			}
			p.mu.Lock()
			p.starting--
			p.mu.Unlock()
		}()
	}
}

func (p *Pool[Key]) keepSpare(w *Worker) {
	p.mu.Lock()
	keep := !p.closed && len(p.spares)+p.away < p.target
	if keep {
		p.spares = append(p.spares, w)
		p.schedulePreparing()
		p.scheduleSweep()
	}
	p.mu.Unlock()
	if !keep {
		p.end(w)
	}
}

// Discard ends a worker. A Pool that has been used only once waits for it, so
// that nothing is left behind; others do not make the caller wait.
func (p *Pool[Key]) Discard(w *Worker) {
	p.mu.Lock()
	warm := p.warm
	p.mu.Unlock()
	if !warm {
		p.end(w)
		return
	}
	go func() {
		p.end(w)
		p.refill()
	}()
}

func (p *Pool[Key]) end(w *Worker) {
	_, _ = w.End()
	p.mu.Lock()
	p.live--
	p.count(w.tenant, -1)
	p.mu.Unlock()
	p.tasks.Done()
}

func (p *Pool[Key]) scheduleSweep() {
	if p.janitor == nil {
		p.janitor = time.AfterFunc(IdleTime/4, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.janitor = nil
			if p.sweep(time.Now()); len(p.spares)+len(p.used) > 0 {
				p.scheduleSweep()
			}
		})
	}
}

// sweep ends the workers that have not been wanted for too long, or all if the pool is closed.
func (p *Pool[Key]) sweep(now time.Time) {
	p.endUsed(func(u *usedWorker[Key]) bool { return p.closed || !u.until.After(now) })
	if p.closed || now.Sub(p.lastTake) >= IdleTime {
		for _, w := range p.spares {
			go p.end(w)
		}
		p.spares = nil
	}
}

// Counts returns how many workers exist, and how many of them are idle.
func (p *Pool[Key]) Counts() (live, idle int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.live, len(p.spares) + p.away + len(p.used)
}

// Close ends the idle workers, and waits until those that were taken have been
// given back and every process is gone.
func (p *Pool[Key]) Close() {
	p.mu.Lock()
	p.closed = true
	for _, timer := range []*time.Timer{p.janitor, p.preparer, p.pauser} {
		if timer != nil {
			timer.Stop()
		}
	}
	p.sweep(time.Now())
	p.mu.Unlock()
	p.cancel()
	p.tasks.Wait()
}
