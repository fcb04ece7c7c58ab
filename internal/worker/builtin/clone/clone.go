// Package clone gives scripts structuredClone. It is written in Go, because it is
// used on large data.
package clone

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/peek"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is structuredClone.
var Library = realm.Library{Name: "clone", Globals: []string{"structuredClone"}, Load: load}

// maxDepth bounds the nesting of a value, and so the Go stack.
const maxDepth = 4000

type library struct {
	*realm.Realm
	objectPrototype goja.Value
	depth           int // shared, since a getter can call structuredClone again
}

// A cloner serves one call.
type cloner struct {
	*library
	copies map[*goja.Object]*goja.Object // nil for a dense array whose elements are being copied
}

func load(r *realm.Realm) *goja.Object {
	l := &library{Realm: r, objectPrototype: r.VM.NewObject().Prototype()}
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "structuredClone", r.Function("structuredClone", 1, l.structuredClone))
	return exports
}

func (l *library) structuredClone(call goja.FunctionCall) goja.Value {
	if len(call.Arguments) == 0 {
		panic(l.NewError("TypeError", "ERR_MISSING_ARGS", `The "value" argument must be specified`))
	}
	defer func(depth int) { l.depth = depth }(l.depth)
	c := &cloner{l, map[*goja.Object]*goja.Object{}}
	transfer := c.transferList(call.Argument(1))
	result := c.value(call.Argument(0))
	for buffer := range transfer {
		buffer.Detach()
	}
	return result
}

func (c *cloner) transferList(options goja.Value) map[goja.ArrayBuffer]bool {
	invalid := func(problem string) *goja.Object {
		return c.NewError("TypeError", "ERR_INVALID_ARG_TYPE", "Failed to execute 'structuredClone': "+problem)
	}
	if goja.IsUndefined(options) || goja.IsNull(options) {
		return nil
	}
	o, ok := options.(*goja.Object)
	if !ok {
		panic(invalid("Options cannot be converted to a dictionary"))
	}
	transfer := o.Get("transfer")
	if transfer == nil || goja.IsUndefined(transfer) {
		return nil
	}
	if list, ok := transfer.(*goja.Object); !ok || list.GetSymbol(goja.SymIterator) == nil {
		panic(invalid("transfer in Options cannot be converted to sequence."))
	}
	buffers := map[goja.ArrayBuffer]bool{}
	c.VM.ForOf(transfer, func(item goja.Value) bool {
		buffer := c.arrayBuffer(item)
		if buffers[buffer] {
			panic(c.refuse("Transfer list contains duplicate ArrayBuffer"))
		}
		buffers[buffer] = true
		return true
	})
	return buffers
}

// arrayBuffer returns v if it is an ArrayBuffer that is not detached.
func (c *cloner) arrayBuffer(v goja.Value) goja.ArrayBuffer {
	if v.ExportType() != reflect.TypeFor[goja.ArrayBuffer]() {
		panic(c.refuse("Found invalid value in transferList."))
	}
	buffer := v.Export().(goja.ArrayBuffer)
	if buffer.Detached() {
		panic(c.refuse("An ArrayBuffer is detached and could not be cloned."))
	}
	return buffer
}

func (c *cloner) refuse(message string) *goja.Object {
	return c.construct(c.Library("eventtarget").Get("DOMException"), c.VM.ToValue(message), c.VM.ToValue("DataCloneError"))
}

func (c *cloner) construct(class goja.Value, args ...goja.Value) *goja.Object {
	o, err := c.VM.New(class, args...)
	if err != nil {
		panic(err)
	}
	return o
}

func (c *cloner) value(v goja.Value) goja.Value {
	switch v := v.(type) {
	case nil:
		return goja.Undefined()
	case *goja.Symbol:
		panic(c.refuse("Symbol(" + v.String() + ") could not be cloned."))
	case *goja.Object:
		twin, seen := c.copies[v]
		switch {
		case !seen:
			if c.depth++; c.depth > maxDepth {
				panic(c.NewError("RangeError", "", "Maximum call stack size exceeded"))
			}
			twin = c.object(v)
			c.depth--
		case twin == nil:
			twin = c.remember(v, c.VM.NewArray())
		}
		return twin
	}
	return v
}

func (c *cloner) remember(o, twin *goja.Object) *goja.Object {
	c.copies[o] = twin
	return twin
}

func (c *cloner) object(o *goja.Object) *goja.Object {
	switch kind := peek.Inside(o).Type().Name(); kind {
	case "baseObject", "guardedObject", "templatedObject", "dynamicObject":
		if o.Prototype() != c.objectPrototype {
			c.checkClass(o)
		}
		return c.properties(o, c.remember(o, c.VM.NewObject()))
	case "arrayObject", "sparseArrayObject":
		if elements, ok := peek.Elements(o); ok && !peek.HasNamedProperties(o) {
			return c.denseArray(o, len(elements))
		}
		twin := c.remember(o, c.VM.NewArray())
		_ = twin.Set("length", o.Get("length")) // any array's length is valid
		return c.properties(o, twin)
	case "mapObject":
		return c.collection(o, "Map", "set")
	case "setObject":
		return c.collection(o, "Set", "add")
	case "errorObject":
		return c.exception(o)
	case "dateObject":
		return c.remember(o, c.construct(c.Intrinsic("Date"), o))
	case "regexpObject":
		return c.remember(o, c.construct(c.Intrinsic("RegExp"), o))
	case "arrayBufferObject":
		return c.remember(o, c.VM.ToValue(c.VM.NewArrayBuffer(bytes.Clone(c.arrayBuffer(o).Bytes()))).ToObject(c.VM))
	case "typedArrayObject", "dataViewObject":
		v := c.viewOf(o, kind == "typedArrayObject")
		return c.remember(o, c.construct(c.Intrinsic(v.class), c.value(v.buffer), c.VM.ToValue(v.offset), c.VM.ToValue(v.length)))
	case "primitiveValueObject", "stringObject":
		for _, class := range []string{"Number", "String", "Boolean", "BigInt"} {
			var primitive goja.Value
			if c.VM.Try(func() { primitive = c.Call(c.Intrinsic(class+".prototype.valueOf"), o) }) == nil {
				return c.remember(o, primitive.ToObject(c.VM))
			}
		}
	}
	panic(c.refuse(c.describe(o) + " could not be cloned."))
}

