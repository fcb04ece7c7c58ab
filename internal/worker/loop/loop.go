// Package loop is a script's event loop: timers, immediates and replies from
// the host, in Node's order. It knows nothing of the engine.
package loop

import (
	"maps"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// Host is the loop's end of the connection to the host.
type Host struct {
	Send      func(wire.Message)
	Replies   <-chan *wire.Reply
	Interrupt <-chan struct{} // closed when the host wants the script stopped
	// Review shows an Analysis to the Validator, and reports whether to go on.
	Review func(*wire.Analysis) bool
}

// A Loop serves one run, on one goroutine.
type Loop struct {
	// LooseIntervals keeps new intervals from holding the run open, and LooseTimers all timers.
	LooseIntervals, LooseTimers bool

	host Host
	// dispatch runs a callback and the microtasks that follow it, and reports
	// whether the run goes on.
	dispatch func(func()) bool

	start      time.Time
	timers     timerHeap
	sequence   int64
	ideal      time.Duration // see Timer.order
	immediates []*Timer
	referenced int // timers and immediates that keep the run alive
	calls      calls
	closed     bool
	tape       *tape // nil unless the run is durable
}

// New returns an empty loop.
func New(host Host, dispatch func(callback func()) bool) *Loop {
	return &Loop{host: host, dispatch: dispatch, start: time.Now()}
}

// Run turns the loop until nothing is pending, dispatch reports false, or the
// host interrupts.
func (l *Loop) Run() {
	// Node takes over a millisecond to reach its first turn, so a zero-delay
	// timer from the main script fires before an immediate.
	if len(l.immediates) > 0 && len(l.timers) > 0 && l.timers[0].delay <= time.Millisecond {
		if l.tape != nil {
			l.tape.clock = max(l.tape.clock, l.timers[0].due)
		}
		time.Sleep(l.timers[0].due - l.now())
	}
	for l.pending() {
		if !l.runTimers() || !l.poll() || !l.runImmediates() {
			return
		}
	}
}

func (l *Loop) pending() bool { return l.referenced > 0 && !l.LooseTimers || l.calls.pending() }

// Calling reports whether a call's callback has yet to run.
func (l *Loop) Calling() bool { return l.calls.pending() }

// Review is Host.Review.
func (l *Loop) Review(a *wire.Analysis) bool { return l.host.Review(a) }

// Close drops whatever is pending. Its timers and calls can still be used, to no effect.
func (l *Loop) Close() {
	for _, t := range slices.Concat(l.timers, l.immediates) {
		t.active, t.index, t.callback = false, -1, nil
	}
	for _, c := range slices.Concat(l.calls.waiting, l.calls.answered, slices.Collect(maps.Values(l.calls.sent))) {
		*c = Call{}
	}
	*l = Loop{closed: true, tape: l.tape}
}

func (l *Loop) now() time.Duration {
	if l.tape != nil {
		return l.tape.clock
	}
	return time.Since(l.start)
}

// poll delivers the replies that have arrived, after waiting for one or for the
// next timer if there is nothing else to do.
func (l *Loop) poll() bool {
	idle := len(l.immediates) == 0 && len(l.calls.answered) == 0 && l.pending()
	if l.tape != nil && !l.turn(idle) || l.tape == nil && idle && !l.wait() {
		return false
	}
	for l.tape == nil && len(l.host.Replies) > 0 {
		l.receive(<-l.host.Replies)
	}
	answered := l.calls.answered
	l.calls.answered = nil
	for _, c := range answered {
		l.ideal = l.now()
		if !l.dispatch(func() { c.done(c.reply) }) {
			return false
		}
	}
	return true
}

func (l *Loop) wait() bool {
	var due <-chan time.Time
	if len(l.timers) > 0 {
		t := time.NewTimer(l.timers[0].due - l.now())
		defer t.Stop()
		due = t.C
	}
	select {
	case <-due:
	case reply := <-l.host.Replies:
		l.receive(reply)
	case <-l.host.Interrupt:
		return false
	}
	return true
}
