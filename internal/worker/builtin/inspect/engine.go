package inspect

// This file holds what the package knows of goja's unexported structures. goja's API cannot tell what an
// object is without running script code, list an array's named keys without listing every index, or look at an
// iterator without advancing it. Nothing here writes. Each reader reports when the layout is not what it expects,
// and its caller then takes a slower or plainer route.

import (
	"reflect"
	"sort"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/peek"
)

// kind is what an object is inside, whatever its prototype claims.
type kind uint8

const (
	kindPlain kind = iota
	kindArguments
	kindArray
	kindArrayBuffer
	kindBoxed
	kindDataView
	kindDate
	kindError
	kindFunction
	kindMap
	kindMapIterator
	kindPromise
	kindProxy
	kindRegExp
	kindSet
	kindSetIterator
	kindTypedArray
	kindWeakMap
	kindWeakSet
)

func kindOf(o *goja.Object) kind {
	switch engineType(o) {
	case "proxyObject":
		return kindProxy
	case "mapObject":
		return kindMap
	case "setObject":
		return kindSet
	case "mapIterObject":
		return kindMapIterator
	case "setIterObject":
		return kindSetIterator
	case "weakMapObject":
		return kindWeakMap
	case "weakSetObject":
		return kindWeakSet
	case "typedArrayObject":
		return kindTypedArray
	case "arrayBufferObject":
		return kindArrayBuffer
	case "dataViewObject":
		return kindDataView
	case "Promise":
		return kindPromise
	case "primitiveValueObject", "stringObject":
		return kindBoxed
	case "dateObject":
		return kindDate
	case "regexpObject":
		return kindRegExp
	case "errorObject":
		return kindError
	}
	switch o.ClassName() {
	case "Array":
		return kindArray
	case "Arguments":
		return kindArguments
	}
	if isFunction(o) {
		return kindFunction
	}
	return kindPlain
}

// field follows pointers and interfaces from v, then each named field. It is invalid if any step fails.
func field(v reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		if v = follow(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}

func follow(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

func typeName(v reflect.Value) string {
	if !v.IsValid() {
		return ""
	}
	return v.Type().Name()
}

func engineType(o *goja.Object) string { return typeName(peek.Inside(o)) }

// valueIn reads an unexported field of type goja.Value. It is nil if the field is nil or of another type.
func valueIn(f reflect.Value) goja.Value {
	if !f.CanAddr() || f.Type() != reflect.TypeFor[goja.Value]() {
		return nil
	}
	return *(*goja.Value)(f.Addr().UnsafePointer())
}

// unwrapProxy gives the object behind any number of proxies, and that number. It is nil behind a revoked one.
func unwrapProxy(o *goja.Object) (target *goja.Object, layers int) {
	for ; o != nil && o.ExportType() == reflect.TypeFor[goja.Proxy](); layers++ {
		proxy, _ := o.Export().(goja.Proxy)
		o = proxy.Target()
	}
	return o, layers
}

// functionType is Function, AsyncFunction, GeneratorFunction or class.
func functionType(o *goja.Object) string {
	switch name := engineType(o); {
	case name == "classFuncObject":
		return "class"
	case strings.HasPrefix(name, "async"):
		return "AsyncFunction"
	case strings.HasPrefix(name, "generator"):
		return "GeneratorFunction"
	}
	return "Function"
}

// namedKeys lists the own string keys of an indexed object, enumerable or not, other than its elements.
func namedKeys(o *goja.Object) ([]string, bool) {
	names := field(peek.Inside(o), "baseObject", "propNames")
	if names.Kind() != reflect.Slice || names.Type().Elem().Kind() != reflect.String {
		return nil, false
	}
	keys := make([]string, names.Len())
	for i := range keys {
		keys[i] = unistring.String(names.Index(i).String()).String()
	}
	return keys, true
}

// nextIndex gives the first index from i on at which an array has an element, or length if there is none.
func nextIndex(o *goja.Object, i, length int64) (int64, bool) {
	array := peek.Inside(o)
	switch typeName(array) {
	case "arrayObject":
		values := field(array, "values")
		if values.Kind() != reflect.Slice || values.Type().Elem().Kind() != reflect.Interface {
			return 0, false
		}
		for ; i < int64(values.Len()); i++ {
			if !values.Index(int(i)).IsNil() {
				return min(i, length), true
			}
		}
		return length, true
	case "sparseArrayObject":
		items := field(array, "items")
		if items.Kind() != reflect.Slice || items.Len() > 0 && !field(items.Index(0), "idx").CanUint() {
			return 0, false
		}
		index := func(n int) int64 { return int64(field(items.Index(n), "idx").Uint()) }
		if n := sort.Search(items.Len(), func(n int) bool { return index(n) >= i }); n < items.Len() {
			return min(index(n), length), true
		}
		return length, true
	}
	return 0, false
}

// unbox gives the primitive inside a Number, Boolean, BigInt or Symbol object, and nil for a String object.
func unbox(o *goja.Object) goja.Value { return valueIn(field(peek.Inside(o), "pValue")) }

// Entries is the content of a Map or a Set, or what an iterator over one has yet to give.
type Entries struct {
	Keys   []goja.Value // nil unless Pairs
	Values []goja.Value
	Pairs  bool // a Map, or an iterator made by entries()
	Total  int  // how many there are, listed or not
}

// remaining lists up to limit of the entries that a Map or Set iterator has left, without advancing it.
func remaining(o *goja.Object, limit int) (Entries, bool) {
	const yieldsKeys, yieldsPairs = 0, 2
	yields, cursor := field(peek.Inside(o), "kind"), field(peek.Inside(o), "iter")
	if !yields.CanInt() || !cursor.IsValid() {
		return Entries{}, false
	}
	list := Entries{Pairs: yields.Int() == yieldsPairs}

	// The cursor is at the entry last given. If that was deleted since, an earlier one leads on.
	entry := follow(field(cursor, "cur"))
	for entry.IsValid() && valueIn(field(entry, "key")) == nil {
		entry = follow(field(entry, "iterPrev"))
	}
	size := reflect.Value{}
	if entry.IsValid() {
		entry = follow(field(entry, "iterNext"))
	} else {
		entry, size = follow(field(cursor, "m", "iterFirst")), field(cursor, "m", "size")
	}
	for ; entry.IsValid(); entry = follow(field(entry, "iterNext")) {
		if list.Total >= limit && size.CanInt() {
			list.Total = int(size.Int())
			break
		}
		if list.Total++; list.Total > limit {
			continue
		}
		key, value := valueIn(field(entry, "key")), valueIn(field(entry, "value"))
		if key == nil {
			return Entries{}, false
		}
		if value == nil || yields.Int() == yieldsKeys { // a Set has only keys
			value = key
		}
		if list.Pairs {
			list.Keys = append(list.Keys, key)
		}
		list.Values = append(list.Values, value)
	}
	return list, true
}
