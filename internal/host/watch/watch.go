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
	CPU                time.Duration
	Memory, PeakMemory int64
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

	mu      sync.Mutex
	timer   *time.Timer
	usage   Usage
	over    bool // stopped, or breached
	breach  Breach
	missed  int
	holds   int
	held    time.Duration // wall time that does not count
	sampled time.Time
	credit  time.Duration // CPU time that the run may use before it is paused
	paused  bool
}

// Start starts the clock.
func Start(config Config) *Watch {
	now := time.Now()
	w := &Watch{config: config, began: now, sampled: now, credit: burst, usage: Usage{Last: config.Start}}
	w.mu.Lock()
	defer w.mu.Unlock()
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
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.over {
		return
	}
	w.sample()
	left := w.config.Timeout - w.usage.Wall
	switch {
	case w.usage.PeakMemory > w.config.Memory:
		w.breach = Memory
	case left <= 0:
		w.breach = Timeout
	case w.usage.CPU > w.config.CPUTime:
		w.breach = CPUTime
	case w.missed > maxMissed:
		w.breach = Unmetered
	default:
		w.throttle()
		if w.holds > 0 {
			left = interval
		}
		w.tickAfter(min(interval, left))
		return
	}
	w.over = true
	w.setPaused(false)
	w.config.Breached(w.breach)
}

func (w *Watch) sample() {
	elapsed := w.advance()
	if w.config.Meter == nil {
		return
	}
	s, err := w.config.Meter()
	if err != nil {
		w.missed++
		return
	}
	w.missed = 0
	// The refill starts once the burst is used, so the burst is not stretched.
	if w.usage.CPU >= burst {
		w.credit += elapsed * time.Duration(w.config.CPUPercent) / 100
	}
	w.credit = min(burst, w.credit-(s.CPU-w.usage.Last.CPU))
	peak := s.Memory
	if s.PeakMemory > w.config.Start.PeakMemory { // or else it is an earlier job's peak
		peak = max(peak, s.PeakMemory)
	}
	w.usage.Last = s
	w.usage.CPU = s.CPU - w.config.Start.CPU
	w.usage.Memory = max(0, s.Memory-w.config.Idle.Memory)
	w.usage.PeakMemory = max(w.usage.PeakMemory, peak-w.config.Idle.Memory)
}

// advance brings the wall clock up to date, and returns how far it moved.
func (w *Watch) advance() time.Duration {
	now := time.Now()
	elapsed := now.Sub(w.sampled)
	if w.holds > 0 {
		w.held += elapsed
	}
	w.sampled, w.usage.Wall = now, now.Sub(w.began)-w.held
	return elapsed
}

func (w *Watch) throttle() {
	if w.config.CPUPercent < 100 && (w.credit < 0 || w.credit >= slice) {
		w.setPaused(w.credit < 0)
	}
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

// Memory returns what the run held at the last sample.
func (w *Watch) Memory() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.usage.Memory
}

// Stop ends the watch with a last sample. It returns the limit that was hit, if
// any, which includes a peak of memory that fell between two samples.
func (w *Watch) Stop() (Usage, Breach) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over = true
	if w.timer != nil {
		w.timer.Stop()
	}
	w.sample()
	w.setPaused(false)
	if w.breach == "" && w.usage.PeakMemory > w.config.Memory {
		w.breach = Memory
	} else if w.breach == "" && w.missed > 0 {
		w.breach = Unmetered
	}
	return w.usage, w.breach
}
