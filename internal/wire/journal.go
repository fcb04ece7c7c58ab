package wire

import (
	"math"
	"time"
)

// MaxTape bounds the Events of one Tape, beyond the last event, which may be as long as a key.
const MaxTape = 32 << 10

// Durable is what a worker needs to run a script in the same way in every attempt.
type Durable struct {
	// Seed is where all randomness comes from. It is empty in a run with no journal.
	Seed []byte
	// Origin is when the first attempt began, in microseconds since 1970.
	Origin int64
	// Events are those of every Tape that was recorded.
	Events []byte
	// Calls is the ID of the last call in the record, and Unanswered those that have no reply there.
	Calls      int
	Unanswered []int
	// Sealed says that nothing will be recorded, so no timer need be waited for.
	Sealed bool
}

func (m *Durable) fields(c *codec) {
	if text(c, &m.Seed); len(m.Seed) == 0 {
		return
	}
	number(c, &m.Origin)
	text(c, &m.Events)
	number(c, &m.Calls)
	list(c, &m.Unanswered, math.MaxInt32, number[int])
	flag(c, &m.Sealed)
}

// Tape comes before any other message from a durable run that has something new to say of
// the clock or of the order of replies. The host stores Events, and never reads them.
type Tape struct {
	Events []byte
	// Sleep says that only a timer is pending, and when it is due.
	Sleep time.Duration
	// Stopped answers a Reply that is Suspended, and Diverged says that the script does
	// not fit Durable.Events. After either the worker only waits to be killed.
	Stopped, Diverged bool
}

func (m *Tape) fields(c *codec) {
	text(c, &m.Events)
	number(c, &m.Sleep)
	flag(c, &m.Stopped)
	flag(c, &m.Diverged)
}

// Recorded reports whether a journal answers the calls of s. Those for source are not, and have
// negative IDs, so that the others' do not depend on what a script imports.
func (s Service) Recorded() bool { return s != Modules && s != Sources }
