package watch

import "time"

// A Cost is what some work took that was done before the run that it is for.
type Cost struct {
	CPU time.Duration
	// Wall is set only for a worker that has no meter.
	Wall time.Duration
	// PeakMemory is the most that the work added, and Memory what it left.
	Memory, PeakMemory int64
}

// Share returns the cost of a part of the work. Any part may have been what caused the peak.
func (c Cost) Share(part, whole int64) Cost {
	of := func(n int64) int64 { return int64(float64(n) * float64(part) / float64(whole)) }
	return Cost{time.Duration(of(int64(c.CPU))), time.Duration(of(int64(c.Wall))), of(c.Memory), c.PeakMemory - c.Memory + of(c.Memory)}
}

// Comfortable reports whether used leaves enough of limit that it does not matter how the
// work was done. Nearer to its budget, a worker's collector trades time for memory.
func Comfortable[T ~int64](used, limit T) bool { return used <= limit/4*3 }

// Charge counts c as if the run had done the work just now. If that would bring the run
// near a limit it refuses, and the run must do the work itself.
func (w *Watch) Charge(c Cost) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.advance()
	charged := Cost{CPU: w.charged.CPU + c.CPU, Wall: w.charged.Wall + c.Wall}
	peak, wall := w.usage.Memory+c.PeakMemory, w.usage.Wall-w.wallFor(w.charged)+w.wallFor(charged)
	if w.over || !Comfortable(peak, w.config.Memory) || !Comfortable(w.usage.CPU+c.CPU, w.config.CPUTime) || !Comfortable(wall, w.config.Timeout) {
		return false
	}
	w.charged = charged
	w.config.Idle.Memory -= c.Memory
	w.usage.CPU += c.CPU
	w.usage.Memory += c.Memory
	w.usage.PeakMemory = max(w.usage.PeakMemory, peak)
	if w.deadline != nil {
		w.deadline.Reset(w.config.Timeout - wall)
	}
	return true
}

// ownCPU is the CPU time that the worker has really used in this run.
func (w *Watch) ownCPU() time.Duration { return w.usage.Last.CPU - w.config.Start.CPU }

// wallFor returns how much longer the run would have taken if it had done the work, at
// its share of the CPU.
func (w *Watch) wallFor(c Cost) time.Duration {
	wall := c.Wall + c.CPU
	if share := time.Duration(w.config.CPUPercent); w.config.Pause != nil && share > 0 && share < 100 {
		throttled := min(c.CPU, max(0, w.ownCPU()+c.CPU-burst))
		wall += throttled * (100 - share) / share
	}
	return wall
}
