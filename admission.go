package sandbox

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
)

// Admission decides how many runs may go on at once, and who waits. A run that is
// not admitted fails with [ErrBusy]. Callers are told apart by [WithCaller].
type Admission struct {
	// MaxConcurrent is how many runs may execute at once. Zero means 5.
	MaxConcurrent int
	// MaxPerCaller is how many of them one caller may have. Zero means no separate cap.
	MaxPerCaller int
	// MaxMemory bounds the sum of Limits.Memory over runs and Sessions. Zero means 2 GiB.
	MaxMemory int64

	// Rate is the runs a second that each caller may start. Zero means any number.
	Rate float64
	// Burst is how many a caller may start at once. Zero means Rate, rounded up.
	Burst int

	// MaxQueue is how many runs may wait. Zero means 1,024, and None none.
	MaxQueue int
	// MaxWait is how long one may wait. Zero means 30 seconds.
	MaxWait time.Duration

	// MemoryPressure is the percentage of the machine's or the container's memory
	// in use at which nothing new is admitted. If use keeps rising, the largest run
	// is ended with ErrMemory. Zero means 80, and 100 switches this off. See also
	// Protections.MemoryPressure.
	MemoryPressure int

	// MaxApprovals is how many runs may wait for Config.Approve. They do not count
	// against MaxConcurrent meanwhile. Past it, the call is refused. Zero means 16.
	MaxApprovals int
	// ApprovalWait is how long one call may wait for Approve, after which it is
	// refused. Zero means 5 minutes.
	ApprovalWait time.Duration

	// SessionIdle is how long a Session lasts without a run. Zero means 10 minutes.
	SessionIdle time.Duration
}

// compile checks a, and returns it with its defaults filled in.
func (a Admission) compile(p *problems) Admission {
	for _, f := range []struct {
		name     string
		negative bool
	}{
		{"MaxConcurrent", a.MaxConcurrent < 0}, {"MaxPerCaller", a.MaxPerCaller < 0}, {"MaxMemory", a.MaxMemory < 0},
		{"Burst", a.Burst < 0}, {"MaxQueue", a.MaxQueue < None}, {"MaxWait", a.MaxWait < 0},
		{"MaxApprovals", a.MaxApprovals < 0}, {"ApprovalWait", a.ApprovalWait < 0}, {"SessionIdle", a.SessionIdle < 0},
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
	a.MaxQueue, a.MaxWait = cmp.Or(a.MaxQueue, 1024), cmp.Or(a.MaxWait, 30*time.Second)
	a.MemoryPressure = cmp.Or(a.MemoryPressure, 80)
	a.MaxApprovals, a.ApprovalWait = cmp.Or(a.MaxApprovals, 16), cmp.Or(a.ApprovalWait, 5*time.Minute)
	a.SessionIdle = cmp.Or(a.SessionIdle, 10*time.Minute)
	return a
}

func (a Admission) newGate() *admit.Gate {
	return admit.New(admit.Config{
		MaxConcurrent: a.MaxConcurrent, MaxPerCaller: a.MaxPerCaller, MaxMemory: a.MaxMemory, Rate: a.Rate, Burst: a.Burst,
		MaxQueue: max(a.MaxQueue, 0), MaxWait: a.MaxWait, MemoryPressure: a.MemoryPressure, MaxApprovals: a.MaxApprovals,
	})
}

// admissionError explains why the gate did not let a run or a Session in.
func (s *Sandbox) admissionError(ctx context.Context, cause error) *Error {
	if busy, ok := errors.AsType[*admit.Busy](cause); ok {
		return &Error{Kind: ErrBusy, Message: busy.Error(), RetryAfter: busy.RetryAfter, cause: busy}
	}
	return cmp.Or(s.usable(ctx), &Error{Kind: ErrBusy, Message: cause.Error(), cause: cause})
}

// awaitApproval calls wait with the run's clock stopped, and its slot lent out.
func (r *run) awaitApproval(ctx context.Context, wait func(context.Context) error) error {
	defer r.watch.Hold()()
	resume, err := r.ticket.Park()
	if err != nil {
		return errors.Join(ToolError{Message: "too many calls are waiting for approval"}, err)
	}
	waiting, cancel := context.WithTimeout(ctx, r.policy.admission.ApprovalWait)
	defer cancel()
	if err = wait(waiting); err != nil && waiting.Err() != nil {
		err = errors.Join(ToolError{Message: "no answer came in time"}, err)
	}
	return cmp.Or(resume(ctx), err)
}
