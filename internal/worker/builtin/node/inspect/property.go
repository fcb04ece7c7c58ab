package inspect

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A descriptor is an own property. Fields that it lacks are nil.
type descriptor struct {
	value, getter, setter goja.Value
	enumerable            bool
}

// describe looks up an own property without running its getter.
func (p *printer) describe(o *goja.Object, key goja.Value) (descriptor, bool) {
	fields, ok := p.call("Object.getOwnPropertyDescriptor", goja.Undefined(), o, key).(*goja.Object)
	if !ok {
		return descriptor{}, false
	}
	_ = fields.SetPrototype(nil) // so that a script's Object.prototype.value is not read; cannot fail on a new object
	d := descriptor{value: fields.Get("value"), enumerable: get(fields, "enumerable").ToBoolean()}
	if d.value == nil {
		if fn := get(fields, "get"); !goja.IsUndefined(fn) {
			d.getter = fn
		}
		if fn := get(fields, "set"); !goja.IsUndefined(fn) {
			d.setter = fn
		}
	}
	return d, true
}

// keysFrom calls a built-in that lists o's keys.
func (p *printer) keysFrom(path string, o *goja.Object) []goja.Value {
	list := p.call(path, goja.Undefined(), o).ToObject(p.r.VM)
	keys := make([]goja.Value, get(list, "length").ToInteger())
	for i := range keys {
		keys[i] = list.GetIdx(int64(i))
	}
	return keys
}

// ownKeys lists the keys of o that are to be shown.
func (p *printer) ownKeys(o *goja.Object) []goja.Value {
	if p.ShowHidden {
		return p.keysFrom("Reflect.ownKeys", o)
	}
	return p.appendSymbols(p.keysFrom("Object.keys", o), o)
}

func (p *printer) appendSymbols(keys []goja.Value, o *goja.Object) []goja.Value {
	if p.ShowHidden {
		return append(keys, p.keysFrom("Object.getOwnPropertySymbols", o)...)
	}
	for _, symbol := range o.Symbols() {
		keys = append(keys, symbol)
	}
	return keys
}

// listKeys is ownKeys for an array, a typed array or a String object, without its indices.
func (p *printer) listKeys(o *goja.Object) []goja.Value {
	names := peek.NamedKeys(o)
	var keys []goja.Value
	for _, name := range names {
		key := p.r.VM.ToValue(name)
		if own, ok := p.describe(o, key); ok && (own.enumerable || p.ShowHidden) {
			keys = append(keys, key)
		}
	}
	return p.appendSymbols(keys, o)
}

// property renders "key: value" for a property of holder, which is this or one of its prototypes.
func (p *printer) property(holder, this *goja.Object, key goja.Value, level int, inList bool) string {
	d, ok := p.describe(holder, key)
	if !ok { // an error's inherited cause, or a key that a getter has deleted since it was listed
		d = descriptor{value: p.call("Reflect.get", goja.Undefined(), holder, key), enumerable: true}
	}
	if p.Compact != CompactLegacy || inList || d.value == nil {
		return p.key(key, d.enumerable) + ": " + p.content(d, this, level, 2)
	}
	text, gap := p.content(d, this, level, 3), " "
	if float64(p.width(text)) > p.BreakLength {
		gap = p.newline(3)
	}
	return p.key(key, d.enumerable) + ":" + gap + text
}

func (p *printer) key(key goja.Value, enumerable bool) string {
	var text string
	if symbol, ok := key.(*goja.Symbol); ok {
		text = p.paint(escape(p.r.VM.ToValue(symbolText(symbol)), '\''), styleSymbol)
	} else if name := key.String(); name == "__proto__" {
		return "['__proto__']"
	} else if isBareKey(name) {
		text = p.paint(name, styleName)
	} else {
		text = p.paint(quote(key), styleString)
	}
	if !enumerable {
		return "[" + text + "]"
	}
	return text
}

func isBareKey(name string) bool {
	for i := range len(name) {
		c := name[i]
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

// content renders a property's value, or says that it has accessors. step is the extra indentation.
func (p *printer) content(d descriptor, this *goja.Object, level, step int) string {
	switch {
	case d.value != nil:
		p.indent += step
		text := p.value(d.value, level+1)
		p.indent -= step
		return text
	case d.getter == nil && d.setter == nil:
		return p.paint("undefined", styleUndefined)
	case d.getter == nil:
		return p.paint("[Setter]", styleSpecial)
	}
	label, selector := "[Getter", "get"
	if d.setter != nil {
		label, selector = "[Getter/Setter", "set"
	}
	if p.getters != allGetters && p.getters != selector {
		return p.paint(label+"]", styleSpecial)
	}
	var v goja.Value
	if thrown := p.r.VM.Try(func() { v = p.r.Call(d.getter, this) }); thrown != nil {
		return p.paint(label+":", styleSpecial) + " <Inspection threw (" + p.child(thrown.Value(), level) + ")>" + p.paint("]", styleSpecial)
	}
	if _, ok := v.(*goja.Object); ok {
		return p.paint(label+"]", styleSpecial) + " " + p.child(v, level)
	}
	return p.paint(label+":", styleSpecial) + " " + p.child(v, level) + p.paint("]", styleSpecial)
}

// inherited renders the properties, other than methods, of o's nearest prototypes that a script defined.
func (p *printer) inherited(o *goja.Object, level int) (entries []string) {
	const maxPrototypes = 3
	p.open = append(p.open, o)
	nearer := []*goja.Object{o}
	for proto := o.Prototype(); proto != nil && len(nearer) <= maxPrototypes; proto = proto.Prototype() {
		if p.isBuiltinPrototype(proto) {
			break
		}
		for _, key := range p.keysFrom("Reflect.ownKeys", proto) {
			shadows := func(near *goja.Object) bool { _, has := p.describe(near, key); return has }
			if key.SameAs(p.state.constructorKey) || slices.ContainsFunc(nearer, shadows) {
				continue
			}
			if d, _ := p.describe(proto, key); !isFunction(d.value) {
				entries = append(entries, p.dim(p.property(proto, o, key, level, false)))
			}
		}
		nearer = append(nearer, proto)
	}
	p.open = p.open[:len(p.open)-1]
	return entries
}

func (p *printer) isBuiltinPrototype(o *goja.Object) bool {
	own, _ := p.describe(o, p.state.constructorKey)
	class, ok := own.value.(*goja.Object)
	return ok && isFunction(class) && isBuiltinName(p.stringOf(get(class, "name")))
}
