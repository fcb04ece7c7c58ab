package sandbox

import (
	"context"
	"crypto/rand"
)

// RunInfo identifies a run.
type RunInfo struct {
	// ID is random, and is also in the audit trail.
	ID string
	// Caller is what was given to [WithCaller].
	Caller string
}

type runInfoKey struct{}

// RunInfoFrom returns the run that a hook or a tool was called for.
func RunInfoFrom(ctx context.Context) (RunInfo, bool) {
	info, ok := ctx.Value(runInfoKey{}).(RunInfo)
	return info, ok
}

// WithCaller names who the run is for, in at most 256 bytes. Callers have their
// own rate limits and share of the queue, and never share a process.
func WithCaller(id string) RunOption {
	return func(o *options) {
		const maxCaller = 256
		if len(id) > maxCaller {
			o.problems.addf("WithCaller has an id of %d bytes; the most is %d", len(id), maxCaller)
			return
		}
		o.caller = id
	}
}

func newID() string { return rand.Text() }
