package repair

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// For an element that is not there, goja's find and from give their callback Go's nil. A function
// of the script takes that for undefined, but a built-in crashes, as in Array.from({length: 3}, Number).
// callbackAt mends a function that has its callback at the given place among its arguments.
func callbackAt(place int) peek.Amendment {
	return peek.Wrap(func(vm *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			if peek.Compiled(call.Argument(place)) {
				return engine(call)
			}
			if callback, ok := goja.AssertFunction(call.Argument(place)); ok {
				call.Arguments = slices.Clone(call.Arguments)
				call.Arguments[place] = vm.ToValue(func(item goja.FunctionCall) goja.Value {
					item.Arguments[0] = cmp.Or(item.Arguments[0], goja.Undefined())
					result, err := callback(item.This, item.Arguments...)
					if err != nil {
						panic(err)
					}
					return result
				})
			}
			return engine(call)
		}
	})
}
