package peek

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// offsets serve the code that writes, which runs in scripts' inner loops.
type offsets struct {
	native, template reflect.Type // a pointer to a function written in Go; a template
	holders          []holder

	extensible, sorted, indices uintptr // in every object
	length, count, specials     uintptr // in an array
	lengthWritable              uintptr
	call, construct             uintptr // in a native function
	value, accessor, getter     uintptr // in a property with attributes
}

// A holder is a kind of object that keeps all its properties, indices included, by name.
type holder struct {
	pointer        reflect.Type
	base, template uintptr
	templated      bool
}

var places = sync.OnceValue(func() *offsets {
	l, vm := engine(), goja.New()
	function := vm.ToValue(func(goja.FunctionCall) goja.Value { return nil }).(*goja.Object)
	native := inside(function).Type()
	p := &offsets{
		native: native, template: field(inside(vm.GlobalObject()), "tmpl").Type().Elem(),
		holders:    []holder{{pointer: l.plain}, {pointer: native, base: offset(native, "baseObject")}},
		extensible: offset(l.plain, "extensible"), sorted: offset(l.plain, "lastSortedPropLen"), indices: offset(l.plain, "idxPropCount"),
		length: offset(l.array, "length"), count: offset(l.array, "objCount"), specials: offset(l.array, "propValueCount"),
		lengthWritable: offset(l.array, "lengthProp") + offset(l.special, "writable"),
		call:           offset(native, "f"), construct: offset(native, "construct"),
		value: offset(l.special, "value"), accessor: offset(l.special, "accessor"), getter: offset(l.special, "getterFunc"),
	}
	for _, o := range []*goja.Object{vm.NewArray().Prototype(), vm.GlobalObject(), function.Prototype()} {
		t := inside(o).Type()
		p.holders = append(p.holders, holder{t, offset(t, "baseObject"), offset(t, "tmpl"), true})
	}
	return p
})

// offset finds a field, which may be promoted, in the structure that t points to.
func offset(t reflect.Type, name string) (total uintptr) {
	t = t.Elem()
	found, _ := t.FieldByName(name)
	for _, i := range found.Index {
		f := t.Field(i)
		total, t = total+f.Offset, f.Type
	}
	return total
}

func at[T any](structure unsafe.Pointer, offset uintptr) *T {
	return (*T)(unsafe.Add(structure, offset))
}

// holderOf gives the kind of o and its structure. The kind is nil if o is no holder.
func holderOf(o *goja.Object) (*holder, unsafe.Pointer) {
	self, holders := inside(o), places().holders
	for i := range holders {
		if holders[i].pointer == self.Type() {
			return &holders[i], self.UnsafePointer()
		}
	}
	return nil, nil
}

func (h *holder) values(structure unsafe.Pointer) map[unistring.String]goja.Value {
	return *at[map[unistring.String]goja.Value](structure, h.base+engine().values)
}

// data gives the value of a stored property, or nil if it is an accessor.
func data(property goja.Value) goja.Value {
	if reflect.TypeOf(property) != engine().special {
		return property
	}
	p, special := places(), reflect.ValueOf(property).UnsafePointer()
	if *at[bool](special, p.accessor) {
		return nil
	}
	return *at[goja.Value](special, p.value)
}

// OwnData gives a data property of an ordinary object or a native function, or nil. It runs no script code.
func OwnData(o *goja.Object, name unistring.String) goja.Value {
	if h, structure := holderOf(o); h != nil {
		return data(h.values(structure)[name])
	}
	return nil
}
