package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's Promise.resolve makes a pair of resolving functions that nobody can see, and
// they are most of its cost. An async iterator pays that for each item.

func amendResolve(vm *goja.Runtime, promise *goja.Object) {
	prototype := peek.OwnData(promise, "prototype").(*goja.Object)
	peek.Wrap(func(vm *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			if v := call.Argument(0); call.This == goja.Value(promise) && peek.LacksThen(v) {
				return peek.Fulfilled(vm, prototype, v)
			}
			return engine(call)
		}
	})(vm, peek.OwnData(promise, "resolve").(*goja.Object))
}
