package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// IdleTime is how long an unused worker is kept.
	IdleTime = 30 * time.Second
	// maxUsed bounds the workers that wait to be reused.
	maxUsed = 16
	// pauseAfter is how soon such a worker is stopped. It has run a script, so it
	// is not trusted to stay idle; what it spends until then counts against its
	// next job.
	pauseAfter = 20 * time.Millisecond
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
	closed   bool
	takes    int
	warm     bool // spares are wanted: not for a Pool that is used once
	target   int  // how many, as the backend's last worker said
	starting int
	live     int
	spares   []*Worker
	used     []*usedWorker[Key] // oldest first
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

type usedWorker[Key comparable] struct {
	*Worker
	key    Key
	since  time.Time
	paused bool
}

// New returns a Pool that has started nothing.
func New[Key comparable](backend Backend) *Pool[Key] {
	p := &Pool[Key]{backend: backend, preparing: make(chan struct{}, 1)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Take returns a worker, which must be given to Release or Discard. modules are
// those that its scripts may import.
func (p *Pool[Key]) Take(ctx context.Context, key Key, modules map[string]string) (*Worker, error) {
	p.mu.Lock()
	p.takes++
	p.warm = p.warm || p.takes > 1
	p.lastTake = time.Now()
	w := p.takeUsed(key)
	if w == nil && p.warm {
		wait := refillAfter
		if len(p.spares) <= 1 {
			wait = refillLastAfter
		}
		time.AfterFunc(wait, p.refill)
	}
	if w == nil {
		if w = p.takeSpare(modules); w == nil {
			p.missedAt = p.lastTake
		}
	}
	p.mu.Unlock()
	if w != nil {
		return w, nil
	}
	return p.startFor(ctx)
}

func (p *Pool[Key]) takeUsed(key Key) *Worker {
	for i, u := range slices.Backward(p.used) {
		if u.key == key {
			p.used = slices.Delete(p.used, i, i+1)
			if u.paused {
				_ = u.Pause(false) // a worker that has died is noticed when it is given the job
			}
			return u.Worker
		}
	}
	return nil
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

// Release takes back a worker that may run another job for key.
func (p *Pool[Key]) Release(w *Worker, key Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		go p.end(w)
		return
	}
	p.schedulePause(pauseAfter)
	if p.used = append(p.used, &usedWorker[Key]{Worker: w, key: key, since: time.Now()}); len(p.used) > maxUsed {
		go p.end(p.used[0].Worker)
		p.used = slices.Delete(p.used, 0, 1)
	}
	p.scheduleSweep()
}

// schedulePause stops the used workers as they come due. They share a timer, since
// setting one for each run would wake a thread each time.
func (p *Pool[Key]) schedulePause(after time.Duration) {
	if p.pauser != nil {
		return
	}
	p.pauser = time.AfterFunc(after, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.pauser = nil
		for _, u := range p.used {
			if left := pauseAfter - time.Since(u.since); left > 0 {
				p.schedulePause(left)
			} else if !u.paused && u.Pause != nil {
				u.paused = u.Pause(true) == nil
			}
		}
	})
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
	p.mu.Unlock()
	p.tasks.Done()
}

func (p *Pool[Key]) scheduleSweep() {
	if p.janitor == nil {
		p.janitor = time.AfterFunc(IdleTime/4, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.janitor = nil
			if p.sweep(time.Now().Add(-IdleTime)); len(p.spares)+len(p.used) > 0 {
				p.scheduleSweep()
			}
		})
	}
}

// sweep ends the workers that have not been wanted since cutoff.
func (p *Pool[Key]) sweep(cutoff time.Time) {
	for len(p.used) > 0 && !p.used[0].since.After(cutoff) {
		go p.end(p.used[0].Worker)
		p.used = slices.Delete(p.used, 0, 1)
	}
	if !p.lastTake.After(cutoff) {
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
