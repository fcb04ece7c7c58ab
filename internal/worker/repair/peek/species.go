package peek

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
)

type speciesLayout struct {
	first, key, value, next uintptr // in the list of an object's symbols
	getter                  uintptr // the code of the engine's own
}

var species = sync.OnceValue(func() *speciesLayout {
	array := goja.New().Get("Array").(*goja.Object)
	list := field(inside(array), "symValues")
	entry := field(list, "iterFirst").Type()
	l := &speciesLayout{first: offset(list.Type(), "iterFirst"), key: offset(entry, "key"), value: offset(entry, "value"), next: offset(entry, "iterNext")}
	l.getter = l.getterOf(array)
	return l
})

// ownSpecies reports whether a native constructor still has the engine's Symbol.species, which gives itself.
func ownSpecies(constructor goja.Value) bool {
	l := species()
	return l.getterOf(constructor) == l.getter
}

func (l *speciesLayout) getterOf(constructor goja.Value) uintptr {
	symbols := nativeField[unsafe.Pointer](constructor, places().holders[1].base+engine().symbols)
	if symbols == nil {
		return 0
	}
	if property := l.find(*symbols, goja.SymSpecies); property != nil && data(property) == nil {
		return code(*at[*goja.Object](reflect.ValueOf(property).UnsafePointer(), places().getter))
	}
	return 0
}

// find gives the property under key in an object's list of symbols, which may be nil.
func (l *speciesLayout) find(symbols unsafe.Pointer, key *goja.Symbol) goja.Value {
	if symbols == nil {
		return nil
	}
	for entry := *at[unsafe.Pointer](symbols, l.first); entry != nil; entry = *at[unsafe.Pointer](entry, l.next) {
		if *at[goja.Value](entry, l.key) == goja.Value(key) {
			return *at[goja.Value](entry, l.value)
		}
	}
	return nil
}

// MayHaveSymbol reports whether v has or inherits a property under key, or is an object of which
// that cannot be told without running script code. key must be one that no built-in starts with.
func MayHaveSymbol(v goja.Value, key *goja.Symbol) bool {
	l := species()
	for o, _ := v.(*goja.Object); o != nil; o = o.Prototype() {
		var symbols unsafe.Pointer
		if array := arrayOf(o); array != nil {
			symbols = *at[unsafe.Pointer](array, engine().base+engine().symbols)
		} else if h, structure := holderOf(o); h != nil {
			symbols = *at[unsafe.Pointer](structure, h.base+engine().symbols)
		} else {
			return true
		}
		if l.find(symbols, key) != nil {
			return true
		}
	}
	return false
}
