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

// Used returns how many units have been taken.
func (a *Allowance) Used() int64 { return a.used.Load() }
