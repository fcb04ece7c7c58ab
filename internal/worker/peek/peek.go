// Package peek reads goja's unexported structures, where its API would run script
// code or take many times as long. Nothing here writes. Each field is found by name
// and checked by type, so with another layout a reader says that it cannot tell.
package peek

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

type layout struct {
	self                                   int          // the index of Object's implementation
	plain, array, special                  reflect.Type // pointers to an ordinary object, an array, and a property with attributes
	names, values, symbols, base, elements uintptr
}

var engine = sync.OnceValue(func() *layout {
	l := new(layout)
	self, ok := reflect.TypeFor[goja.Object]().FieldByName("self")
	if !ok || self.Type.Kind() != reflect.Interface {
		panic("this version of goja is not supported: Object has no field self")
	}
	l.self = self.Index[0]
	vm := goja.New()
	plain, array := l.inside(vm.CreateObject(nil)).Type(), l.inside(vm.NewArray()).Type()
	offset := func(owner reflect.Type, name string, want reflect.Type) uintptr {
		f, found := owner.Elem().FieldByName(name)
		ok = ok && found && len(f.Index) == 1 && (want == nil || f.Type == want)
		if want == nil && found {
			l.special = reflect.PointerTo(f.Type)
		}
		return f.Offset
	}
	l.names = offset(plain, "propNames", reflect.TypeFor[[]unistring.String]())
	l.values = offset(plain, "values", reflect.TypeFor[map[unistring.String]goja.Value]())
	symbols, found := plain.Elem().FieldByName("symValues")
	l.symbols, ok = symbols.Offset, ok && found && len(symbols.Index) == 1 && symbols.Type.Kind() == reflect.Pointer
	l.base = offset(array, "baseObject", plain.Elem())
	l.elements = offset(array, "values", reflect.TypeFor[[]goja.Value]())
	if offset(array, "lengthProp", nil); ok {
		l.plain, l.array = plain, array
	}
	return l
})

func (l *layout) inside(o *goja.Object) reflect.Value {
	return reflect.ValueOf(o).Elem().Field(l.self).Elem()
}

// Inside returns the structure that implements o.
func Inside(o *goja.Object) reflect.Value {
	return reflect.Indirect(engine().inside(o))
}

// Properties are the own properties of an ordinary object, which stay the engine's.
type Properties struct {
	// Names are in the order of their creation, or with the indices moved first.
	Names []unistring.String
	// Symbols reports that it has, or has had, a property whose key is a symbol.
	Symbols bool
	values  map[unistring.String]goja.Value
	special reflect.Type
}

// Plain returns the properties of o, if it is an ordinary object.
func Plain(o *goja.Object) (Properties, bool) {
	l := engine()
	inside := l.inside(o)
	if inside.Type() != l.plain {
		return Properties{}, false
	}
	base := inside.UnsafePointer()
	return Properties{
		Names:   *(*[]unistring.String)(unsafe.Add(base, l.names)),
		Symbols: *(*unsafe.Pointer)(unsafe.Add(base, l.symbols)) != nil,
		values:  *(*map[unistring.String]goja.Value)(unsafe.Add(base, l.values)),
		special: l.special,
	}, true
}

// Data returns a property that is as assignment makes it: enumerable, and no accessor.
// For any other it returns nil.
func (p Properties) Data(name unistring.String) goja.Value {
	if v := p.values[name]; reflect.TypeOf(v) != p.special {
		return v
	}
	return nil
}

// Elements returns the engine's own slice of the elements of o, if it is an array
// with no hole and no element that is an accessor or has unusual attributes.
// It holds only until script code next runs.
func Elements(o *goja.Object) ([]goja.Value, bool) {
	l := engine()
	elements, ok := l.stored(o)
	return elements, ok && !slices.ContainsFunc(elements, l.unusual) && o.Get("length").ToInteger() == int64(len(elements))
}

// Element returns one such element, or nil.
func Element(o *goja.Object, index int64) goja.Value {
	l := engine()
	if elements, _ := l.stored(o); 0 <= index && index < int64(len(elements)) && !l.unusual(elements[index]) {
		return elements[index]
	}
	return nil
}

// HasNamedProperties reports whether an array for which Elements succeeded has any but its length.
func HasNamedProperties(array *goja.Object) bool {
	l := engine()
	return len(*(*[]unistring.String)(unsafe.Add(l.inside(array).UnsafePointer(), l.base+l.names))) > 1
}

func (l *layout) stored(o *goja.Object) ([]goja.Value, bool) {
	if inside := l.inside(o); inside.Type() == l.array {
		return *(*[]goja.Value)(unsafe.Add(inside.UnsafePointer(), l.elements)), true
	}
	return nil, false
}

func (l *layout) unusual(v goja.Value) bool { return v == nil || reflect.TypeOf(v) == l.special }
