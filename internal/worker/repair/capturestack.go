package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja has no Error.captureStackTrace and no Error.stackTraceLimit.
func addCaptureStack(r *realm.Realm) {
	class := r.Standard("Error")
	r.Define(class, "captureStackTrace", r.Function("captureStackTrace", 2, func(call goja.FunctionCall) goja.Value {
		target, ok := call.Argument(0).(*goja.Object)
		if !ok {
			panic(r.NewError("TypeError", "", "Invalid argument "+call.Argument(0).String()))
		}
		r.CaptureStack(target, call.Argument(1))
		return goja.Undefined()
	}))
	r.Put(class, "stackTraceLimit", r.VM.ToValue(10))
}
