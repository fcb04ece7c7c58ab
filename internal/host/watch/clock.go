package watch

import (
	"sync"
	"time"
)

// A Clock gives the watches of one worker their first sample. Setting a timer wakes
// a thread, which costs a good part of a short run. So a Clock's timer is never
// stopped, and serves whichever watch is the latest when it fires. The zero Clock is ready.
type Clock struct {
	mu     sync.Mutex
	latest *Watch // nil unless the timer is set

	measured time.Duration // the worker's CPU time when its memory was last read; for Config.CPU
}

// serve has w take a sample within interval. The watch before it must have stopped.
func (c *Clock) serve(w *Watch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest == nil {
		time.AfterFunc(interval, c.fire)
	}
	c.latest = w
}

func (c *Clock) fire() {
	c.mu.Lock()
	w := c.latest
	c.latest = nil
	c.mu.Unlock()
	w.tick()
}
