// Package clone gives scripts structuredClone. It is written in Go, because it is
// used on large data.
package clone

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/eventtarget"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Library is structuredClone. It also exports markAsUncloneable, of Node's worker_threads.
var Library = realm.Library{Name: "clone", Globals: []string{"structuredClone"}, Load: load}

// maxDepth bounds the nesting of a value, and so the Go stack.
const maxDepth = 4000

type library struct {
	*realm.Realm
	objectPrototype goja.Value
	uncloneable     goja.Value // a WeakSet, once there is something in it
	depth           int        // shared, since a getter can call structuredClone again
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
	r.Put(exports, "markAsUncloneable", r.Function("markAsUncloneable", 1, l.markAsUncloneable))
	return exports
}

func (l *library) markAsUncloneable(call goja.FunctionCall) goja.Value {
	if o, ok := call.Argument(0).(*goja.Object); ok {
		if l.uncloneable == nil {
			l.uncloneable = l.Construct(l.Intrinsic("WeakSet"))
		}
		l.Call(l.Intrinsic("WeakSet.prototype.add"), l.uncloneable, o)
	}
	return goja.Undefined()
}

func (l *library) structuredClone(call goja.FunctionCall) goja.Value {
	if len(call.Arguments) == 0 {
		panic(l.MissingArguments("value"))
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
		if tag := tagOf(item); needsTransfer(tag) {
			panic(c.refuse("Transferring a " + tag + " is not supported in the sandbox"))
		}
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
	if peek.KindOf(v) != peek.ArrayBuffer {
		panic(c.refuse("Found invalid value in transferList."))
	}
	buffer := v.Export().(goja.ArrayBuffer)
	if buffer.Detached() {
		panic(c.refuse("An ArrayBuffer is detached and could not be cloned."))
	}
	return buffer
}

func (c *cloner) refuse(message string) *goja.Object {
	return eventtarget.Exception(c.Realm, "DataCloneError", message)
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
	switch kind := peek.KindOf(o); kind {
	case peek.Ordinary:
		if c.uncloneable != nil && c.Call(c.Intrinsic("WeakSet.prototype.has"), c.uncloneable, o).ToBoolean() {
			panic(c.refuse("Cannot clone object of unsupported type."))
		}
		if o.Prototype() != c.objectPrototype {
			if blob := c.blob(o); blob != nil {
				return c.remember(o, blob)
			}
			c.checkClass(o)
		}
		return c.properties(o, c.remember(o, c.VM.NewObject()))
	case peek.Array:
		if elements, ok := peek.Elements(o); ok && !peek.HasNamedProperties(o) {
			return c.denseArray(o, len(elements))
		}
		twin := c.remember(o, c.VM.NewArray())
		_ = twin.Set("length", o.Get("length")) // any array's length is valid
		return c.properties(o, twin)
	case peek.Map:
		return c.collection(o, "Map", "set")
	case peek.Set:
		return c.collection(o, "Set", "add")
	case peek.Error:
		return c.exception(o)
	case peek.Date:
		return c.remember(o, c.Construct(c.Intrinsic("Date"), o))
	case peek.RegExp:
		return c.remember(o, c.Construct(c.Intrinsic("RegExp"), o))
	case peek.ArrayBuffer:
		return c.remember(o, c.VM.ToValue(c.VM.NewArrayBuffer(bytes.Clone(c.arrayBuffer(o).Bytes()))).ToObject(c.VM))
	case peek.TypedArray, peek.DataView:
		return c.remember(o, c.view(o, kind == peek.TypedArray))
	case peek.Boxed:
		if _, symbol := peek.Unbox(o).(*goja.Symbol); !symbol {
			return c.remember(o, peek.Unbox(o).ToObject(c.VM))
		}
	}
	panic(c.refuse(c.describe(o) + " could not be cloned."))
}

// blob copies o if it is a Blob or a File, and otherwise returns nil.
func (c *cloner) blob(o *goja.Object) *goja.Object {
	if !c.Loaded("blob") {
		return nil
	}
	twin, _ := c.Call(c.Library("blob").Get("cloneBlob"), goja.Undefined(), o).(*goja.Object)
	return twin
}

// checkClass refuses the built-in classes whose state is private: their copies
// would be empty objects.
func (c *cloner) checkClass(o *goja.Object) {
	tag := tagOf(o)
	if needsTransfer(tag) {
		panic(c.refuse("Object that needs transfer was found in message but not listed in transferList"))
	}
	switch tag {
	case "URL", "URLSearchParams", "Headers", "Request", "Response", "CryptoKey", "KeyObject", "FormData":
		panic(c.refuse("Cannot clone object of unsupported type."))
	case "WeakRef", "FinalizationRegistry":
		panic(c.refuse(c.describe(o) + " could not be cloned."))
	}
}

// tagOf returns the Symbol.toStringTag of v, or "".
func tagOf(v goja.Value) string {
	if o, ok := v.(*goja.Object); ok {
		if tag, ok := o.GetSymbol(goja.SymToStringTag).(goja.String); ok {
			return tag.String()
		}
	}
	return ""
}

func needsTransfer(tag string) bool {
	return tag == "ReadableStream" || tag == "WritableStream" || tag == "TransformStream" || tag == "MessagePort"
}

func (c *cloner) describe(o *goja.Object) string {
	if _, ok := goja.AssertFunction(o); ok {
		return c.Call(c.Intrinsic("Function.prototype.toString"), o).String()
	}
	text := c.Call(c.Intrinsic("Object.prototype.toString"), o).String()
	switch tag := strings.TrimSuffix(strings.TrimPrefix(text, "[object "), "]"); tag {
	case "Arguments":
		return "#<Object>"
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
	twin, add := c.remember(o, c.Construct(c.Intrinsic(class))), c.Intrinsic(class+".prototype."+adder)
	for _, entry := range entries {
		c.Call(add, twin, c.value(entry[0]), c.value(entry[1]))
	}
	return twin
}

// exception keeps an error's message, stack and cause, and its class if that is
// one of the language's own or DOMException.
func (c *cloner) exception(o *goja.Object) *goja.Object {
	repair.NormalizeError(c.Realm, o)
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
	twin := c.remember(o, c.Construct(class, args...))
	if stack, ok := o.Get("stack").(goja.String); ok {
		c.Define(twin, "stack", stack)
	}
	if slices.Contains(own, "cause") {
		c.Define(twin, "cause", c.value(o.Get("cause")))
	}
	return twin
}
