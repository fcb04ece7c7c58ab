package admit

import (
	"cmp"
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
	ReasonSessions  = "sessions"
)

// The bounds that have more than one use here, named as the fields of Admission are.
const (
	boundMemory   = "MaxMemory"
	boundPressure = "MemoryPressure"
	boundSessions = "MaxSessions"
)

// Busy is a refusal by the Gate.
type Busy struct {
	Reason string
	// Limit is the field of Admission that was hit. For ReasonWait it is the one
	// that kept the run waiting.
	Limit string
	// RetryAfter is always positive. It is computed for ReasonRate; the gate
	// cannot know when anything else will be free, and suggests one second.
	RetryAfter time.Duration

	text string
}

var causes = map[string]struct{ limit, text string }{
	ReasonRate:      {"Rate", "the caller is over its rate"},
	ReasonQueue:     {"MaxQueue", "no room to run, and the queue is full"},
	ReasonWait:      {"MaxWait", "no room to run within the longest wait"},
	ReasonMemory:    {boundMemory, "not enough memory is left to reserve"},
	ReasonPressure:  {boundPressure, "the machine or container is short of memory"},
	ReasonApprovals: {"MaxApprovals", "too many calls are waiting for approval"},
	ReasonSessions:  {boundSessions, "too many sessions are open"},
}

func refuse(reason string) *Busy {
	return refuseAt(reason, causes[reason].limit, causes[reason].text)
}

func refuseAt(reason, limit, text string) *Busy {
	return &Busy{Reason: reason, Limit: limit, RetryAfter: time.Second, text: text + " (Admission." + limit + ")"}
}

func (b *Busy) because(text string) *Busy {
	b.text += ": " + text
	return b
}

// Cause names the limit that was reached.
func (b *Busy) Cause() string { return cmp.Or(b.text, b.Reason) }

func (b *Busy) Error() string { return fmt.Sprintf("%s; retry after %v", b.Cause(), b.RetryAfter) }

// turnAway returns the refusal of a queued run, with what has kept it from starting.
func (g *Gate) turnAway(t *Ticket, reason string) *Busy {
	obstacle := refuse(ReasonMemory)
	switch {
	case g.pressure.high:
		obstacle = refuse(ReasonPressure)
	case !g.withinShare(t.caller):
		obstacle = refuseAt(reason, "MaxPerCaller", "the caller has as many runs as one may")
	case g.load.Running >= g.config.MaxConcurrent:
		obstacle = refuseAt(reason, "MaxConcurrent", "as many runs are executing as may")
	}
	busy := refuse(reason).because(obstacle.text)
	if reason == ReasonWait || g.config.MaxQueue == 0 {
		busy.Limit = obstacle.Limit
	}
	return busy
}
