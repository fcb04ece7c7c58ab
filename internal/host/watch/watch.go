// Package watch enforces a run's time, CPU and memory limits from outside the
// worker, on the kernel's figures.
package watch

import (
	"sync"
	"time"
)

const (
	// interval is the time between samples.
	interval = 5 * time.Millisecond
	// burst is the CPU time that a run may use at full speed, at its start or
	// after it has been idle.
	burst = 100 * time.Millisecond
	// slice is the CPU time that a throttled run saves up before it is resumed.
	slice = 10 * time.Millisecond
	// maxMissed is how many samples in a row may fail.
	maxMissed = 4
)

// A Sample is what a worker has used since it started.
type Sample struct {
	CPU        time.Duration
	Memory     int64 // bytes that no file backs, swapped ones included
	PeakMemory int64 // 0 where unknown
}

// PeakSince returns the most that the worker is known to have held since an earlier sample.
func (s Sample) PeakSince(earlier Sample) int64 {
	if s.PeakMemory > earlier.PeakMemory { // or else it is an older peak
		return max(s.Memory, s.PeakMemory)
	}
	return s.Memory
}

// A Breach is the limit that a run hit. Its text is the name of the field.
type Breach string

// The values of Breach.
const (
	Timeout Breach = "Timeout"
	CPUTime Breach = "CPUTime"
	Memory  Breach = "Memory"
	// Unmetered is a worker that can no longer be measured. Usually it has died,
	// but one that ended only its main thread would run on unseen.
	Unmetered Breach = "metering"
)

func (b Breach) Error() string { return "the run hit its " + string(b) + " limit" }

// Config describes one run.
type Config struct {
	Timeout, CPUTime time.Duration
	CPUPercent       int
	Memory           int64

	Meter func() (Sample, error) // nil: only Timeout is enforced
	Pause func(bool) error       // nil: CPUPercent is not enforced
	// CPU, if set, is a cheaper Meter of CPU time alone. It needs a Clock. See glance.
	CPU func() (time.Duration, error)
	// Slow says that Meter and Pause may take a while, so Timeout gets a timer of its own.
	Slow bool
	// Idle is the worker before its first job, from which memory counts. Start
	// is the worker before this one, from which CPU time counts.
	Idle, Start Sample
	// Clock, if set, is shared with the worker's other jobs.
	Clock *Clock
	// Breached is called at most once, and must not block.
	Breached func(Breach)
}

// Usage is what a run has used.
type Usage struct {
	Wall, CPU          time.Duration
	Memory, PeakMemory int64
	Last               Sample
}

// A Watch is safe for concurrent use.
type Watch struct {
	config Config
	began  time.Time

	// control is held around calls to Meter and Pause, and mu never is.
	control sync.Mutex
	ticked  bool
	paused  bool

	mu       sync.Mutex
	timer    *time.Timer
	deadline *time.Timer // nil unless Config.Slow
	usage    Usage
	charged  Cost
	over     bool // stopped, or breached
	breach   Breach
	missed   int
	holds    int
	held     time.Duration // wall time that does not count
	sampled  time.Time
	refilled time.Time
	credit   time.Duration // CPU time that the run may use before it is paused
}

// Start starts the clock.
func Start(config Config) *Watch {
	now := time.Now()
	w := &Watch{config: config, began: now, sampled: now, refilled: now, credit: burst, usage: Usage{Last: config.Start}}
	w.mu.Lock()
	defer w.mu.Unlock()
	if config.Slow {
		w.deadline = time.AfterFunc(config.Timeout, w.expire)
	}
	if config.Clock != nil && config.Timeout >= interval {
		config.Clock.serve(w)
	} else {
		w.tickAfter(min(interval, config.Timeout))
	}
	return w
}

func (w *Watch) tickAfter(d time.Duration) {
	if w.timer == nil {
		w.timer = time.AfterFunc(d, w.tick)
	} else {
		w.timer.Reset(d)
	}
}

func (w *Watch) tick() {
	w.control.Lock()
	defer w.control.Unlock()
	w.mu.Lock()
	over := w.over
	w.mu.Unlock()
	if over {
		w.setPaused(false)
		return
	}
	if !w.ticked && w.config.Pause != nil {
		_ = w.config.Pause(false) // something else may have stopped the worker while it was idle
	}
	w.ticked = true
	w.sample()
	w.setPaused(w.judge())
}

