// Package sorting replaces Array.prototype.sort and toSorted. goja sorts in place,
// which takes more comparisons and far more moves, and reads a result of -0 as less.
package sorting

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Library leaves all but ordinary arrays and ordinary functions to the engine.
var Library = realm.Library{Name: "sorting", Patch: func(r *realm.Realm) {
	prototype := r.VM.NewArray().Prototype()
	replace := func(name string, deliver func(array *goja.Object, sorted []goja.Value) goja.Value) {
		engine := prototype.Get(name)
		r.Define(prototype, name, r.Function(name, 1, func(call goja.FunctionCall) goja.Value {
			if array, ok := call.This.(*goja.Object); ok {
				if list, ok := sorted(r, array, call.Argument(0)); ok {
					return deliver(array, list)
				}
			}
			return r.Call(engine, call.This, call.Arguments...)
		}))
	}
	replace("sort", func(array *goja.Object, sorted []goja.Value) goja.Value {
		if list, ok := peek.ListOf(array); ok && len(list.Elements()) == len(sorted) {
			copy(list.Elements(), sorted)
			peek.Recount(array)
			return array
		}
		for i, v := range sorted {
			if err := array.Set(strconv.Itoa(i), v); err != nil {
				panic(err)
			}
		}
		return array
	})
	replace("toSorted", func(_ *goja.Object, sorted []goja.Value) goja.Value {
		items := make([]any, len(sorted))
		for i, v := range sorted {
			items[i] = v
		}
		return r.VM.NewArray(items...)
	})
}}

func sorted(r *realm.Realm, array *goja.Object, comparator goja.Value) ([]goja.Value, bool) {
	var compare realm.Native
	if !goja.IsUndefined(comparator) {
		if _, callable := goja.AssertFunction(comparator); !callable {
			return nil, false
		} else if compare, callable = comparator.Export().(realm.Native); !callable {
			return nil, false
		}
	}
	elements, ok := peek.Elements(array)
	if !ok {
		return nil, false
	}
	list := slices.DeleteFunc(slices.Clone(elements), goja.IsUndefined)
	if compare == nil {
		byText(r.VM, list)
	} else if !byDifferences(r, list, comparator) {
		call := goja.FunctionCall{This: goja.Undefined(), Arguments: make([]goja.Value, 2)}
		mergeSort(list, func(a, b goja.Value) bool {
			call.Arguments[0], call.Arguments[1] = a, b
			return compare(call).ToNumber().ToFloat() < 0
		})
	}
	for len(list) < len(elements) {
		list = append(list, goja.Undefined())
	}
	return list, true
}

// byText converts a primitive once. An object's toString may have effects, so it
// is called for each comparison.
func byText(vm *goja.Runtime, list []goja.Value) {
	if len(list) < 2 {
		return
	}
	type item struct{ value, key goja.Value }
	text := func(v goja.Value) goja.String {
		for {
			switch s := v.(type) {
			case goja.String:
				return s
			case *goja.Symbol:
				panic(vm.NewTypeError("Cannot convert a Symbol value to a string"))
			case *goja.Object:
				v = s.ToString()
			default:
				v = vm.ToValue(v.String())
			}
		}
	}
	items := make([]item, len(list))
	for i, v := range list {
		if _, isObject := v.(*goja.Object); isObject {
			items[i] = item{v, v}
		} else {
			items[i] = item{v, text(v)}
		}
	}
	mergeSort(items, func(a, b item) bool { return text(a.key).CompareTo(text(b.key)) < 0 })
	for i := range items {
		list[i] = items[i].value
	}
}
