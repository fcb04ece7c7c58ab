package broker

import (
	"sync"
	"time"
)

// Handing a call to another goroutine wakes a thread, which costs several times as
// much as a quick call does. So once a script's calls have proved quick, the goroutine
// that reads a call also does it. If that one blocks after all, another takes over the
// reading, so it holds up neither other calls nor the end of the run.

const (
	// quickCall is how long a call may take and count as quick.
	quickCall = 200 * time.Microsecond
	// quickStreak is how many of them in a row earn that trust.
	quickStreak = 4
	// reliefAfter is how long the worker's messages may then go unread.
	reliefAfter = time.Millisecond
)

// suitsInPlace reports whether the latest call is the only one, and likely to be quick.
func (c *conversation) suitsInPlace() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.quick >= quickStreak && len(c.calls) == 1
}

// turns passes the reading of a conversation from one goroutine to the next.
type turns struct {
	*conversation
	ended  chan struct{}
	ending Ending
	err    error

	mu     sync.Mutex
	reader int  // the number of the goroutine whose turn it is
	busy   bool // it is doing a call
	timed  bool // relief is on its way
}

// readInTurns does work and the rest of the conversation on other goroutines: that of
// Run must never be the one that a task blocks or ends.
func (c *conversation) readInTurns(work func()) (Ending, error) {
	t := &turns{conversation: c, ended: make(chan struct{})}
	go func() {
		if t.do(0, work) {
			t.take(0)
		}
	}()
	<-t.ended
	return t.ending, t.err
}

// take reads until the conversation ends or reader is relieved.
func (t *turns) take(reader int) {
	for {
		work, ending, err := t.read()
		if work == nil {
			t.ending, t.err = ending, err
			close(t.ended)
			return
		}
		if !t.do(reader, work) {
			return
		}
	}
}

// do does work in place, and reports whether it is still reader's turn.
func (t *turns) do(reader int, work func()) bool {
	t.mu.Lock()
	t.busy = true
	if !t.timed { // a timer for each call would wake a thread too
		t.timed = true
		time.AfterFunc(reliefAfter, t.relieve)
	}
	t.mu.Unlock()

	work()

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reader != reader {
		return false
	}
	t.busy = false
	return true
}

// relieve takes over from a reader that is doing a call.
func (t *turns) relieve() {
	t.mu.Lock()
	busy := t.busy
	if t.busy, t.timed = false, false; busy {
		t.reader++
	}
	reader := t.reader
	t.mu.Unlock()
	if busy {
		t.take(reader)
	}
}
