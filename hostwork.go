package sandbox

// This file is the work that the host does before and after the script, inside the
// run's slot and deadline. What it does meanwhile goes through package share too.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/host/share"
)

// prepareInput puts the input into the job.
func (r *run) prepareInput(ctx context.Context) (err *Error) {
	if r.input == nil {
		return nil
	}
	began := time.Now()
	stopped := share.DoAtOnce(ctx, began.Add(r.limits.Timeout-r.prepared), func(shift *share.Shift) {
		r.job.Input, err = r.encodeInput(shift)
	})
	r.prepared += time.Since(began)
	r.result.Usage.Wall = r.prepared
	if stopped != nil {
		return r.stoppedError(ctx, "its input was prepared")
	}
	return err
}

// finishResult redacts the result, and returns the run's error. A run that has failed
// keeps its error, and has at least the grace for the record of its calls.
func (r *run) finishResult(ctx context.Context, err *Error) *Error {
	res, began := &r.result, time.Now()
	left := r.limits.Timeout - res.Usage.Wall
	var findings []Finding
	if err != nil {
		if left = max(left, grace); ctx.Err() != nil {
			ctx, left = context.WithoutCancel(ctx), grace
		}
		err.Findings = slices.Clone(err.Findings)
		findings = err.Findings
	}
	res.tokens = r.vault.Issued()
	var swollen error
	stopped := share.DoAtOnce(ctx, began.Add(left), func(shift *share.Shift) {
		r.policy.redactResult(shift, res, findings)
		_, swollen = res.tokens.Restore(shift, res.Value, r.limits.DataSize)
	})
	res.Usage.Wall += time.Since(began)
	switch {
	case err != nil:
	case stopped != nil:
		err = r.stoppedError(ctx, "its result was redacted")
	case swollen != nil:
		err = swollenError("the script's value, with its personal data restored,", r.limits.DataSize)
	default:
		return nil
	}
	res.Value = json.RawMessage("null")
	return err
}

// stoppedError explains why the host's work was stopped.
func (r *run) stoppedError(ctx context.Context, while string) *Error {
	if ctx.Err() != nil {
		return canceledError(ctx)
	}
	return &Error{
		Kind: ErrTimeout, Limit: "Timeout", Message: fmt.Sprintf("the run's %v were over while %s", r.limits.Timeout, while),
		Hint: "Pass less data, or raise Limits.Timeout.",
	}
}
