package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/proc"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// An ending is all that the host knows of how a job ended.
type ending struct {
	code   string
	limits Limits
	worker *pool.Worker

	broker.Ending
	err     error  // the stream failed, or the worker broke the protocol
	stopped error  // why the host stopped the worker, if it did
	refusal *Error // the Validator's, or a limit on source
	garbled bool   // the value is not JSON
	breach  watch.Breach
	usage   watch.Usage
}

// undelivered reports that the worker had died before it was given the job.
func (end *ending) undelivered() bool {
	return errors.Is(end.err, broker.ErrNotDelivered) && end.stopped == nil && end.worker.Fault() == nil
}

// sound reports whether the worker is fit for another job in the same realm.
func (end *ending) sound(failure *Error) bool {
	return end.stopped == nil && end.err == nil && end.breach == "" && end.Outcome != wire.OutOfMemory && (failure == nil || failure.Kind != ErrInternal)
}

// verdict is nil if the job succeeded, and only then may its value be used. What the
// host saw comes first; the worker's word is taken only for a syntax error, an
// exception, memory and a size.
func (end *ending) verdict(ctx context.Context) *Error {
	switch {
	case end.breach == watch.Memory:
		return end.memoryError()
	case end.breach == watch.Timeout || end.breach == watch.CPUTime:
		return end.timeoutError()
	case errors.Is(end.stopped, errPressure):
		return &Error{Kind: ErrMemory, Message: "the machine is short of memory, and this was the largest run", Hint: "Try again later."}
	case end.stopped != nil && ctx.Err() != nil:
		return canceledError(ctx)
	case end.refusal != nil:
		return end.refusal
	case errors.Is(end.err, wire.ErrProtocol):
		return protocolError(end.err)
	case end.err != nil || end.breach == watch.Unmetered || end.worker.Fault() != nil:
		return end.crashError()
	}
	switch end.Outcome {
	case wire.Succeeded:
		return end.checkValue()
	case wire.SyntaxError:
		return end.scriptError(ErrSyntax, end.Failure)
	case wire.Exception:
		err := end.scriptError(ErrException, end.Failure)
		if end.Failure.Exit != 0 {
			err.cause = end.Failure.Exit
		}
		if end.Denied {
			err.Kind, err.Limit = ErrDenied, end.Limit
		}
		return err
	case wire.TooDeep:
		return end.scriptError(ErrLimit, end.Failure)
	case wire.ValueTooLarge:
		return end.valueError()
	case wire.OutOfMemory:
		return end.memoryError()
	case wire.Crashed:
		return &Error{Kind: ErrInternal, Message: "the engine crashed: " + workerText(end.Failure.Message)}
	}
	return protocolError(fmt.Errorf("%w: outcome %d", wire.ErrProtocol, end.Outcome))
}

// readValue finds out whether the value is JSON, unless ctx ends first.
func (end *ending) readValue(ctx context.Context) error {
	if end.Done == nil || len(end.Value) == 0 {
		return nil
	}
	return share.DoAtOnce(ctx, time.Time{}, func(shift *share.Shift) {
		end.garbled = !shift.Spend(len(end.Value)) || !jsontext.Valid(end.Value)
	})
}

func (end *ending) checkValue() *Error {
	switch {
	case int64(len(end.Value)) > end.limits.DataSize:
		return end.valueError()
	case end.garbled:
		return protocolError(fmt.Errorf("%w: the value is not JSON", wire.ErrProtocol))
	}
	return nil
}

func (end *ending) scriptError(kind Kind, f wire.Failure) *Error {
	err := &Error{Kind: kind, Name: workerText(f.Name), Message: workerText(f.Message), Hint: workerText(f.Hint), Stack: workerText(f.Stack)}
	at := checkPosition(end.code, wire.Position{File: f.File, Line: f.Line, Column: f.Column})
	err.File, err.Line, err.Column, err.Code = at.File, at.Line, at.Column, workerText(f.Code)
	if len(f.Data) <= wire.MaxErrorData && bytes.HasPrefix(f.Data, []byte("{")) && jsontext.Valid(f.Data) {
		err.Data = bytes.Clone(f.Data)
	}
	return err
}

func (end *ending) timeoutError() *Error {
	err := &Error{Kind: ErrTimeout}
	if end.Done != nil && end.Outcome == wire.Interrupted {
		err = end.scriptError(ErrTimeout, wire.Failure{Stack: end.Failure.Stack, File: end.Failure.File, Line: end.Failure.Line, Column: end.Failure.Column})
	}
	err.Limit = string(end.breach)
	err.Message = fmt.Sprintf("the script ran for more than %v", end.limits.Timeout)
	if end.breach == watch.CPUTime {
		err.Message = fmt.Sprintf("the script used more than %v of CPU time", end.limits.cpuTime())
	}
	err.Hint = "Look for a loop that never ends or an interval that is never cleared, or raise Limits." + err.Limit + "."
	return err
}

