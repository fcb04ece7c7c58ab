package repair

import (
	"math"
	"runtime"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A script cannot catch goja's stack overflow, and unwinding it through built-ins takes
// time in the square of the depth. goja captures the stack just before it gives up, so
// that is the moment to throw an ordinary error instead. Calls cost no more for it.

// maxOverflows is how often the stack may overflow without unwinding by half in between.
// A recursion that tries again in each catch block would otherwise never end.
const maxOverflows = 32

type lastOverflow struct {
	err     goja.Value
	halfway peek.Handler
	count   int // of the overflows inside halfway
}

func throwIfOverflowing(r *realm.Realm) {
	if overflowing() {
		overflow(r)
	}
}

// delegateHook is given the operand of each yield*. Generators that delegate to each other
// take no frames of the engine's stack, but each takes a handler.
func delegateHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		if peek.Handlers(r.VM) > realm.MaxCallDepth {
			overflow(r)
		}
		return call.Argument(0)
	}
}

func overflow(r *realm.Realm) {
	r.VM.SetMaxCallStackSize(math.MaxInt32)
	defer r.VM.SetMaxCallStackSize(realm.MaxCallDepth)
	last := realm.State[lastOverflow](r)
	if !last.halfway.Waiting(r.VM) {
		last.halfway, last.count = peek.MarkHandler(r.VM, realm.MaxCallDepth/2), 0
	}
	last.err = r.NewError("RangeError", "", "Maximum call stack size exceeded")
	if last.count++; last.count > maxOverflows {
		r.End(peek.StackOverflow(r.Site()))
		peek.SkipHandlers(r.VM) // an ordinary error is still the quick way out
	}
	panic(last.err)
}

// overflowing reports whether it is the engine's check of the depth that captures the stack.
func overflowing() bool {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasSuffix(frame.Function, "(*vm).captureStack") {
			frame, _ = frames.Next()
			return strings.HasSuffix(frame.Function, "(*vm).pushCtx")
		}
	}
	return false
}

// IsOverflow reports whether v is the error of the latest stack overflow.
func IsOverflow(r *realm.Realm, v goja.Value) bool { return realm.State[lastOverflow](r).err == v }
