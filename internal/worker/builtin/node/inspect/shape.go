package inspect

import (
	"fmt"
	"math"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A shape is how one object is written: base, open, its items and keys, close.
type shape struct {
	kind     peek.Kind
	class    string // its constructor's name
	orphan   bool   // it has a null prototype, and so no class
	tag      string // Symbol.toStringTag
	fallback string // what to call it when it is an orphan

	base        string // what stands for the object itself, such as "[Function: f]"
	baseStyle   style  // of base, when nothing follows it
	open, close string
	items       func() []string // renders what precedes the keys; nil if there is nothing
	keys        []goja.Value
	inherited   []string     // the prototypes' properties, rendered
	list        *goja.Object // the object, if its items may be set in columns
}

// title names the object, as in "Map(2)", "Foo [Tag]" or "[Array(1): null prototype]".
func (s *shape) title(fallback, size string) string {
	name, text := s.class, s.class+size
	if s.orphan {
		name, text = fallback, "["+fallback+size+": null prototype]"
	}
	if s.tag != "" && s.tag != name {
		text += " [" + s.tag + "]"
	}
	return text
}

// tagSuffix is the tag as it follows a name that is not made by title.
func (s *shape) tagSuffix() string {
	if s.tag == "" || s.tag == s.class {
		return ""
	}
	return " [" + s.tag + "]"
}

func (p *printer) shapeOf(o *goja.Object, level int) shape {
	s := shape{kind: peek.KindOf(o), fallback: "Object", open: "{", close: "}"}
	p.identify(&s, o, level)

	switch s.kind {
	case peek.Array, peek.TypedArray, peek.Map, peek.Set, peek.MapIterator, peek.SetIterator:
		// A collection that was given another prototype is shown as what it now claims to be.
		if s.orphan || p.call("Reflect.has", goja.Undefined(), o, goja.SymIterator).ToBoolean() {
			p.collection(&s, o, level)
			return s
		}
	case peek.Boxed:
		p.boxed(&s, o)
		return s
	}

	s.keys = p.ownKeys(o)
	switch {
	case s.kind.IsFunction():
		s.base, s.baseStyle = p.function(&s, o), styleSpecial
	case s.class == "Object":
		if s.kind == peek.Arguments {
			s.open = "[Arguments] {"
		} else if s.tag != "" {
			s.open = s.title("Object", "") + " {"
		}
	case s.kind == peek.RegExp:
		s.base, s.baseStyle = s.qualify("RegExp", p.regExp(o, s.orphan)), styleRegExp
	case s.kind == peek.Date:
		text := "Invalid Date"
		if !math.IsNaN(p.call("Date.prototype.getTime", o).ToFloat()) {
			text = p.call("Date.prototype.toISOString", o).String()
		}
		s.base, s.baseStyle = s.qualify("Date", text), styleDate
	case p.isError(o):
		s.fallback = "Error"
		s.base = p.errorText(&s, o, level)
	case s.tag == "URL" && !p.tooDeep(level) && p.isURL(o):
		s.base = o.Get("href").String()
	default:
		p.opaque(&s, o, level)
		s.open = s.title(s.fallback, "") + " {"
	}
	return s
}

func (p *printer) isURL(o *goja.Object) bool {
	return p.r.Loaded("url") && p.r.Call(p.r.Library("url").Get("isURL"), goja.Undefined(), o).ToBoolean()
}

// qualify puts the title before the text of a date or a regular expression, unless it would say nothing.
func (s *shape) qualify(usual, text string) string {
	s.fallback = usual
	if title := s.title(usual, ""); title != usual {
		return title + " " + text
	}
	return text
}

func (p *printer) regExp(o *goja.Object, orphan bool) string {
	if !orphan {
		return p.call("RegExp.prototype.toString", o).String()
	}
	text := "/" + p.builtinGetter("RegExp", "source", o).String() + "/"
	for i, flag := range [...]string{"hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky"} {
		if p.builtinGetter("RegExp", flag, o).ToBoolean() {
			text += "dgimsuvy"[i : i+1]
		}
	}
	return text
}

// identify fills in the names that o goes by.
func (p *printer) identify(s *shape, o *goja.Object, level int) {
	if tag := o.GetSymbol(goja.SymToStringTag); tag != nil && goja.IsString(tag) {
		// A tag that is listed among the keys is not repeated.
		if own, ok := p.describe(o, goja.SymToStringTag); !ok || !own.enumerable && !p.ShowHidden {
			s.tag = tag.String()
		}
	}
	name, holder := p.constructorOf(o)
	proto := o.Prototype()
	switch {
	case holder != nil:
		s.class = name
		// A namespaced tag, such as Intl.Collator, stands in for the class's name.
		if space, ok := strings.CutSuffix(s.tag, "."+name); ok && space != "" {
			s.class = s.tag
		}
		if p.ShowHidden && !p.tooDeep(level) && (holder != proto || !isBuiltinName(name)) {
			s.inherited = p.inherited(o, level)
		}
	case proto == nil:
		s.orphan = true
	case p.tooDeep(level):
		s.class = "Object <Complex prototype>"
	default:
		// No prototype names a constructor, so the prototype itself is the best description.
		brief := p.Options
		brief.Depth, brief.CustomInspect = -1, false
		s.class = "Object <" + With(p.r, proto, brief) + ">"
	}
}

// constructorOf finds the nearest named constructor that o is an instance of, and the object that holds it.
func (p *printer) constructorOf(o *goja.Object) (name string, holder *goja.Object) {
	for holder = o; holder != nil; holder = holder.Prototype() {
		if holder == p.state.objectPrototype && holder != o {
			return "Object", holder
		}
		own, _ := p.describe(holder, p.state.constructorKey)
		class, ok := own.value.(*goja.Object)
		if !ok || !isFunction(class) {
			continue
		}
		if name = p.stringOf(get(class, "name")); name != "" && p.instanceOf(o, class) {
			return name, holder
		}
	}
	return "", nil
}

func (p *printer) instanceOf(o, class *goja.Object) (is bool) {
	_ = p.r.VM.Try(func() { is = p.r.VM.InstanceOf(o, class) }) // a throw means no
	return is
}

func (p *printer) function(s *shape, o *goja.Object) string {
	if s.kind == peek.Class {
		return p.class(s, o)
	}
	typ := kindNames[s.kind]
	s.fallback = typ
	// goja puts a function's prototype property before its length and name.
	if len(s.keys) >= 3 && s.keys[0].String() == "prototype" && s.keys[1].String() == "length" && s.keys[2].String() == "name" {
		s.keys[0], s.keys[1], s.keys[2] = s.keys[1], s.keys[2], s.keys[0]
	}
	text := "[" + typ
	if s.orphan {
		text += " (null prototype)"
	}
	switch name := get(o, "name"); {
	case !goja.IsString(name):
		text += ": " + p.nameOfOddFunction(name) + "]"
	case name.ToBoolean():
		text += ": " + name.String() + "]"
	default:
		text += " (anonymous)]"
	}
	if !s.orphan && s.class != typ {
		text += " " + s.class
	}
	return text + s.tagSuffix()
}

// nameOfOddFunction renders a name that is not a string. It may be the function itself, so it is not opened.
func (p *printer) nameOfOddFunction(name goja.Value) string {
	if o, ok := name.(*goja.Object); ok && isFunction(o) {
		return "[Function]"
	}
	return p.value(name, 0)
}

func (p *printer) class(s *shape, o *goja.Object) string {
	s.fallback = "Function"
	name := "(anonymous)"
	if _, own := p.describe(o, p.r.VM.ToValue("name")); own {
		if v := get(o, "name"); v.ToBoolean() {
			name = p.stringOf(v)
		}
	}
	text := "[class " + name
	if s.orphan {
		return text + s.tagSuffix() + " extends [null prototype]]"
	}
	if s.class != "Function" {
		text += " [" + s.class + "]"
	}
	text += s.tagSuffix()
	if parent := o.Prototype(); parent != nil {
		if v := get(parent, "name"); v.ToBoolean() {
			text += " extends " + p.stringOf(v)
		}
	}
	return text + "]"
}

func (p *printer) boxed(s *shape, o *goja.Object) {
	v := peek.Unbox(o)
	s.fallback, s.baseStyle = boxClass(v)
	if goja.IsString(v) {
		s.keys = p.listKeys(o)
	} else {
		s.keys = p.ownKeys(o)
	}
	var text strings.Builder
	text.WriteString("[" + s.fallback)
	if s.orphan {
		text.WriteString(" (null prototype)")
	} else if s.class != s.fallback {
		text.WriteString(" (" + s.class + ")")
	}
	plain := *p
	plain.Colors, plain.stylize = false, nil
	text.WriteString(": " + plain.primitive(v) + "]" + s.tagSuffix())
	s.base = text.String()
}

// opaque fills in the items of the objects whose content is not in their properties.
func (p *printer) opaque(s *shape, o *goja.Object, level int) {
	switch s.kind {
	case peek.ArrayBuffer:
		s.items = func() []string {
			buffer, _ := o.Export().(goja.ArrayBuffer)
			return []string{p.bytes(buffer), p.slot("byteLength", p.r.VM.ToValue(len(buffer.Bytes())), level)}
		}
	case peek.DataView:
		s.items = func() (items []string) {
			for _, name := range [...]string{"byteLength", "byteOffset", "buffer"} {
				items = append(items, p.slot(name, p.builtinGetter("DataView", name, o), level))
			}
			return items
		}
	case peek.Promise:
		s.items = func() []string {
			promise, _ := o.Export().(*goja.Promise)
			switch promise.State() {
			case goja.PromiseStateFulfilled:
				return []string{p.child(promise.Result(), level)}
			case goja.PromiseStateRejected:
				return []string{p.paint("<rejected>", styleSpecial) + " " + p.child(promise.Result(), level)}
			}
			return []string{p.paint("<pending>", styleSpecial)}
		}
	case peek.WeakMap, peek.WeakSet:
		s.items = func() []string { return []string{p.paint("<items unknown>", styleSpecial)} }
	default:
		return
	}
	s.fallback = kindNames[s.kind]
}

// slot renders an internal slot as if it were a hidden property.
func (p *printer) slot(name string, v goja.Value, level int) string {
	return p.paint("["+name+"]", styleString) + ": " + p.child(v, level)
}

// builtinGetter reads o[name] with the getter of a built-in class, whatever o's own prototype is. It is undefined
// if the getter throws, as some do over a detached buffer.
func (p *printer) builtinGetter(class, name string, o *goja.Object) goja.Value {
	v := goja.Undefined()
	_ = p.r.VM.Try(func() {
		v = p.call("Reflect.get", goja.Undefined(), p.r.Intrinsic(class+".prototype"), p.r.VM.ToValue(name), o)
	})
	return v
}

func (p *printer) bytes(buffer goja.ArrayBuffer) string {
	if buffer.Detached() {
		return p.paint("(detached)", styleSpecial)
	}
	data := buffer.Bytes()
	shown := min(len(data), p.MaxArrayLength)
	hex := fmt.Sprintf("% x", data[:shown])
	if shown < len(data) {
		hex += " " + more(int64(len(data)-shown), "byte")
	}
	return p.paint("[Uint8Contents]", styleSpecial) + ": <" + hex + ">"
}

// isBuiltinName reports whether name is a constructor of the language itself.
func isBuiltinName(name string) bool {
	switch name {
	case "AggregateError", "Array", "ArrayBuffer", "BigInt", "BigInt64Array", "BigUint64Array", "Boolean", "DataView",
		"Date", "Error", "EvalError", "Float32Array", "Float64Array", "Function", "Int8Array", "Int16Array",
		"Int32Array", "Iterator", "Map", "Number", "Object", "Promise", "RangeError", "ReferenceError", "RegExp", "Set",
		"String", "Symbol", "SyntaxError", "TypeError", "URIError", "Uint8Array", "Uint8ClampedArray", "Uint16Array",
		"Uint32Array", "WeakMap", "WeakSet":
		return true
	}
	return false
}
