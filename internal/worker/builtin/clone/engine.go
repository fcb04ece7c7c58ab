package clone

// goja's API cannot tell what an object is without running script code, nor
// whether an array has named properties without listing every index. This file
// reads both from its unexported structures, and writes nothing.

import (
	"reflect"

	"github.com/dop251/goja"
)

// A layout holds the positions of the fields that are read, since looking one up
// by name for every object would take most of a clone's time.
type layout struct{ self, values, names []int }

func newLayout(vm *goja.Runtime) layout {
	index := func(t reflect.Type, name string) []int {
		f, ok := t.FieldByName(name)
		if !ok {
			panic("clone: the engine has no field " + name)
		}
		return f.Index
	}
	l := layout{self: index(reflect.TypeFor[goja.Object](), "self")}
	array := l.inside(vm.NewArray()).Type()
	l.values, l.names = index(array, "values"), index(array, "propNames")
	return l
}

// inside returns the structure that implements o.
func (l *layout) inside(o *goja.Object) reflect.Value {
	return reflect.Indirect(reflect.ValueOf(o).Elem().FieldByIndex(l.self).Elem())
}

// denseLength returns the length of an arrayObject, and whether it has only
// elements and no holes.
func (l *layout) denseLength(o *goja.Object, array reflect.Value) (int, bool) {
	values := array.FieldByIndex(l.values)
	n := values.Len()
	if array.FieldByIndex(l.names).Len() > 1 || o.Get("length").ToInteger() != int64(n) {
		return 0, false
	}
	for i := range n {
		// Only an element with unusual attributes is stored behind this pointer.
		if v := values.Index(i); v.IsNil() || v.Elem().Kind() == reflect.Pointer && v.Elem().Type().Elem().Name() == "valueProperty" {
			return 0, false
		}
	}
	return n, true
}

// A view is where a typed array or a DataView lies in its buffer.
type view struct {
	class          string
	buffer         *goja.Object
	offset, length int64 // in bytes, and in elements
}

// viewOf reads a view through the engine's getters, which an own property or a
// subclass cannot shadow.
func (c *cloner) viewOf(o *goja.Object, typed bool) view {
	prototype, class, length := c.Intrinsic("DataView.prototype").ToObject(c.VM), "DataView", "byteLength"
	get := func(key goja.Value) goja.Value {
		return c.Call(c.Intrinsic("Reflect.get"), goja.Undefined(), prototype, key, o)
	}
	if typed {
		prototype, length = c.Intrinsic("Uint8Array.prototype").ToObject(c.VM), "length"
		class = get(goja.SymToStringTag).String()
	}
	buffer := get(c.VM.ToValue("buffer")).ToObject(c.VM)
	c.arrayBuffer(buffer) // refuses a detached one
	return view{class, buffer, get(c.VM.ToValue("byteOffset")).ToInteger(), get(c.VM.ToValue(length)).ToInteger()}
}