// judge ends the watch or sets the next tick. It returns whether the worker is to be paused.
func (w *Watch) judge() (pause bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	left := w.config.Timeout - w.usage.Wall
	switch {
	case w.usage.PeakMemory > w.config.Memory:
		w.hit(Memory)
	case left <= 0:
		w.hit(Timeout)
	case w.usage.CPU > w.config.CPUTime:
		w.hit(CPUTime)
	case w.missed > maxMissed:
		w.hit(Unmetered)
	default:
		if w.holds > 0 {
			left = interval
		}
		w.tickAfter(min(interval, left))
		return w.config.CPUPercent < 100 && (w.credit < 0 || w.paused && w.credit < slice)
	}
	return false
}

func (w *Watch) hit(b Breach) {
	if !w.over {
		w.over, w.breach = true, b
		w.config.Breached(b)
	}
}

// expire enforces Timeout while a tick, or Stop, waits for Meter or Pause.
func (w *Watch) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.advance(); w.usage.Wall >= w.config.Timeout {
		w.hit(Timeout)
	} else if !w.over {
		w.deadline.Reset(max(interval, w.config.Timeout-w.usage.Wall))
	}
}

func (w *Watch) sample() {
	var s Sample
	var err error
	if w.config.Meter != nil {
		s, err = w.config.Meter()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.advance()
	if err != nil {
		w.missed++
	} else if w.config.Meter != nil {
		w.missed = 0
		if w.record(s); w.config.CPU != nil {
			w.config.Clock.measured = s.CPU
		}
	}
}

// glance stands in for the last sample of a very short run, of which reading the memory would
// be a fifth. It does so only if the worker has had too little CPU time, since its memory
// was last read, to have reached the limit. It reports whether it did.
func (w *Watch) glance() bool {
	const most, headroom = time.Millisecond, 32 << 20 // no core clears pages at 32 GB/s
	if w.config.CPU == nil {
		return false
	}
	cpu, err := w.config.CPU()
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil || cpu-w.config.Clock.measured > most || max(w.usage.Last.Memory-w.config.Idle.Memory, w.usage.Memory)+headroom > w.config.Memory {
		return false
	}
	w.advance()
	w.record(Sample{cpu, w.usage.Last.Memory, w.usage.Last.PeakMemory})
	return true
}

func (w *Watch) record(s Sample) {
	// The refill starts once the burst is used, so the burst is not stretched.
	if w.ownCPU() >= burst {
		w.credit += w.sampled.Sub(w.refilled) * time.Duration(w.config.CPUPercent) / 100
	}
	w.credit, w.refilled = min(burst, w.credit-(s.CPU-w.usage.Last.CPU)), w.sampled
	w.usage.Last = s
	w.usage.CPU = w.ownCPU() + w.charged.CPU
	w.usage.Memory = max(0, s.Memory-w.config.Idle.Memory)
	w.usage.PeakMemory = max(w.usage.PeakMemory, s.PeakSince(w.config.Start)-w.config.Idle.Memory)
}

// advance brings the wall clock up to date.
func (w *Watch) advance() {
	now := time.Now()
	if w.holds > 0 {
		w.held += now.Sub(w.sampled)
	}
	w.sampled, w.usage.Wall = now, now.Sub(w.began)-w.held+w.wallFor(w.charged)
}

func (w *Watch) setPaused(paused bool) {
	if w.config.Pause != nil && w.paused != paused && w.config.Pause(paused) == nil {
		w.paused = paused
	}
}

// Hold stops the wall clock until release is called. The other limits go on.
func (w *Watch) Hold() (release func()) {
	add := func(n int) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.advance()
		w.holds += n
	}
	add(1)
	return func() { add(-1) }
}

// Left returns the time until the deadline.
func (w *Watch) Left() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.advance()
	return w.config.Timeout - w.usage.Wall
}

// Memory returns what the run held at the last sample.
func (w *Watch) Memory() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.usage.Memory
}

// Stop ends the watch with a last sample. It returns the limit that was hit, if
// any, which includes a peak of memory that fell between two samples.
func (w *Watch) Stop() (Usage, Breach) {
	w.control.Lock()
	defer w.control.Unlock()
	if !w.glance() {
		w.sample()
	}
	w.setPaused(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over = true
	if w.timer != nil {
		w.timer.Stop()
	}
	if w.deadline != nil {
		w.deadline.Stop()
	}
	if w.breach == "" && w.usage.PeakMemory > w.config.Memory {
		w.breach = Memory
	} else if w.breach == "" && w.missed > 0 {
		w.breach = Unmetered
	}
	return w.usage, w.breach
}
