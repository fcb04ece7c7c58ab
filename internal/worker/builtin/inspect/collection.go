package inspect

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Collection lists what a Map or a Set holds, or what an iterator over one has left, without advancing it.
// It reports false for any other object.
func Collection(r *realm.Realm, o *goja.Object) (Entries, bool) {
	p := printer{r: r}
	switch k := kindOf(o); k {
	case kindMap, kindSet:
		return p.entries(o, k, math.MaxInt), true
	case kindMapIterator, kindSetIterator:
		list, ok := remaining(o, math.MaxInt)
		if k == kindSetIterator && list.Pairs { // a table shows these flat
			list = Entries{Values: interleave(list.Keys, list.Values), Total: 2 * list.Total}
		}
		return list, ok
	}
	return Entries{}, false
}

func interleave(a, b []goja.Value) (both []goja.Value) {
	for i := range a {
		both = append(both, a[i], b[i])
	}
	return both
}

// entries lists up to limit entries of a Map or a Set.
func (p *printer) entries(o *goja.Object, k kind, limit int) Entries {
	class, method := "Set", "Set.prototype.values"
	if k == kindMap {
		class, method = "Map", "Map.prototype.entries"
	}
	list := Entries{Pairs: k == kindMap, Total: int(p.builtinGetter(class, "size", o).ToInteger())}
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
	case kindArray:
		length := get(o, "length").ToInteger()
		s.fallback, s.open, s.close, s.list, s.keys = "Array", "[", "]", o, p.listKeys(o)
		if s.class != "Array" || s.tag != "" {
			s.open = s.title("Array", sizeText(length)) + " ["
		}
		if length > 0 {
			s.items = func() []string { return p.arrayItems(o, length, level) }
		}
	case kindTypedArray:
		length := p.builtinGetter("Uint8Array", "length", o).ToInteger()
		s.fallback = p.call("Reflect.get", goja.Undefined(), p.r.Intrinsic("Uint8Array.prototype"), goja.SymToStringTag, o).String()
		s.open, s.close, s.list, s.keys = s.title(s.fallback, sizeText(length))+" [", "]", o, p.listKeys(o)
		if length > 0 || p.ShowHidden {
			s.items = func() []string { return p.typedItems(o, length, level) }
		}
	case kindMap, kindSet:
		if s.fallback = "Set"; s.kind == kindMap {
			s.fallback = "Map"
		}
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
	if s.kind == kindMapIterator {
		name = "Map Iterator"
	}
	if s.tag != "" && s.tag != name {
		name = s.tag + "] [" + name
	}
	list, ok := remaining(o, p.MaxArrayLength)
	if list.Pairs {
		name = strings.TrimSuffix(name, "Iterator") + "Entries"
	}
	s.open, s.keys, s.items = "["+name+"] {", p.ownKeys(o), p.unknownItems
	if ok {
		s.items = func() []string { return p.entryItems(list, level, p.pair) }
	}
}

func (p *printer) entryItems(list Entries, level int, join func(key, value string, level int) string) []string {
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
		end := p.endOfHole(o, i, length)
		items = append(items, p.paint("<"+count(end-i, "empty item")+">", styleUndefined))
		i = end
	}
	if i < length {
		items = append(items, more(length-i, "item"))
	}
	return items
}

// endOfHole gives the first index after start at which o has an element, or length.
func (p *printer) endOfHole(o *goja.Object, start, length int64) int64 {
	if end, ok := nextIndex(o, start+1, length); ok {
		return end
	}
	for _, key := range o.GetOwnPropertyNames() {
		if i, ok := ArrayIndex(key); ok && i > start {
			return min(i, length)
		}
	}
	return length
}

// ArrayIndex gives the index that a property key stands for, if it is one.
func ArrayIndex(key string) (int64, bool) {
	if key == "" || key[0] < '0' || key[0] > '9' || key[0] == '0' && len(key) > 1 {
		return 0, false
	}
	i, err := strconv.ParseUint(key, 10, 32)
	return int64(i), err == nil && i < math.MaxUint32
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

// IsList reports whether o is an array or a typed array.
func IsList(o *goja.Object) bool {
	k := kindOf(o)
	return k == kindArray || k == kindTypedArray
}
