package peek

import (
	"math"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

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
	return len(*(*[]unistring.String)(unsafe.Add(inside(array).UnsafePointer(), l.base+l.names))) > 1
}

func (l *layout) stored(o *goja.Object) ([]goja.Value, bool) {
	if self := inside(o); self.Type() == l.array {
		return *(*[]goja.Value)(unsafe.Add(self.UnsafePointer(), l.elements)), true
	}
	return nil, false
}

func (l *layout) unusual(v goja.Value) bool { return v == nil || reflect.TypeOf(v) == l.special }

// NamedKeys lists the own string keys of o, enumerable or not, other than its indices.
// The elements of an array, a typed array or a String object are not visited.
func NamedKeys(o *goja.Object) (keys []string) {
	switch typeName(o) {
	case "arrayObject", "sparseArrayObject", "typedArrayObject", "stringObject":
		for _, name := range read[[]unistring.String](field(inside(o), "baseObject"), "propNames") {
			keys = append(keys, name.String())
		}
	default:
		OrderKeys(o)
		keys = o.GetOwnPropertyNames()
	}
	return slices.DeleteFunc(keys, func(key string) bool {
		_, ok := ArrayIndex(key)
		return ok
	})
}

// NextIndex gives the first index from i on at which an array has an element, or
// math.MaxInt64 if there is none.
func NextIndex(array *goja.Object, i int64) int64 {
	switch typeName(array) {
	case "arrayObject":
		for elements, _ := engine().stored(array); i < int64(len(elements)); i++ {
			if elements[i] != nil {
				return i
			}
		}
	case "sparseArrayObject":
		items := field(inside(array), "items")
		index := func(n int) int64 { return int64(read[uint32](items.Index(n), "idx")) }
		if n := sort.Search(items.Len(), func(n int) bool { return index(n) >= i }); n < items.Len() {
			return index(n)
		}
	default: // such as Array.prototype
		for _, key := range array.GetOwnPropertyNames() {
			if index, ok := ArrayIndex(key); ok && index >= i {
				return index
			}
		}
	}
	return math.MaxInt64
}

// ArrayIndex gives the index that a property key stands for, if it is one.
func ArrayIndex(key string) (int64, bool) {
	if key == "" || key[0] < '0' || key[0] > '9' || key[0] == '0' && len(key) > 1 {
		return 0, false
	}
	i, err := strconv.ParseUint(key, 10, 32)
	return int64(i), err == nil && i < math.MaxUint32
}
