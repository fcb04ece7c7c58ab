package sandbox

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/tools"
)

// Admission decides how many runs may go on at once, and who waits. A run that is
// not admitted fails with [ErrBusy]. Callers are told apart by [WithCaller].
type Admission struct {
	// MaxConcurrent is how many runs may execute at once. Zero means 5.
	MaxConcurrent int
	// MaxPerCaller is how many of them one caller may have. Zero means no separate cap.
	MaxPerCaller int
	// MaxMemory bounds the sum of Limits.Memory over runs, and of what idle Sessions
	// hold. When a run would not fit even after those now executing, Sessions give
	// way; see [Session]. Like Limits.Memory, it leaves out what each worker needs
	// before it has run anything. Zero means 2 GiB.
	MaxMemory int64

	// Rate is the runs a second that each caller may start. Zero means any number.
	Rate float64
	// Burst is how many a caller may start at once. Zero means Rate, rounded up.
	Burst int

	// MaxQueue is how many runs may wait. Zero means 1,024, and None none. As many
	// again of each caller may wait for their turn in a Session, or 1,024 with None.
	MaxQueue int
	// MaxWait is how long one may wait to be admitted. Zero means 30 seconds.
	MaxWait time.Duration

	// MemoryPressure is the percentage of the machine's or the container's memory
	// in use at which nothing new is admitted. If use keeps rising, the largest run
	// is ended with ErrMemory. Meanwhile idle Sessions are ended one by one, until the
	// rest would fit in MaxMemory at their limits. Zero means 80, and 100 switches
	// this off. See also Protections.MemoryPressure.
	MemoryPressure int

	// MaxApprovals is how many runs may wait for Config.Approve. They do not count
	// against MaxConcurrent meanwhile. Past it, the call is refused. Zero means 16.
	//
	// One caller may have three quarters of the places, rounded up, and never all of
	// two or more. Outside Sessions, such runs may reserve half of MaxMemory, and one
	// caller's three quarters of that, unless there is only one.
	MaxApprovals int
	// ApprovalWait is how long one call may wait for Approve, after which it is
	// refused. Zero means 5 minutes.
	ApprovalWait time.Duration

	// MaxSessions is how many Sessions may be open. Each is a process, with memory,
	// threads and descriptors of its own. Past it, a new one ends the least recently
	// used idle Session of the caller with most, if that has more than its own caller,
	// and is refused otherwise. Zero means one for each 2 MiB of MaxMemory: 1,024.
	MaxSessions int
	// SessionIdle is how long a Session lasts without a run. Zero means 10 minutes.
	SessionIdle time.Duration
}

const defaultQueue = 1024

// compile checks a, and returns it with its defaults filled in.
func (a Admission) compile(p *problems) Admission {
	for _, f := range []struct {
		name     string
		negative bool
	}{
		{"MaxConcurrent", a.MaxConcurrent < 0}, {"MaxPerCaller", a.MaxPerCaller < 0}, {"MaxMemory", a.MaxMemory < 0},
		{"Burst", a.Burst < 0}, {"MaxQueue", a.MaxQueue < None}, {"MaxWait", a.MaxWait < 0},
		{"MaxApprovals", a.MaxApprovals < 0}, {"ApprovalWait", a.ApprovalWait < 0}, {"SessionIdle", a.SessionIdle < 0},
		{"MaxSessions", a.MaxSessions < 0},
	} {
		if f.negative {
			p.addf("Admission.%s is negative", f.name)
		}
	}
	if !(a.Rate >= 0 && a.Rate <= math.MaxInt32) {
		p.addf("Admission.Rate is %v, which is not a rate", a.Rate)
		a.Rate = 0
	} else if a.Burst > 0 && a.Rate == 0 {
		p.addf("Admission.Burst is set but Admission.Rate is 0; set Rate to the runs a second that each caller may start")
	}
	if a.MemoryPressure < 0 || a.MemoryPressure > 100 {
		p.addf("Admission.MemoryPressure is %d; it must be a percentage", a.MemoryPressure)
	}
	a.MaxConcurrent, a.MaxMemory = cmp.Or(a.MaxConcurrent, 5), cmp.Or(a.MaxMemory, 2*gib)
	a.Burst = cmp.Or(a.Burst, int(math.Ceil(a.Rate)))
	a.MaxQueue, a.MaxWait = cmp.Or(a.MaxQueue, defaultQueue), cmp.Or(a.MaxWait, 30*time.Second)
	a.MemoryPressure = cmp.Or(a.MemoryPressure, 80)
	a.MaxApprovals, a.ApprovalWait = cmp.Or(a.MaxApprovals, 16), cmp.Or(a.ApprovalWait, 5*time.Minute)
	a.SessionIdle = cmp.Or(a.SessionIdle, 10*time.Minute)
	a.MaxSessions = cmp.Or(a.MaxSessions, int(min(a.MaxMemory/admit.WorkerMemory, math.MaxInt32)))
	return a
}

func (a Admission) newGate() *admit.Gate {
	return admit.New(admit.Config{
		MaxConcurrent: a.MaxConcurrent, MaxPerCaller: a.MaxPerCaller, MaxMemory: a.MaxMemory, Rate: a.Rate, Burst: a.Burst,
		MaxQueue: max(a.MaxQueue, 0), MaxWait: a.MaxWait, MemoryPressure: a.MemoryPressure, MaxApprovals: a.MaxApprovals,
		MaxSessions: a.MaxSessions, MaxBehind: cmp.Or(max(a.MaxQueue, 0), defaultQueue),
	})
}

// enter waits until r is admitted. A Session's run reserves what its Session does not hold yet.
func (r *run) enter(ctx context.Context, memory int64) (*admit.Ticket, error) {
	if s, ok := r.lender.(*Session); ok {
		return s.holding.Enter(ctx)
	}
	return r.sandbox.gate.Enter(ctx, r.caller, memory)
}

// approvalRefusal tells the script and the audit trail why a call could not wait for approval.
func approvalRefusal(cause error) error {
	if busy, ok := errors.AsType[*admit.Busy](cause); ok {
		return errors.Join(ToolError{Message: busy.Cause()}, tools.Bound(busy.Limit), cause)
	}
	return cause
}

// admissionError explains why the gate did not let a run or a Session in.
func (s *Sandbox) admissionError(ctx context.Context, cause error) *Error {
	if busy, ok := errors.AsType[*admit.Busy](cause); ok {
		return &Error{Kind: ErrBusy, Message: busy.Error(), RetryAfter: busy.RetryAfter, cause: busy}
	}
	return cmp.Or(s.usable(ctx), &Error{Kind: ErrBusy, Message: cause.Error(), cause: cause})
}
