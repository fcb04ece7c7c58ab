package pool

import (
	"slices"
	"time"
)

const (
	// maxUsed bounds the workers that wait to be reused, other than plugins' instances.
	maxUsed = 16
	// pauseAfter is how soon such a worker is stopped. It has run a script, so it
	// is not trusted to stay idle; what it spends until then counts against its
	// next job.
	pauseAfter = 20 * time.Millisecond
	// instanceMemory is about what a worker holds before its first job.
	instanceMemory = 8 << 20
)

type usedWorker[Key comparable] struct {
	*Worker
	key          Key
	since, until time.Time
	weight       int64         // what a plugin's instance counts for; 0 for any other worker
	paused       chan struct{} // nil until it is being paused, and closed when it is
}

func (p *Pool[Key]) takeUsed(key Key) *usedWorker[Key] {
	for i, u := range slices.Backward(p.used) {
		if u.key == key {
			p.used = slices.Delete(p.used, i, i+1)
			p.weight.Add(-u.weight)
			return u
		}
	}
	return nil
}

func (u *usedWorker[Key]) resume() *Worker {
	if u.paused != nil {
		<-u.paused
		_ = u.Pause(false) // a worker that has died is noticed when it is given the job
	}
	return u.Worker
}

// Instance returns a worker that was given to Keep for key, or nil.
func (p *Pool[Key]) Instance(key Key) *Worker {
	p.mu.Lock()
	u := p.takeUsed(key)
	p.mu.Unlock()
	if u == nil {
		return nil
	}
	return u.resume()
}

// Release takes back a worker that may run another job for key.
func (p *Pool[Key]) Release(w *Worker, key Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keep(&usedWorker[Key]{Worker: w, key: key}, IdleTime)
	excess := -maxUsed
	for _, u := range p.used {
		if u.weight == 0 {
			excess++
		}
	}
	p.endUsed(func(u *usedWorker[Key]) bool {
		if u.weight == 0 {
			excess--
		}
		return u.weight == 0 && excess >= 0
	})
}

// Keep takes back a plugin's instance, which holds memory bytes, for as long as idle.
func (p *Pool[Key]) Keep(w *Worker, key Key, memory int64, idle time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keep(&usedWorker[Key]{Worker: w, key: key, weight: memory + instanceMemory}, idle)
}

func (p *Pool[Key]) keep(u *usedWorker[Key], idle time.Duration) {
	if p.closed || u.tenant.isClosed() {
		go p.end(u.Worker)
		return
	}
	u.since = time.Now()
	u.until, p.used = u.since.Add(idle), append(p.used, u)
	p.weight.Add(u.weight)
	p.schedulePause(pauseAfter)
	p.scheduleSweep()
}

// Fit ends idle instances, the least recently used first, until the rest fit in room.
func (p *Pool[Key]) Fit(room func() int64) {
	if p.weight.Load() == 0 {
		return
	}
	if most := room(); p.weight.Load() > most {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.endUsed(func(u *usedWorker[Key]) bool { return u.weight > 0 && p.weight.Load() > most })
	}
}

// endUsed ends the used workers that match, which it asks about from the oldest on.
func (p *Pool[Key]) endUsed(match func(*usedWorker[Key]) bool) {
	p.used = slices.DeleteFunc(p.used, func(u *usedWorker[Key]) bool {
		if !match(u) {
			return false
		}
		p.weight.Add(-u.weight)
		go p.end(u.Worker)
		return true
	})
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
			} else if u.paused == nil && u.Pause != nil {
				u.paused = make(chan struct{})
				go func() { // Pause may be slow, and the lock is everyone's
					defer close(u.paused)
					_ = u.Pause(true)
				}()
			}
		}
	})
}
