package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sandbox/sandbox/internal/plaintext"
)

// A Kind is a class of failure. It is an error itself, for use with errors.Is:
//
//	errors.Is(err, sandbox.ErrTimeout)
type Kind string

// The kinds of [Error].
const (
	ErrConfig    Kind = "config"    // the Config or a RunOption is invalid
	ErrSyntax    Kind = "syntax"    // the script does not compile
	ErrRejected  Kind = "rejected"  // by the Validator
	ErrException Kind = "exception" // thrown and not caught, or process.exit with a code other than 0
	ErrDenied    Kind = "denied"    // a policy denial or a spent count that the script did not catch
	ErrTimeout   Kind = "timeout"   // Timeout or CPUTime
	ErrMemory    Kind = "memory"    // Memory, or memory pressure on the machine
	ErrLimit     Kind = "limit"     // a size, or the call stack
	ErrBusy      Kind = "busy"      // refused by Admission: nothing ran, so a retry is safe
	ErrCanceled  Kind = "canceled"  // also matches the context's error
	ErrClosed    Kind = "closed"    // the Sandbox, the Session or the Plugin is closed
	ErrIsolation Kind = "isolation" // a worker could not be started or confined: nothing ran
	ErrInternal  Kind = "internal"  // the worker crashed or broke the protocol
	ErrSuspended Kind = "suspended" // the run waits; also what Approve or a tool returns to make it wait
	ErrDiverged  Kind = "diverged"  // the script, its input or its calls are not the journal's
	ErrJournal   Kind = "journal"   // the Journal could not be read or written
)

func (k Kind) Error() string { return string(k) }

// maxErrorText bounds each text field of an Error, in bytes.
const maxErrorText = 8 * kib

// An Error says why a run failed. Name, Message, Hint and Stack may hold text
// that the script chose, at most 8 KiB of each.
type Error struct {
	Kind Kind
	// Name is the class of a thrown error, such as TypeError. Hint is the next
	// step, where it is known. Stack has only frames of the script and its modules.
	Name, Message, Hint, Stack string
	// File is a path from the root of the Project, or one under /node_modules for
	// Config.Packages, or what a source map says. It is the first of the project's own
	// files on the stack, or else the first package's. It is empty for a script.
	File string
	// Line and Column are in File, or in the script, from 1, or 0 if unknown.
	Line, Column int
	// Code is the thrown error's code. Data is a JSON object of its other own
	// fields and its cause, as many as fit in 8 KiB, or nil. Both are redacted.
	Code string
	Data json.RawMessage
	// Limit is the field of Limits that was hit, if any.
	Limit string
	// Findings are why the Validator refused.
	Findings []Finding
	// RetryAfter is, for ErrBusy, about how long to wait before trying again. For
	// ErrSuspended it is when the timer is due, or 0 if a call waits.
	RetryAfter time.Duration

	cause error
}

func (e *Error) clone() *Error {
	clone := *e
	return &clone
}

func (e *Error) Error() string {
	text := "sandbox: " + string(e.Kind)
	for _, part := range []string{e.Name, e.Message} {
		if part != "" {
			text += ": " + part
		}
	}
	switch {
	case e.File != "" && e.Line > 0:
		text += fmt.Sprintf(" (%s:%d:%d)", e.File, e.Line, e.Column)
	case e.Line > 0:
		text += fmt.Sprintf(" (line %d, column %d)", e.Line, e.Column)
	}
	if e.Hint != "" {
		text += ". " + e.Hint
	}
	return text
}

// Is reports whether target is the error's Kind.
func (e *Error) Is(target error) bool {
	kind, ok := target.(Kind)
	return ok && kind == e.Kind
}

// Unwrap returns the cause on the host's side, if there is one.
func (e *Error) Unwrap() error { return e.cause }

func closedError() *Error { return &Error{Kind: ErrClosed, Message: "the sandbox is closed"} }

// canceledError explains why ctx ended, which may be that this package ended it.
func canceledError(ctx context.Context) *Error {
	if closed, ok := context.Cause(ctx).(*Error); ok && closed.Kind == ErrClosed { //nolint:errorlint // only our own, unwrapped cause counts
		return closed.clone()
	}
	err := &Error{Kind: ErrCanceled, Message: ctx.Err().Error(), cause: ctx.Err()}
	if cause := context.Cause(ctx); !errors.Is(ctx.Err(), cause) {
		err.cause = errors.Join(ctx.Err(), cause)
	}
	return err
}

func sizeError(what string, size int, field string, limit int64) *Error {
	return &Error{
		Kind: ErrLimit, Limit: field,
		Message: fmt.Sprintf("%s is %s, over the limit of %s", what, plaintext.Size(int64(size)), plaintext.Size(limit)),
		Hint:    "Make it smaller, or raise Limits." + field + ".",
	}
}
