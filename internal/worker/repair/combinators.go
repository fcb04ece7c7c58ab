package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Promise.all and its kin call then on each promise, which makes another that nobody can see.
// In goja that takes 1.7 KB, two fifths of what a waiting async function does in all. For
// a long array, the engine's function is called on a stand-in for Promise that makes none.

const manyPromises = 256

func amendCombinators(vm *goja.Runtime, promise *goja.Object) {
	amend := peek.Wrap(func(vm *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			if list, ok := peek.ListOf(call.Argument(0)); ok && len(list.Elements()) >= manyPromises && call.This == goja.Value(promise) {
				if resolve, ok := goja.AssertFunction(peek.OwnData(promise, "resolve")); ok {
					call.This = leanPromise(vm, promise, resolve)
				}
			}
			return engine(call)
		}
	})
	for _, name := range []unistring.String{"all", "allSettled", "any", "race"} {
		if function, ok := peek.OwnData(promise, name).(*goja.Object); ok {
			amend(vm, function)
		}
	}
}

// leanPromise returns a constructor with a method resolve, which is all that a combinator asks
// of Promise. No script can reach it, or the thenable that stands for each element in turn.
func leanPromise(vm *goja.Runtime, promise *goja.Object, resolve goja.Callable) *goja.Object {
	must := func(v goja.Value, err error) goja.Value {
		if err != nil {
			panic(err)
		}
		return v
	}
	give := func(o *goja.Object, name string, method realm.Native) {
		_ = o.DefineDataProperty(name, vm.ToValue(method), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE) // o is new
	}
	standIn := vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		return must(vm.New(promise, call.Arguments...)).(*goja.Object)
	}).(*goja.Object)

	var element goja.Value
	thenable := vm.CreateObject(nil)
	give(thenable, "then", func(call goja.FunctionCall) goja.Value {
		peek.Subscribe(element, call.Argument(0), call.Argument(1))
		return goja.Undefined()
	})
	give(standIn, "resolve", func(call goja.FunctionCall) goja.Value {
		if element = must(resolve(promise, call.Arguments...)); peek.PlainPending(promise, element) {
			return thenable
		}
		return element
	})
	return standIn
}
