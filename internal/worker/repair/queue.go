package repair

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja moves every element of an array to add or remove the first, so a queue is quadratic.
// These leave all but a peek.List to the engine.

func shift(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		list, ok := peek.ListOf(call.This)
		if !ok || len(list.Elements()) == 0 {
			peek.Undercount(call.This)
			return engine(call)
		}
		first := list.Elements()[0]
		if list.Replace(0, 1, nil); first == nil {
			return goja.Undefined()
		}
		return first
	}
}

func unshift(vm *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		list, ok := peek.ListOf(call.This)
		if !ok {
			peek.Undercount(call.This)
			return engine(call)
		}
		list.Replace(0, 0, call.Arguments)
		return vm.ToValue(len(list.Elements()))
	}
}

func splice(vm *goja.Runtime, engine realm.Native) realm.Native {
	inert := func(v goja.Value) bool { return goja.IsNumber(v) || goja.IsUndefined(v) }
	return func(call goja.FunctionCall) goja.Value {
		list, ok := peek.ListOf(call.This)
		if !ok || len(call.Arguments) == 0 || !inert(call.Argument(0)) || !inert(call.Argument(1)) {
			peek.Recount(call.This)
			peek.Undercount(call.This)
			return engine(call)
		}
		elements := list.Elements()
		start := position(call.Arguments[0], len(elements), 0)
		count, items := len(elements)-start, []goja.Value(nil)
		if len(call.Arguments) > 1 {
			count, items = within(call.Arguments[1].ToInteger(), count), call.Arguments[2:]
		}
		taken := elements[start : start+count]
		if !list.PlainSpecies() {
			if slices.Contains(taken, nil) {
				peek.Recount(call.This)
			}
			return engine(call)
		}
		removed := vm.NewArray()
		peek.Fill(removed, slices.Clone(taken))
		list.Replace(start, count, items)
		return removed
	}
}
