package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Each entry that goja puts in a WeakMap or a WeakSet slows the work on that collection and on
// those that lie near it in memory, so filling two is quadratic. Here the entry is made first.

// weakCollection replaces the method that adds an entry, since the
// constructor does not call it as long as it is the engine's own.
func weakCollection(kind peek.Kind, adder string) peek.Amendment {
	return func(vm *goja.Runtime, constructor *goja.Object) {
		prototype := peek.OwnData(constructor, "prototype").(*goja.Object)
		reserving := func(_ *goja.Runtime, engine realm.Native) realm.Native {
			return func(call goja.FunctionCall) goja.Value {
				peek.ReserveEntry(vm, kind, call.This, call.Argument(0))
				return engine(call)
			}
		}
		original := prototype.Get(adder).(*goja.Object)
		method := vm.ToValue(reserving(vm, nativeOf(original))).(*goja.Object)
		for _, name := range []string{"length", "name"} { // neither definition can fail on a new object
			_ = method.DefineDataProperty(name, original.Get(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
		_ = prototype.DefineDataProperty(adder, method, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		if kind == peek.WeakMap {
			peek.Wrap(reserving)(vm, prototype.Get("getOrInsert").(*goja.Object))
			peek.Wrap(reserveOnceComputed)(vm, prototype.Get("getOrInsertComputed").(*goja.Object))
		}
	}
}

func reserveOnceComputed(vm *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		collection, key := call.This, call.Argument(0)
		if compute, ok := goja.AssertFunction(call.Argument(1)); ok {
			call.Arguments = []goja.Value{key, vm.ToValue(func(goja.FunctionCall) goja.Value {
				v, err := compute(goja.Undefined(), key)
				if err != nil {
					panic(err)
				}
				peek.ReserveEntry(vm, peek.WeakMap, collection, key)
				return v
			})}
		}
		return engine(call)
	}
}

func amendWeakSet(vm *goja.Runtime, constructor *goja.Object) {
	recountItems(vm, constructor)
	weakCollection(peek.WeakSet, "add")(vm, constructor)
}
