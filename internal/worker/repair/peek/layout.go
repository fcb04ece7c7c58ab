package peek

import (
	"reflect"
	"sync"

	"github.com/dop251/goja"
)

// A layout serves the readers that are called too often to find a field by its name.
type layout struct {
	plain, array, special                  reflect.Type // pointers to an ordinary object, an array, and a property with attributes
	names, values, symbols, base, elements uintptr
}

var engine = sync.OnceValue(func() *layout {
	vm := goja.New()
	plain, array := inside(vm.CreateObject(nil)).Type(), inside(vm.NewArray()).Type()
	find := func(owner reflect.Type, name string) reflect.StructField {
		f, _ := owner.Elem().FieldByName(name)
		return f
	}
	return &layout{
		plain: plain, array: array, special: reflect.PointerTo(find(array, "lengthProp").Type),
		names: find(plain, "propNames").Offset, values: find(plain, "values").Offset, symbols: find(plain, "symValues").Offset,
		base: find(array, "baseObject").Offset, elements: find(array, "values").Offset,
	}
})
