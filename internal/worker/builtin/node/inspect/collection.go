package inspect

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Collection lists what a Map or a Set holds, or what an iterator over one has left, without advancing it.
// It reports false for any other object.
func Collection(r *realm.Realm, o *goja.Object) (peek.Entries, bool) {
	p := printer{r: r}
	switch k := peek.KindOf(o); k {
	case peek.Map, peek.Set:
		return p.entries(o, k, math.MaxInt), true
	case peek.MapIterator, peek.SetIterator:
		list := peek.Remaining(o, math.MaxInt)
		if k == peek.SetIterator && list.Pairs { // a table shows these flat
			list = peek.Entries{Values: interleave(list.Keys, list.Values), Total: 2 * list.Total}
		}
		return list, true
	}
	return peek.Entries{}, false
}

func interleave(a, b []goja.Value) (both []goja.Value) {
	for i := range a {
		both = append(both, a[i], b[i])
	}
	return both
}

// entries lists up to limit entries of a Map or a Set.
func (p *printer) entries(o *goja.Object, k peek.Kind, limit int) peek.Entries {
	class, method := "Set", "Set.prototype.values"
	if k == peek.Map {
		class, method = "Map", "Map.prototype.entries"
	}
	list := peek.Entries{Pairs: k == peek.Map, Total: int(p.builtinGetter(class, "size", o).ToInteger())}
	if limit == 0 {
		return list
	}
	p.r.VM.ForOf(p.call(method, o), func(v goja.Value) bool {
		if list.Pairs {
			pair := v.ToObject(p.r.VM)
			list.Keys, v = append(list.Keys, pair.GetIdx(0)), pair.GetIdx(1)
		}
		list.Values = append(list.Values, v)
		return len(list.Values) < limit
	})
	return list
}

func (p *printer) collection(s *shape, o *goja.Object, level int) {
	switch s.kind {
	case peek.Array:
		length := get(o, "length").ToInteger()
		s.fallback, s.open, s.close, s.list, s.keys = "Array", "[", "]", o, p.listKeys(o)
		if s.class != "Array" || s.tag != "" {
			s.open = s.title("Array", sizeText(length)) + " ["
		}
		if length > 0 {
			s.items = func() []string { return p.arrayItems(o, length, level) }
		}
	case peek.TypedArray:
		length := p.builtinGetter("Uint8Array", "length", o).ToInteger()
		s.fallback = p.call("Reflect.get", goja.Undefined(), p.r.Intrinsic("Uint8Array.prototype"), goja.SymToStringTag, o).String()
		s.open, s.close, s.list, s.keys = s.title(s.fallback, sizeText(length))+" [", "]", o, p.listKeys(o)
		if length > 0 || p.ShowHidden {
			s.items = func() []string { return p.typedItems(o, length, level) }
		}
	case peek.Map, peek.Set:
		s.fallback = kindNames[s.kind]
		size := p.builtinGetter(s.fallback, "size", o).ToInteger()
		s.open, s.keys = s.title(s.fallback, sizeText(size))+" {", p.ownKeys(o)
		if k := s.kind; size > 0 {
			s.items = func() []string { return p.entryItems(p.entries(o, k, p.MaxArrayLength), level, p.arrow) }
		}
	default:
		p.iterator(s, o, level)
	}
}

func sizeText(n int64) string { return "(" + strconv.FormatInt(n, 10) + ")" }

func (p *printer) iterator(s *shape, o *goja.Object, level int) {
	name := "Set Iterator"
	if s.kind == peek.MapIterator {
		name = "Map Iterator"
	}
	if s.tag != "" && s.tag != name {
		name = s.tag + "] [" + name
	}
	list := peek.Remaining(o, p.MaxArrayLength)
	if list.Pairs {
		name = strings.TrimSuffix(name, "Iterator") + "Entries"
	}
	s.open, s.keys = "["+name+"] {", p.ownKeys(o)
	s.items = func() []string { return p.entryItems(list, level, p.pair) }
}

func (p *printer) entryItems(list peek.Entries, level int, join func(key, value string, level int) string) []string {
	items := make([]string, 0, len(list.Values)+1)
	p.indent += 2
	for i, v := range list.Values {
		if list.Pairs {
			items = append(items, join(p.value(list.Keys[i], level+1), p.value(v, level+1), level))
		} else {
			items = append(items, p.value(v, level+1))
		}
	}
	p.indent -= 2
	if rest := list.Total - len(list.Values); rest > 0 {
		items = append(items, more(int64(rest), "item"))
	}
	return items
}

func (p *printer) arrow(key, value string, _ int) string { return key + " => " + value }

func (p *printer) pair(key, value string, level int) string {
	return p.layout(&shape{open: "[", close: "]"}, []string{key, value}, level)
}

func (p *printer) arrayItems(o *goja.Object, length int64, level int) []string {
	items := make([]string, 0, min(length, int64(p.MaxArrayLength), 128))
	var i int64
	for i < length && len(items) < p.MaxArrayLength {
		if element, ok := p.describe(o, p.r.VM.ToValue(i)); ok {
			items = append(items, p.content(element, o, level, 2))
			i++
			continue
		}
		end := min(peek.NextIndex(o, i+1), length)
		items = append(items, p.paint("<"+count(end-i, "empty item")+">", styleUndefined))
		i = end
	}
	if i < length {
		items = append(items, more(length-i, "item"))
	}
	return items
}

func (p *printer) typedItems(o *goja.Object, length int64, level int) []string {
	shown := min(length, int64(p.MaxArrayLength))
	items := make([]string, 0, shown+1)
	for i := range shown {
		items = append(items, p.primitive(o.GetIdx(i)))
	}
	if shown < length {
		items = append(items, more(length-shown, "item"))
	}
	if !p.ShowHidden {
		return items
	}
	for _, name := range [...]string{"BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset"} {
		items = append(items, p.slot(name, get(o, name), level))
	}
	// The buffer's bytes would repeat the elements.
	size := get(p.builtinGetter("Uint8Array", "buffer", o).ToObject(p.r.VM), "byteLength")
	buffer := p.paint("[ArrayBuffer]", styleSpecial)
	if !p.tooDeep(level + 1) {
		p.lastLevel = level + 1
		p.indent += 2
		buffer = p.layout(&shape{open: "ArrayBuffer {", close: "}"}, []string{p.slot("byteLength", size, level+1)}, level+1)
		p.indent -= 2
	}
	return append(items, p.paint("[buffer]", styleString)+": "+buffer)
}

// count is "1 item" or "2 items".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

func more(n int64, noun string) string { return "... " + count(n, "more "+noun) }
