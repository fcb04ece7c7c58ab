package loop

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// In a durable run, all that the loop does follows from the replies and from a tape. The clock
// moves, and replies are taken in, only at a turn, which is written on the tape or read from it.
// Journals store these events, so their form is fixed; docs/journal.md has it.

const (
	turnEvent   = iota // how far the clock moved, a count, and the IDs of so many replies
	tickEvent          // how far the clock moved, in a script that kept looking at it
	chanceEvent        // a length, and so many bytes
)

// readingsPerTick is how often a script must look at the clock to see it move within a turn.
const readingsPerTick = 1000

type tape struct {
	wire.Durable // Events is what is left to replay
	written      []byte
	clock        time.Duration // since Origin
	began        time.Duration // the real clock when the loop was made, likewise
	readings     int
	early        []*wire.Reply // those that have come and have not been taken in
	live         bool          // a turn has been taken that was not on the tape
}

// Follow makes the run durable. It must come before anything else.
func (l *Loop) Follow(d wire.Durable) {
	l.tape = &tape{Durable: d, began: l.start.Sub(time.UnixMicro(d.Origin))}
}

// Tape returns the events that the host has not had yet, or nil.
func (l *Loop) Tape() *wire.Tape {
	if l.tape == nil || len(l.tape.written) == 0 {
		return nil
	}
	m := &wire.Tape{Events: l.tape.written}
	l.tape.written = nil
	return m
}

// Clock is the time since a durable run's first attempt began.
func (l *Loop) Clock() time.Duration {
	t := l.tape
	if t.readings++; t.readings%readingsPerTick == 0 {
		if len(t.Events) == 0 {
			l.write(tickEvent, l.advance())
		} else if !t.readClock(tickEvent) {
			l.halt(&wire.Tape{Diverged: true})
		}
	}
	return t.clock
}

// Chance gives what draw gave when a durable run first came here.
func (l *Loop) Chance(draw func() []byte) []byte {
	t := l.tape
	if t != nil && t.next(chanceEvent) {
		size := min(t.number(), uint64(len(t.Events)))
		drawn := slices.Clone(t.Events[:size])
		t.Events = t.Events[size:]
		return drawn
	}
	drawn := draw()
	if t != nil && len(t.Events) == 0 { // or else it is code that was added for a replay
		t.written = append(binary.AppendUvarint(append(t.written, chanceEvent), uint64(len(drawn))), drawn...)
		l.write()
	}
	return drawn
}

// next takes an event's first byte, if it is of that kind.
func (t *tape) next(kind byte) bool {
	if len(t.Events) == 0 || t.Events[0] != kind {
		return false
	}
	t.Events = t.Events[1:]
	return true
}

func (t *tape) number() uint64 {
	n, size := binary.Uvarint(t.Events)
	if size <= 0 {
		n, size = 0, len(t.Events)
	}
	t.Events = t.Events[size:]
	return n
}

func (t *tape) readClock(kind byte) bool {
	ok := t.next(kind)
	if ok {
		t.clock += time.Duration(t.number()) * time.Microsecond
	}
	return ok
}

func (l *Loop) realClock() time.Duration { return l.tape.began + time.Since(l.start) }

// advance brings the clock up to the real one, and returns by how many microseconds.
func (l *Loop) advance() uint64 {
	t := l.tape
	step := max(0, l.realClock()-t.clock).Truncate(time.Microsecond)
	if t.Sealed {
		step = time.Millisecond
	}
	t.clock += step
	return uint64(step / time.Microsecond)
}

func (l *Loop) write(numbers ...uint64) {
	for _, n := range numbers {
		l.tape.written = binary.AppendUvarint(l.tape.written, n)
	}
	if len(l.tape.written) > wire.MaxTape {
		l.host.Send(l.Tape())
	}
}

// halt tells the host why the run cannot go on, and waits for the end.
func (l *Loop) halt(why *wire.Tape) bool {
	l.host.Send(why)
	<-l.host.Interrupt
	return false
}

