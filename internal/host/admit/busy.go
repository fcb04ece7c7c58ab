package admit

import (
	"fmt"
	"time"
)

// The values of Busy.Reason. They appear in logs and metrics, so they are stable.
const (
	ReasonRate      = "rate"
	ReasonQueue     = "queue"
	ReasonWait      = "wait"
	ReasonMemory    = "memory"
	ReasonPressure  = "pressure"
	ReasonApprovals = "approvals"
)

// Busy is a refusal by the Gate.
type Busy struct {
	Reason string
	// RetryAfter is always positive. It is computed for ReasonRate; the gate
	// cannot know when anything else will be free, and suggests one second.
	RetryAfter time.Duration
}

func refuse(reason string) *Busy {
	return &Busy{Reason: reason, RetryAfter: time.Second}
}

// Error names the limit that was reached.
func (b *Busy) Error() string {
	cause := b.Reason
	switch b.Reason {
	case ReasonRate:
		cause = "the caller is over its rate (Admission.Rate)"
	case ReasonQueue:
		cause = "no room to run, and the queue is full (Admission.MaxQueue)"
	case ReasonWait:
		cause = "no room to run within the longest wait (Admission.MaxWait)"
	case ReasonMemory:
		cause = "not enough memory is left to reserve (Admission.MaxMemory)"
	case ReasonPressure:
		cause = "the machine or container is short of memory (Admission.MemoryPressure)"
	case ReasonApprovals:
		cause = "too many runs are waiting for approval (Admission.MaxApprovals, or half of Admission.MaxMemory)"
	}
	return fmt.Sprintf("%s; retry after %v", cause, b.RetryAfter)
}
