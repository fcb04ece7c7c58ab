package broker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// A Service answers one run's calls for files, the network or tools.
type Service interface {
	// Call decodes and counts a call, without blocking. Calls come one at a time,
	// in the script's order. An error means that no script could have made the
	// call, and ends the run.
	Call(*wire.Call) (Task, error)
	// Close ends the run, without waiting for tasks, whose context has ended. It
	// returns the count that goes into the run's usage.
	Close() int
}

// A Task does what a call asked for. It may block, or end its goroutine. Its
// context ends with the run, or when the script aborts the call.
type Task func(context.Context) Answer

// An Answer is a reply, and the field of Limits that it was refused for, if any.
type Answer struct {
	wire.Reply
	Limit string

	// These are for Durable.Resume.
	Counts [2]int64 // what the call used of its service's limits, where the call does not show that
	Saved  []byte   // what a copy put into a scratch mount
}

// Failed is the answer of a Task that panicked or ended its goroutine.
func Failed() Answer {
	return Answer{Reply: wire.Reply{Fault: wire.Fault{Code: "ERR_HOST", Message: "the request failed"}}}
}

// CodeCutOff is the code of a call that an earlier attempt began, and that cannot be made again.
const CodeCutOff = "ERR_CUT_OFF"

// A Durable is a Service whose calls a journal can answer.
type Durable interface {
	Service
	// Describe comes first for every call, which may be malformed. It does not block.
	Describe(*wire.Call) Description
	// Resume takes the place of Call for one that an earlier attempt has finished. It counts the call.
	// Its Task, unless that is nil, makes again what the call left in the host, and has no other effect.
	// If that answers with a Fault, the run cannot go on.
	Resume(call *wire.Call, recorded Answer, how Resumption) Task
}

// A Resumption says how far a recorded call is to be taken.
type Resumption struct {
	// Restore is false in a replay, which must reach nothing.
	Restore bool
	// Open says that the call uses a handle, or opens one, that the record does not close.
	Open bool
}

// A Description holds what an Event does, and what a journal must know of a call.
type Description struct {
	Op, Target string
	Effect     Effect
	// Handle is the ID of the call that opened what this one uses, or Closes.
	Handle int
	Closes bool
	// Gated says that the Task calls Commit itself.
	Gated bool
	// Ordered says that the service does such calls one at a time.
	Ordered bool
}

// An Effect says what a call does outside the run.
type Effect int

// The values of Effect.
const (
	NoEffect   Effect = iota
	Repeatable        // doing it twice is doing it once
	Once
)

// A Ticket is in the context of each Task.
type Ticket struct {
	// Key is the same in every attempt at the call.
	Key string
	// Commit, if set, returns once the call is in the journal, with the fact that its effect
	// has begun if so. With an error, the Task must do nothing more.
	Commit func(begun bool) error
	// Raw is what tools.WantsRaw reports. It is here so that a run which a tool starts does not inherit it.
	Raw bool
}

type ticketKey struct{}

// With returns a context that has t.
func (t Ticket) With(ctx context.Context) context.Context {
	return context.WithValue(ctx, ticketKey{}, t)
}

// TicketOf returns the Ticket of a Task's context, or a zero one.
func TicketOf(ctx context.Context) Ticket {
	t, _ := ctx.Value(ticketKey{}).(Ticket)
	return t
}

// An Event is something that a Service did or refused: a file operation, one hop
// of a request, or a tool call. It holds no content, no host path and no
// resolved address.
type Event struct {
	Service wire.Service
	Op      string // such as "writeFile", "GET" or "call"
	Target  string // a virtual path, a URL without credentials or query, or a tool's name
	Fault   wire.Fault
	Limit   string

	Changed  bool  // a file operation that writes, renames or removes
	Bytes    int64 // written to a file, or received
	Status   int   // of an HTTP response
	Duration time.Duration
}

// An Allowance is one of a run's counts. It is safe for concurrent use.
type Allowance struct {
	limit int64
	used  atomic.Int64
}

// NewAllowance returns an Allowance of limit units; a negative limit allows none.
func NewAllowance(limit int64) *Allowance { return &Allowance{limit: max(limit, 0)} }

// Take uses n units if that many are left, and reports whether it did.
func (a *Allowance) Take(n int64) bool {
	for {
		used := a.used.Load()
		if n > a.limit-used {
			return false
		}
		if a.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

// Add uses n units, whatever the limit.
func (a *Allowance) Add(n int64) { a.used.Add(n) }

// Used returns how many units have been taken.
func (a *Allowance) Used() int64 { return a.used.Load() }
