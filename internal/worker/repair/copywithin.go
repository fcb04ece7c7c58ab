package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// copyWithin shortens the source to what fits, since goja's stops at the end of the buffer and not of the view.
func copyWithin(vm *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		view, _ := call.This.(*goja.Object)
		if peek.KindOf(call.This) != peek.TypedArray || peek.Detached(view) {
			return engine(call)
		}
		length := peek.ViewLength(view)
		to := position(call.Argument(0), length, 0)
		from := position(call.Argument(1), length, 0)
		end := min(position(call.Argument(2), length, length), from+length-to)
		if end <= from {
			return view
		}
		return engine(goja.FunctionCall{This: view, Arguments: []goja.Value{vm.ToValue(to), vm.ToValue(from), vm.ToValue(end)}})
	}
}
