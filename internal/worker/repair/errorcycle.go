package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// maxErrorNesting bounds errors whose name or message is an error. The engine
// does not count calls between natives, so e.name = e would exhaust Go's stack.
const maxErrorNesting = 64

func patchErrorToString(r *realm.Realm) {
	prototype := r.Standard("Error").Get("prototype").(*goja.Object)
	toString, depth := prototype.Get("toString"), 0
	r.Define(prototype, "toString", r.Function("toString", 0, func(call goja.FunctionCall) goja.Value {
		if depth >= maxErrorNesting {
			panic(r.NewError("RangeError", "", "Maximum call stack size exceeded"))
		}
		depth++
		defer func() { depth-- }()
		if depth == 1 {
			_ = r.VM.Try(func() { NormalizeError(r, call.This) }) // a stack that throws is no concern of toString
		}
		return r.WithCode(call.This, r.Call(toString, call.This))
	}))
}
