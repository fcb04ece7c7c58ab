package jsonvalue

import (
	"encoding/base64"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ftoa"

	"github.com/sandbox/sandbox/internal/wire"
)

// The reasons for which Encode refuses a value that does have a JSON form.
var (
	ErrTooLarge = errors.New("the value is too large")
	ErrTooDeep  = errors.New("the value is nested more than 1000 deep")
)

// Encode returns v as JSON for the host, or nil if v is undefined, a function or
// a symbol. It differs from JSON.stringify in that a Map becomes an object, a
// Set an array, a BigInt an integer, bytes base64, and an Error its name and
// message. It stops as soon as the text passes limit bytes. Like any call into
// a script, it panics with what a getter or toJSON throws, and on a cycle.
func Encode(vm *goja.Runtime, v goja.Value, limit int64) ([]byte, error) {
	e := encoder{vm: vm, limit: limit}
	if v = e.resolve(v, ""); v == nil {
		return nil, nil
	}
	if e.value(v); !e.ok() {
		return nil, e.err
	}
	return e.out, nil
}

type encoder struct {
	vm    *goja.Runtime
	out   []byte
	limit int64
	open  []*goja.Object
	err   error
}

var (
	bytesType       = reflect.TypeFor[[]byte]()
	arrayBufferType = reflect.TypeFor[goja.ArrayBuffer]()
	mapType         = reflect.TypeFor[[][2]any]()
	listType        = reflect.TypeFor[[]any]() // arrays and sets
	proxyType       = reflect.TypeFor[goja.Proxy]()
)

func (e *encoder) ok() bool {
	if e.err == nil && int64(len(e.out)) > e.limit {
		e.err = ErrTooLarge
	}
	return e.err == nil
}

// resolve applies toJSON, and returns nil for a value with no JSON form.
func (e *encoder) resolve(v goja.Value, key string) goja.Value {
	// A Buffer's own toJSON would make a list of numbers of it.
	if o, ok := v.(*goja.Object); ok && o.ExportType() != bytesType {
		if toJSON, ok := goja.AssertFunction(o.Get("toJSON")); ok {
			var err error
			if v, err = toJSON(o, e.vm.ToValue(key)); err != nil {
				panic(err)
			}
		}
	}
	switch v.(type) {
	case nil, *goja.Symbol:
		return nil
	case *goja.Object:
		if _, callable := goja.AssertFunction(v); callable {
			return nil
		}
	}
	if goja.IsUndefined(v) {
		return nil
	}
	return v
}

func (e *encoder) value(v goja.Value) {
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case goja.String:
		if int64(v.Length()) > e.limit {
			e.err = ErrTooLarge
			return
		}
		e.out = appendString(e.out, v)
	case *goja.Object:
		e.enter(v)
	default:
		if goja.IsNumber(v) {
			e.out = appendNumber(e.out, v.ToFloat())
		} else {
			e.out = append(e.out, v.String()...) // null, a boolean or a BigInt
		}
	}
}

func (e *encoder) enter(o *goja.Object) {
	if slices.Contains(e.open, o) {
		panic(e.vm.NewTypeError("Converting circular structure to JSON"))
	}
	if len(e.open) == wire.MaxJSONDepth {
		e.err = ErrTooDeep
		return
	}
	e.open = append(e.open, o)
	e.object(o)
	e.open = e.open[:len(e.open)-1]
}

func (e *encoder) object(o *goja.Object) {
	switch class, kind := o.ClassName(), o.ExportType(); {
	case class == "Array" || kind == proxyType && proxiesArray(o):
		e.array(o)
	case kind == listType:
		e.set(o)
	case kind == mapType:
		e.entries(o)
	case kind == bytesType:
		e.bytes(o.Export().([]byte))
	case kind == arrayBufferType:
		e.bytes(o.Export().(goja.ArrayBuffer).Bytes())
	case class == "Error":
		e.properties(o, []string{"name", "message"})
	case class == "Number":
		e.value(o.ToNumber())
	case class == "String":
		e.value(e.vm.ToValue(o.String()))
	case class == "Boolean":
		e.value(e.vm.ToValue(o.Export()))
	case class == "RawJSON":
		e.out = append(e.out, o.Get("rawJSON").String()...)
	default:
		e.properties(o, o.Keys())
	}
}

func proxiesArray(o *goja.Object) bool {
	for o != nil && o.ExportType() == proxyType {
		o = o.Export().(goja.Proxy).Target()
	}
	return o != nil && o.ClassName() == "Array"
}

// separate writes a comma, unless a list or an object has just been opened.
func (e *encoder) separate() {
	if last := e.out[len(e.out)-1]; last != '[' && last != '{' {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) element(index int64, v goja.Value) {
	e.separate()
	key := ""
	if _, ok := v.(*goja.Object); ok {
		key = strconv.FormatInt(index, 10)
	}
	e.value(e.resolve(v, key))
}

func (e *encoder) member(key string, v goja.Value) {
	if v = e.resolve(v, key); v != nil {
		e.separate()
		e.out = append(appendText(e.out, key), ':')
		e.value(v)
	}
}

func (e *encoder) array(o *goja.Object) {
	e.out = append(e.out, '[')
	for i, n := int64(0), o.Get("length").ToInteger(); i < n && e.ok(); i++ {
		e.element(i, o.GetIdx(i))
	}
	e.out = append(e.out, ']')
}

func (e *encoder) set(o *goja.Object) {
	e.out = append(e.out, '[')
	var i int64
	e.vm.ForOf(o, func(v goja.Value) bool {
		e.element(i, v)
		i++
		return e.ok()
	})
	e.out = append(e.out, ']')
}

func (e *encoder) entries(o *goja.Object) {
	e.out = append(e.out, '{')
	seen := map[string]bool{}
	e.vm.ForOf(o, func(entry goja.Value) bool {
		pair := entry.ToObject(e.vm)
		key := e.mapKey(pair.GetIdx(0))
		if seen[key] {
			panic(e.vm.NewTypeError("A Map has two keys that read %q in JSON; convert it with [...map]", key))
		}
		seen[key] = true
		e.member(key, pair.GetIdx(1))
		return e.ok()
	})
	e.out = append(e.out, '}')
}

// mapKey refuses the keys that would all read "[object Object]".
func (e *encoder) mapKey(key goja.Value) string {
	if _, ok := key.(*goja.Object); ok {
		if key = e.resolve(key, ""); key == nil || !goja.IsString(key) {
			panic(e.vm.NewTypeError("A Map with an object as a key has no JSON form; convert it with [...map]"))
		}
	}
	if key == nil {
		return "undefined"
	}
	return key.String()
}

func (e *encoder) properties(o *goja.Object, keys []string) {
	e.out = append(e.out, '{')
	for i := 0; i < len(keys) && e.ok(); i++ {
		e.member(keys[i], o.Get(keys[i]))
	}
	e.out = append(e.out, '}')
}

func (e *encoder) bytes(data []byte) {
	if int64(len(data)) > e.limit {
		e.err = ErrTooLarge
		return
	}
	e.out = append(base64.StdEncoding.AppendEncode(append(e.out, '"'), data), '"')
}

func appendNumber(out []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(out, "null"...)
	case size < 1<<53 && f == math.Trunc(f):
		return strconv.AppendInt(out, int64(f), 10)
	case size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	return append(out, ftoa.FToStr(f, ftoa.ModeStandard, 0, nil)...)
}
