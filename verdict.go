package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

// judge decides how a run ended, and takes its value if it succeeded. What the
// host saw comes first; the worker's word is taken only for a syntax error, an
// exception, memory and a size.
func (r *run) judge(ctx context.Context, w *pool.Worker, end ending) *Error {
	switch {
	case end.breach == watch.Memory:
		return r.memoryError()
	case end.breach == watch.Timeout || end.breach == watch.CPUTime:
		return r.timeoutError(end)
	case errors.Is(end.stopped, errPressure):
		return &Error{Kind: ErrMemory, Message: "the machine is short of memory, and this was the largest run", Hint: "Try again later."}
	case end.stopped != nil && ctx.Err() != nil:
		return canceledError(ctx)
	case r.refusal != nil:
		return r.refusal
	case errors.Is(end.err, wire.ErrProtocol):
		return protocolError(end.err)
	case end.err != nil || end.breach == watch.Unmetered:
		return r.crashError(w, end)
	}
	switch end.Outcome {
	case wire.Succeeded:
		return r.takeValue(end.Value)
	case wire.SyntaxError:
		return r.scriptError(ErrSyntax, end.Failure)
	case wire.Exception:
		err := r.scriptError(ErrException, end.Failure)
		if end.Denied {
			err.Kind, err.Limit = ErrDenied, end.Limit
		}
		return err
	case wire.TooDeep:
		return r.scriptError(ErrLimit, end.Failure)
	case wire.ValueTooLarge:
		return r.valueError()
	case wire.OutOfMemory:
		return r.memoryError()
	case wire.Crashed:
		return &Error{Kind: ErrInternal, Message: "the engine crashed: " + workerText(end.Failure.Message)}
	}
	return protocolError(fmt.Errorf("%w: outcome %d", wire.ErrProtocol, end.Outcome))
}

func (r *run) takeValue(value []byte) *Error {
	switch {
	case len(value) == 0:
	case int64(len(value)) > r.limits.DataSize:
		return r.valueError()
	case !jsontext.Valid(value):
		return protocolError(fmt.Errorf("%w: the value is not JSON", wire.ErrProtocol))
	default:
		r.result.Value = value
	}
	return nil
}

func (r *run) scriptError(kind Kind, f wire.Failure) *Error {
	err := &Error{Kind: kind, Name: workerText(f.Name), Message: workerText(f.Message), Hint: workerText(f.Hint), Stack: workerText(f.Stack)}
	err.Line, err.Column = positionIn(r.code, f.Line, f.Column)
	return err
}

func (r *run) timeoutError(end ending) *Error {
	err := &Error{Kind: ErrTimeout}
	if end.Done != nil && end.Outcome == wire.Interrupted {
		err = r.scriptError(ErrTimeout, wire.Failure{Stack: end.Failure.Stack, Line: end.Failure.Line, Column: end.Failure.Column})
	}
	err.Limit = string(end.breach)
	err.Message = fmt.Sprintf("the script ran for more than %v", r.limits.Timeout)
	if end.breach == watch.CPUTime {
		err.Message = fmt.Sprintf("the script used more than %v of CPU time", r.limits.cpuTime())
	}
	err.Hint = "Look for a loop that never ends or an interval that is never cleared, or raise Limits." + err.Limit + "."
	return err
}

func (r *run) memoryError() *Error {
	return &Error{
		Kind: ErrMemory, Limit: "Memory",
		Message: "the script needed more than " + formatBytes(r.limits.Memory) + " of memory",
		Hint:    "Work on the data in smaller pieces, or raise Limits.Memory.",
	}
}

func (r *run) valueError() *Error {
	return &Error{
		Kind: ErrLimit, Limit: "DataSize",
		Message: "the script's value is over the limit of " + formatBytes(r.limits.DataSize),
		Hint:    "Return less, or raise Limits.DataSize.",
	}
}

func protocolError(cause error) *Error {
	return &Error{Kind: ErrInternal, Message: cause.Error(), cause: cause}
}

// crashError explains a worker that died. Go's report of the crash holds host
// paths, so it is only searched, and never passed on.
func (r *run) crashError(w *pool.Worker, end ending) *Error {
	report, exit := w.End()
	says := func(signs ...string) bool {
		for _, sign := range signs {
			if strings.Contains(report, sign) {
				return true
			}
		}
		return false
	}
	switch {
	case says("goroutine stack exceeds"):
		return &Error{
			Kind: ErrLimit, Name: "RangeError", Message: "Maximum call stack size exceeded",
			Hint: "Look for source code or data that is very deeply nested, or that contains itself.",
		}
	// At its rlimit, Go sometimes dies in the collector without a word of memory.
	case says("out of memory", "cannot allocate memory", "pthread_create failed", "failed to allocate"),
		says("SIGSEGV") && (says("runtime.gc", "runtime.mallocgc") || end.usage.PeakMemory > r.limits.Memory/2):
		return r.memoryError()
	case exit == nil:
		exit = cmp.Or[error](end.err, end.breach)
	}
	return &Error{Kind: ErrInternal, Message: "the worker ended unexpectedly: " + exit.Error(), cause: exit}
}

// workerText bounds text from a worker, and makes it valid UTF-8.
func workerText(s string) string { return clip(s, wire.MaxErrorText) }

func clip(s string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(s[:min(len(s), limit)], "?"))
}

// positionIn returns a worker's line and column if source could have them.
func positionIn(source string, line, column int) (int, int) {
	if line < 1 || column < 1 || line > len(source)+1 || column > len(source)+1 {
		return 0, 0
	}
	return line, column
}
