package jsonvalue

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

const (
	// maxScriptDepth is about where Node's stack gives out.
	maxScriptDepth = 10_000
	// maxString is the longest string in Node.
	maxString = 1<<29 - 24
)

// Library replaces JSON.parse and JSON.stringify. These are faster than goja's,
// and their errors are Node's.
var Library = realm.Amended("JSON", func(r *realm.Realm, json *goja.Object) *goja.Object {
	r.Define(json, "parse", r.Function("parse", 2, func(call goja.FunctionCall) goja.Value { return parse(r, call) }))
	r.Define(json, "stringify", r.Function("stringify", 3, func(call goja.FunctionCall) goja.Value { return stringify(r, call) }))
	return json
})

func tooDeep(r *realm.Realm) *goja.Object {
	return r.NewError("RangeError", "", "Maximum call stack size exceeded")
}

func parse(r *realm.Realm, call goja.FunctionCall) goja.Value {
	d := decoder{vm: r.VM, text: exactText(r, call.Argument(0)), maxDepth: maxScriptDepth}
	reviver, revive := goja.AssertFunction(call.Argument(1))
	if revive {
		d.sources = map[slot]source{}
	}
	v, err := d.document()
	if syntax, ok := errors.AsType[*SyntaxError](err); ok && syntax.TooDeep {
		panic(tooDeep(r))
	} else if ok {
		panic(r.NewError("SyntaxError", "", syntax.Message))
	}
	if !revive {
		return v
	}
	root := r.VM.NewObject()
	r.Put(root, "", v)
	d.note(root, "", d.text, v)
	return (&revival{r, reviver, d.sources}).walk(root, "", 0)
}

// exactText converts v to text in which lone surrogates survive, as escapes.
func exactText(r *realm.Realm, v goja.Value) string {
	v = v.ToString() // which leaves some primitives as they are
	s, ok := v.(goja.String)
	if !ok {
		if _, symbol := v.(*goja.Symbol); symbol {
			panic(r.NewError("TypeError", "", "Cannot convert a Symbol value to a string"))
		}
		return v.String()
	}
	if text := s.String(); !mayBeLossy(text) {
		return text
	}
	var out []byte
	for c := range codePoints(s) {
		if utf16.IsSurrogate(c) {
			out = appendEscape(out, c)
		} else {
			out = utf8.AppendRune(out, c)
		}
	}
	return string(out)
}

// A slot is a place in the parsed value, and a source the text that a primitive
// there came from.
type (
	slot struct {
		holder *goja.Object
		name   string
	}
	source struct {
		text  string
		value goja.Value
	}
)

// note keeps the text of a primitive, for a reviver.
func (d *decoder) note(holder *goja.Object, name, text string, v goja.Value) {
	if _, object := v.(*goja.Object); !object {
		d.sources[slot{holder, name}] = source{strings.TrimSpace(text), v}
	}
}

type revival struct {
	*realm.Realm
	reviver goja.Callable
	sources map[slot]source
}

func (r *revival) walk(holder *goja.Object, name string, depth int) goja.Value {
	if depth > maxScriptDepth {
		panic(tooDeep(r.Realm))
	}
	v, context := cmp.Or(holder.Get(name), goja.Undefined()), r.VM.NewObject()
	if o, ok := v.(*goja.Object); ok {
		revise := func(name string) { r.replace(o, name, r.walk(o, name, depth+1)) }
		if proxiesArray(o) {
			for i := range lengthOf(o) {
				revise(key{index: i}.String())
			}
		} else {
			for _, name := range o.Keys() {
				revise(name)
			}
		}
	} else if from, ok := r.sources[slot{holder, name}]; ok && from.value.SameAs(v) {
		r.Put(context, "source", r.VM.ToValue(from.text))
	}
	return must(r.reviver(holder, r.VM.ToValue(name), v, context))
}

// replace leaves a property that cannot be changed, but lets a trap's exception travel on.
// The engine's API reports both alike, so any but a plain object or an array goes by Reflect.
func (r *revival) replace(o *goja.Object, name string, v goja.Value) {
	_, plain := peek.Plain(o)
	switch direct := plain || o.ExportType() == listType; {
	case direct && goja.IsUndefined(v):
		_ = o.Delete(name)
	case direct:
		_ = o.DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	case goja.IsUndefined(v):
		r.Call(r.Intrinsic("Reflect.deleteProperty"), goja.Undefined(), o, r.VM.ToValue(name))
	default:
		descriptor := r.VM.CreateObject(nil)
		r.Put(descriptor, "value", v)
		for _, flag := range []string{"writable", "enumerable", "configurable"} {
			r.Put(descriptor, flag, r.VM.ToValue(true))
		}
		r.Call(r.Intrinsic("Reflect.defineProperty"), goja.Undefined(), o, r.VM.ToValue(name), descriptor)
	}
}

func stringify(r *realm.Realm, call goja.FunctionCall) goja.Value {
	e := encoder{vm: r.VM, limit: maxString, maxDepth: maxScriptDepth}
	var holder *goja.Object
	if replacer, ok := goja.AssertFunction(call.Argument(1)); ok {
		e.replacer, holder = replacer, r.VM.NewObject()
		r.Put(holder, "", call.Argument(0))
	} else if list, ok := call.Argument(1).(*goja.Object); ok && r.Call(r.Intrinsic("Array.isArray"), goja.Undefined(), list).ToBoolean() {
		e.allowed = allowedKeys(r, list)
	}
	gap := unbox(call.Argument(2))
	if text, ok := gap.(goja.String); ok {
		e.gap = text.Substring(0, min(text.Length(), 10)).String()
	} else if goja.IsNumber(gap) {
		e.gap = strings.Repeat(" ", int(min(max(gap.ToInteger(), 0), 10)))
	}
	text, err := e.document(holder, call.Argument(0))
	switch {
	case errors.Is(err, ErrTooDeep):
		panic(tooDeep(r))
	case err != nil:
		panic(r.NewError("RangeError", "", "Invalid string length"))
	case text == nil:
		return goja.Undefined()
	case len(text) > cap(text)/8*7: // nothing else has the bytes, and little is wasted
		return r.VM.ToValue(unsafe.String(&text[0], len(text)))
	}
	return r.VM.ToValue(string(text))
}

// unbox gives the primitive in a Number or String object, and otherwise v.
func unbox(v goja.Value) goja.Value {
	if o, ok := v.(*goja.Object); ok && o.ClassName() == "Number" {
		return o.ToNumber()
	} else if ok && o.ClassName() == "String" {
		return o.ToString()
	}
	return v
}

func allowedKeys(r *realm.Realm, list *goja.Object) []string {
	keys, seen := []string{}, map[string]bool{}
	for i := range lengthOf(list) {
		v := list.GetIdx(i)
		if o, ok := v.(*goja.Object); ok && (o.ClassName() == "Number" || o.ClassName() == "String") {
			v = r.VM.ToValue(exactText(r, o))
		}
		if v != nil && (goja.IsString(v) || goja.IsNumber(v)) && !seen[v.String()] {
			keys, seen[v.String()] = append(keys, v.String()), true
		}
	}
	return slices.Clip(keys)
}