// await waits until a call's reply has come, or for any reply if id is 0, or until due fires.
func (l *Loop) await(id int, due <-chan time.Time) bool {
	t := l.tape
	for !slices.ContainsFunc(t.early, func(r *wire.Reply) bool { return r.ID == id || id == 0 }) {
		select {
		case reply := <-l.host.Replies:
			t.early = append(t.early, reply)
		case <-due:
			return true
		case <-l.host.Interrupt:
			return false
		}
	}
	return true
}

// takeIn receives a call's reply, and no other.
func (l *Loop) takeIn(id int) bool {
	if l.calls.sent[id] == nil {
		return l.halt(&wire.Tape{Diverged: true})
	}
	if !l.await(id, nil) {
		return false
	}
	t := l.tape
	i := slices.IndexFunc(t.early, func(r *wire.Reply) bool { return r.ID == id })
	reply := t.early[i]
	if t.early = slices.Delete(t.early, i, i+1); reply.Suspended {
		return l.halt(&wire.Tape{Stopped: true})
	}
	l.receive(reply)
	return true
}

// turn moves the clock and takes in replies. If the loop is idle, it waits first.
func (l *Loop) turn(idle bool) bool {
	t := l.tape
	for t.readClock(tickEvent) { // code that was changed for a replay may look at the clock less
	}
	if t.readings = 0; len(t.Events) == 0 {
		return l.liveTurn(idle)
	}
	if !t.readClock(turnEvent) {
		return l.halt(&wire.Tape{Diverged: true})
	}
	for n := t.number(); n > 0; n-- {
		if !l.takeIn(int(t.number())) {
			return false
		}
	}
	return true
}

func (l *Loop) liveTurn(idle bool) bool {
	t := l.tape
	if !t.live && !l.catchUp() || idle && len(t.early) == 0 && !l.sleep() {
		return false
	}
	for len(l.host.Replies) > 0 {
		t.early = append(t.early, <-l.host.Replies)
	}
	var ids []uint64
	for _, reply := range t.early {
		if reply.Suspended {
			return l.halt(&wire.Tape{Stopped: true})
		}
		ids = append(ids, uint64(reply.ID))
	}
	// The turn is written first, since a reply makes room for a call, which takes the tape along.
	l.write(append([]uint64{turnEvent, l.advance(), uint64(len(ids))}, ids...)...)
	for _, id := range ids {
		l.takeIn(int(id))
	}
	return true
}

// catchUp waits for the replies that were recorded and never taken in, so that they come
// before the timers that have fallen due since.
func (l *Loop) catchUp() bool {
	t := l.tape
	if t.live = true; l.calls.lastID < t.Calls {
		return l.halt(&wire.Tape{Diverged: true})
	}
	for id := range l.calls.sent {
		if id <= t.Calls && !slices.Contains(t.Unanswered, id) && !l.await(id, nil) {
			return false
		}
	}
	return true
}

// sleep waits for a reply or the next timer. The host may suspend the run instead.
func (l *Loop) sleep() bool {
	t := l.tape
	if len(l.timers) == 0 || t.Sealed && l.calls.pending() {
		return l.await(0, nil)
	}
	if t.Sealed {
		t.clock = max(t.clock, l.timers[0].due)
		return true
	}
	now := max(l.realClock(), t.clock)
	if wake := l.nextReferenced() - now; wake > time.Millisecond && !l.calls.pending() {
		l.host.Send(&wire.Tape{Sleep: wake})
	}
	due := time.NewTimer(l.timers[0].due - l.realClock() + time.Microsecond)
	defer due.Stop()
	return l.await(0, due.C)
}

// nextReferenced is when the next timer is due that keeps the run alive.
func (l *Loop) nextReferenced() (due time.Duration) {
	if l.timers[0].referenced {
		return l.timers[0].due
	}
	for _, t := range l.timers {
		if t.referenced && (due == 0 || t.due < due) {
			due = t.due
		}
	}
	return due
}
