package repair

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja has two forms for a whole number, and expects one. But ++, -- and a minus sign can
// give the other, which the functions that compare by identity take for a different value.
// Mending the operators would slow every loop, so those functions mend their arguments.

var (
	mapLibrary = realm.Amended("Map", func(r *realm.Realm, class *goja.Object) *goja.Object {
		mendArguments(r, class.Get("prototype"), usualForm, "get", "set", "has", "delete", "getOrInsert", "getOrInsertComputed")
		groupBy := nativeOf(class.Get("groupBy"))
		r.Define(class, "groupBy", r.Function("groupBy", 2, func(call goja.FunctionCall) goja.Value {
			key := call.Argument(1)
			if _, ok := goja.AssertFunction(key); ok {
				call.Arguments = []goja.Value{call.Argument(0), r.Function("", 0, func(item goja.FunctionCall) goja.Value {
					return usualForm(r, r.Call(key, item.This, item.Arguments...))
				})}
			}
			return groupBy(call)
		}))
		return class
	})
	setLibrary = realm.Amended("Set", func(r *realm.Realm, class *goja.Object) *goja.Object {
		mendArguments(r, class.Get("prototype"), usualForm, "add", "has", "delete")
		return class
	})
)

// mendedComparisons are Object.is and Array.prototype.includes, which are mended for a file that names them.
type mendedComparisons struct{ is, includes bool }

func (c *mendedComparisons) note(member string) {
	c.is, c.includes = c.is || member == "is", c.includes || member == "includes"
}

func (c mendedComparisons) mend(r *realm.Realm) {
	done := realm.State[mendedComparisons](r)
	if c.is && !done.is {
		mendArguments(r, r.Intrinsic("Object"), usualForm, "is")
	}
	if c.includes && !done.includes {
		mendArguments(r, r.VM.NewArray().Prototype(), floatingForm, "includes")
	}
	done.is, done.includes = done.is || c.is, done.includes || c.includes
}

func mendArguments(r *realm.Realm, owner goja.Value, form func(*realm.Realm, goja.Value) goja.Value, methods ...string) {
	o := owner.ToObject(r.VM)
	for _, name := range methods {
		original := nativeOf(o.Get(name))
		if original == nil {
			continue // an earlier file has replaced it
		}
		length := o.Get(name).ToObject(r.VM).Get("length").ToInteger()
		mended := r.Function(name, int(length), func(call goja.FunctionCall) goja.Value {
			for i, v := range call.Arguments {
				call.Arguments[i] = form(r, v)
			}
			return original(call)
		})
		_ = o.DefineDataProperty(name, mended, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // fails only if the script froze o
	}
}

func nativeOf(fn goja.Value) realm.Native {
	if _, ok := goja.AssertFunction(fn); !ok {
		return nil
	}
	native, _ := fn.Export().(realm.Native)
	return native
}

var floatForm = reflect.TypeOf(goja.NaN())

func usualForm(r *realm.Realm, v goja.Value) goja.Value {
	if reflect.TypeOf(v) == floatForm {
		return r.VM.ToValue(v.ToFloat())
	}
	return v
}

// floatingForm gives the other form, which finds both when it is what is searched for.
func floatingForm(_ *realm.Realm, v goja.Value) goja.Value {
	if goja.IsNumber(v) {
		return reflect.ValueOf(v.ToFloat()).Convert(floatForm).Interface().(goja.Value)
	}
	return v
}
