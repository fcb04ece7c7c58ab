package admit

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

const (
	pollInterval = 100 * time.Millisecond
	riseStep     = 1.0         // percentage points that count as rising rather than noise
	victimGrace  = time.Second // for an ended run to leave, before another is ended
)

// meter limits how often memory pressure is read.
type meter struct {
	read  func() (percent float64, ok bool) // nil: the check is off
	epoch time.Time
	due   atomic.Int64 // time of the next reading, since epoch
	mu    sync.Mutex   // held while reading; taken before Gate.mu
}

// pressure is the gate's response to the readings, guarded by Gate.mu.
type pressure struct {
	level   float64 // the last reading
	high    bool    // level is at or above the threshold
	floor   float64 // the lowest level since it became high, or since a run was ended
	watched map[*Ticket]watch
	victim  *Ticket // the last run that was ended
	endedAt time.Time
	armed   bool // poll is due, or at work
	visited bool // the gate has been busy since the last poll
}

type watch struct {
	memory func() int64
	kill   func()
}

// PressureReadable reports whether memory pressure can be read in this process.
// Where it cannot, as without /proc, Config.MemoryPressure has no effect.
func PressureReadable() bool {
	if systemPressure == nil {
		return false
	}
	_, ok := systemPressure()
	return ok
}

// Watch lets the gate see how many bytes the run uses, and end it when memory
// pressure keeps rising. Both functions are called from another goroutine, with
// no lock held, and may be called just after Leave; kill is called at most once.
// Neither should block.
func (t *Ticket) Watch(memory func() int64, kill func()) {
	g := t.gate
	if g.meter.read == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.state == left {
		return
	}
	if g.pressure.watched == nil {
		g.pressure.watched = map[*Ticket]watch{}
	}
	g.pressure.watched[t] = watch{memory, kill}
}

// measure takes a reading if the last is stale. It is called without the lock.
func (g *Gate) measure() {
	m := &g.meter
	if m.read == nil || int64(time.Since(m.epoch)) < m.due.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Since(m.epoch)
	if int64(now) < m.due.Load() {
		return
	}
	// A failed reading, as when descriptors run out, leaves the last in force.
	if level, ok := m.read(); ok {
		g.mu.Lock()
		p := &g.pressure
		if !p.high || level < p.floor {
			p.floor = level
		}
		p.level, p.high = level, level >= float64(g.config.MemoryPressure)
		g.thin()
		g.dispatch()
		g.mu.Unlock()
	}
	m.due.Store(int64(now + pollInterval))
}

// pace keeps the timer running while there are runs or the gate is crowded. Then it is left
// to lapse, since setting it for each run would wake a thread each time.
func (g *Gate) pace() {
	if g.meter.read != nil && g.busy() {
		g.pressure.visited = true
		g.arm()
	}
}

func (g *Gate) arm() {
	if !g.pressure.armed {
		g.pressure.armed = true
		time.AfterFunc(pollInterval, g.poll)
	}
}

func (g *Gate) busy() bool { return g.load.Running+g.load.Parked+g.load.Queued > 0 || g.crowded() }

// poll is the timer's function. It also reads between the runs of a steady stream, so that none of them has to.
func (g *Gate) poll() {
	g.mu.Lock()
	wanted := g.pressure.visited || g.busy()
	g.pressure.visited = false
	g.mu.Unlock()
	if wanted {
		g.meter.due.Store(0)
		g.measure()
		g.shed()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pressure.armed = false; wanted {
		g.arm()
	}
	g.pace()
}

// shed ends the largest run if pressure is high and has risen. It is called
// without the lock.
func (g *Gate) shed() {
	p := &g.pressure
	g.mu.Lock()
	// Near the top there is no room left for a whole step.
	rising := p.high && p.level > p.floor && p.level-p.floor >= min(riseStep, (100-p.floor)/2)
	dying := p.victim != nil && p.victim.state != left && time.Since(p.endedAt) < victimGrace
	if !rising || dying {
		g.mu.Unlock()
		return
	}
	watched := maps.Clone(p.watched)
	g.mu.Unlock()

	var victim *Ticket
	var most int64
	for t, w := range watched {
		if used := w.memory(); victim == nil || used > most {
			victim, most = t, used
		}
	}

	g.mu.Lock()
	w, present := p.watched[victim]
	if present {
		delete(p.watched, victim)
		p.victim, p.endedAt, p.floor = victim, time.Now(), p.level
	}
	g.mu.Unlock()
	if present {
		w.kill()
	}
}