// checkClass refuses the built-in classes whose state is private: their copies
// would be empty objects.
func (c *cloner) checkClass(o *goja.Object) {
	tag, ok := o.GetSymbol(goja.SymToStringTag).(goja.String)
	if !ok {
		return
	}
	switch tag.String() {
	case "URL", "URLSearchParams", "Headers", "Request", "Response", "CryptoKey", "KeyObject":
		panic(c.refuse("Cannot clone object of unsupported type."))
	case "WeakRef", "FinalizationRegistry":
		panic(c.refuse(c.describe(o) + " could not be cloned."))
	}
}

func (c *cloner) describe(o *goja.Object) string {
	if _, ok := goja.AssertFunction(o); ok {
		return c.Call(c.Intrinsic("Function.prototype.toString"), o).String()
	}
	text := c.Call(c.Intrinsic("Object.prototype.toString"), o).String()
	switch tag := strings.TrimSuffix(strings.TrimPrefix(text, "[object "), "]"); tag {
	case "Object", "Promise", "WeakMap", "WeakSet", "WeakRef", "FinalizationRegistry":
		return "#<" + tag + ">"
	}
	return text
}

func (c *cloner) properties(o, twin *goja.Object) *goja.Object {
	keys := o.Keys()
	if slices.ContainsFunc(keys, func(key string) bool { return strings.ContainsRune(key, utf8.RuneError) }) {
		return c.exactProperties(o, twin)
	}
	for _, key := range keys {
		if v := o.Get(key); v != nil { // or else a getter has deleted it
			c.Put(twin, key, c.value(v))
		}
	}
	return twin
}

// exactProperties keeps the lone surrogates in keys, which a Go string loses.
func (c *cloner) exactProperties(o, twin *goja.Object) *goja.Object {
	descriptor := c.VM.CreateObject(nil)
	for _, name := range []string{"writable", "enumerable", "configurable"} {
		c.Put(descriptor, name, c.VM.ToValue(true))
	}
	c.VM.ForOf(c.Call(c.Intrinsic("Object.keys"), goja.Undefined(), o), func(key goja.Value) bool {
		c.Put(descriptor, "value", c.value(c.Call(c.Intrinsic("Reflect.get"), goja.Undefined(), o, key)))
		c.Call(c.Intrinsic("Object.defineProperty"), goja.Undefined(), twin, key, descriptor)
		return true
	})
	return twin
}

// denseArray makes the copy in one step, unless an element leads back to it.
func (c *cloner) denseArray(o *goja.Object, length int) *goja.Object {
	c.copies[o] = nil
	items := make([]any, length)
	for i := range items {
		items[i] = c.value(o.GetIdx(int64(i)))
	}
	twin := c.copies[o]
	if twin == nil {
		return c.remember(o, c.VM.NewArray(items...))
	}
	for i, item := range items {
		c.Put(twin, strconv.Itoa(i), item.(goja.Value))
	}
	return twin
}

// collection copies a Map or a Set as it is now, whatever getters do to it later.
func (c *cloner) collection(o *goja.Object, class, adder string) *goja.Object {
	var entries [][2]goja.Value
	c.Call(c.Intrinsic(class+".prototype.forEach"), o, c.Function("", 0, func(call goja.FunctionCall) goja.Value {
		entries = append(entries, [2]goja.Value{call.Argument(1), call.Argument(0)})
		return goja.Undefined()
	}))
	twin, add := c.remember(o, c.construct(c.Intrinsic(class))), c.Intrinsic(class+".prototype."+adder)
	for _, entry := range entries {
		c.Call(add, twin, c.value(entry[0]), c.value(entry[1]))
	}
	return twin
}

// exception keeps an error's message, stack and cause, and its class if that is
// one of the language's own or DOMException.
func (c *cloner) exception(o *goja.Object) *goja.Object {
	c.NormalizeError(o)
	own := o.GetOwnPropertyNames()
	name := cmp.Or(o.Get("name"), goja.Undefined())
	class, args := c.Intrinsic("Error"), []goja.Value(nil)
	switch name.String() {
	case "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError":
		class = c.Intrinsic(name.String())
	}
	message := cmp.Or(o.Get("message"), goja.Undefined())
	if c.Loaded("eventtarget") && c.VM.InstanceOf(o, c.Library("eventtarget").Get("DOMException").ToObject(c.VM)) {
		class, args = c.Library("eventtarget").Get("DOMException"), []goja.Value{message, name}
	} else if slices.Contains(own, "message") {
		args = []goja.Value{message}
	}
	twin := c.remember(o, c.construct(class, args...))
	if stack, ok := o.Get("stack").(goja.String); ok {
		c.Define(twin, "stack", stack)
	}
	if slices.Contains(own, "cause") {
		c.Define(twin, "cause", c.value(o.Get("cause")))
	}
	return twin
}