func (end *ending) memoryError() *Error {
	return &Error{
		Kind: ErrMemory, Limit: "Memory",
		Message: "the script needed more than " + plaintext.Size(end.limits.Memory) + " of memory",
		Hint:    "Work on the data in smaller pieces, or raise Limits.Memory.",
	}
}

func (end *ending) valueError() *Error {
	return &Error{
		Kind: ErrLimit, Limit: "DataSize",
		Message: "the script's value is over the limit of " + plaintext.Size(end.limits.DataSize),
		Hint:    "Return less, or raise Limits.DataSize.",
	}
}

func protocolError(cause error) *Error {
	return &Error{Kind: ErrInternal, Message: cause.Error(), cause: cause}
}

// crashError explains a worker that died. Go's report of the crash holds host
// paths, so it is only searched, and never passed on.
func (end *ending) crashError() *Error {
	report, exit := end.worker.End()
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(report, sign) })
	}
	switch {
	case says("goroutine stack exceeds"):
		return &Error{
			Kind: ErrLimit, Name: "RangeError", Message: "Maximum call stack size exceeded",
			Hint: "Look for source code or data that is very deeply nested, or that contains itself.",
		}
	// At its rlimit, Go sometimes dies in the collector without a word of memory.
	case says("out of memory", "cannot allocate memory", "pthread_create failed", "failed to allocate"),
		says("SIGSEGV") && (says("runtime.gc", "runtime.mallocgc") || end.usage.PeakMemory > end.limits.Memory/2):
		return end.memoryError()
	case exit == nil:
		exit = cmp.Or[error](end.err, end.breach)
	}
	return &Error{Kind: ErrInternal, Message: "the worker ended unexpectedly: " + exit.Error(), cause: exit}
}

func workerText(s string) string { return ownText(s, wire.MaxErrorText) }

// ownText bounds text from a worker, and makes it valid UTF-8 that keeps no frame alive.
func ownText(s string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(plaintext.Clip(s, limit), "?"))
}

// checkPosition bounds a worker's position. The host has kept no file to hold it against,
// and a file's name is the script's text like any other.
func checkPosition(script string, at wire.Position) wire.Position {
	if at.File == "" {
		at.Line, at.Column = positionIn(script, at.Line, at.Column)
	} else if at.File = graphic(ownText(at.File, wire.MaxPath)); min(at.Line, at.Column) < 1 || max(at.Line, at.Column) > gib {
		at.Line, at.Column = 0, 0
	}
	return at
}

// positionIn returns a worker's line and column if source could have them.
func positionIn(source string, line, column int) (int, int) {
	if line < 1 || column < 1 || line > len(source)+1 || column > len(source)+1 {
		return 0, 0
	}
	return line, column
}

// isolationHint says what to do about a worker that could not be had.
func isolationHint(cause error) string {
	if errors.As(cause, new(*pool.ConfinementError)) {
		return "Set Process.BestEffort to run without these protections."
	}
	failed, ok := errors.AsType[*pool.StartError](cause)
	if !ok {
		return ""
	}
	says := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(failed.Stderr, sign) })
	}
	switch {
	case proc.KilledByFilter(failed.Exit):
		return "A system call filter killed it, and the kernel's log has the number of the call. If the filter is around the host, allow the call, " +
			"or have it fail instead: under systemd, with SystemCallErrorNumber=EPERM. If a goroutine of another package made the call, set Process.Command to a separate worker."
	case says("loading shared librar", "Library not loaded"): // glibc and musl; macOS
		return "A shared library was not found. Link the worker with an rpath, or build it with CGO_ENABLED=0. A Process.Command gets no LD_LIBRARY_PATH."
	case says("failed to create new OS thread", "pthread_create failed", "out of memory", "cannot allocate memory", "failed to reserve"):
		return "The system refused it a thread or memory. Raise the limits on processes and memory that the host runs under."
	case says("sandbox worker:"):
		return "" // it got as far as our own code, which has said why
	case !failed.Self:
		return "Process.Command, or the Isolation, must start a program whose main calls sandbox.ServeWorker at once. It gets none of the host's environment."
	}
	return "The init functions of this program's other packages run first in each worker, with an empty environment. " +
		"If one of them exits or blocks, set Process.Command to a separate executable whose main calls sandbox.ServeWorker."
}
