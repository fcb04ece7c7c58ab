package loop

import (
	"container/heap"
	"time"
)

// maxLag is how far the ideal clock may fall behind the real one.
const maxLag = 25 * time.Millisecond

// A Timer is a timeout, an interval or an immediate.
type Timer struct {
	loop     *Loop
	callback func()
	delay    time.Duration
	repeat   bool

	// due is when the timer may fire, on the real clock. order is the same
	// moment on an ideal clock, on which callbacks take no time. Timers fire by
	// order, so that a slower engine or a busy machine does not swap two timers
	// that are a few milliseconds apart in Node.
	due, order time.Duration
	sequence   int64

	index              int // in the heap, or -1
	active, referenced bool
	stopped            bool
}

// After schedules callback once, or repeatedly, after delay.
func (l *Loop) After(delay time.Duration, repeat bool, callback func()) *Timer {
	t := &Timer{loop: l, callback: callback, delay: delay, repeat: repeat, index: -1, referenced: !repeat || !l.LooseIntervals}
	t.Refresh()
	return t
}

// Immediately schedules callback for the end of this turn of the loop.
func (l *Loop) Immediately(callback func()) *Timer {
	t := &Timer{loop: l, callback: callback, index: -1, referenced: true}
	t.set(true, true)
	l.immediates = append(l.immediates, t)
	return t
}

// Refresh starts the delay again, unless the timer was stopped.
func (t *Timer) Refresh() {
	if t.stopped || t.loop.closed {
		return
	}
	l := t.loop
	now := l.now()
	l.ideal = max(l.ideal, now-maxLag)
	l.sequence++
	t.due, t.order, t.sequence = now+t.delay, l.ideal+t.delay, l.sequence
	t.set(true, t.referenced)
	if t.index < 0 {
		heap.Push(&l.timers, t)
	} else {
		heap.Fix(&l.timers, t.index)
	}
}

// Stop cancels the timer for good.
func (t *Timer) Stop() {
	t.stopped = true
	t.set(false, t.referenced)
	if t.index >= 0 {
		heap.Remove(&t.loop.timers, t.index)
	}
}

// Active reports whether the timer has yet to fire.
func (t *Timer) Active() bool { return t.active }

// Referenced reports whether the timer keeps the run alive.
func (t *Timer) Referenced() bool { return t.referenced }

// SetReferenced decides whether the timer keeps the run alive.
func (t *Timer) SetReferenced(on bool) { t.set(t.active, on) }

func (t *Timer) set(active, referenced bool) {
	if t.active && t.referenced {
		t.loop.referenced--
	}
	t.active, t.referenced = active, referenced
	if t.active && t.referenced {
		t.loop.referenced++
	}
}

func (l *Loop) runTimers() bool {
	now := l.now()
	for len(l.timers) > 0 && l.timers[0].due <= now {
		t := heap.Pop(&l.timers).(*Timer)
		t.set(false, t.referenced)
		l.ideal = max(l.ideal, t.order)
		ok := l.dispatch(func() {
			t.callback()
			if t.repeat {
				t.Refresh()
			}
		})
		if !ok {
			return false
		}
	}
	return true
}

func (l *Loop) runImmediates() bool {
	batch := l.immediates
	l.immediates = nil
	for _, t := range batch {
		if !t.active {
			continue
		}
		t.Stop()
		if !l.dispatch(t.callback) {
			return false
		}
	}
	return true
}

type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if h[i].order != h[j].order {
		return h[i].order < h[j].order
	}
	return h[i].sequence < h[j].sequence
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h, t.index = nil, (*h)[:last], -1
	return t
}
