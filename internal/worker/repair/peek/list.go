package peek

import (
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// A List is an array whose elements can be moved without any script being able to tell how.
// It holds only until script code next runs.
type List struct {
	object *goja.Object
	array  unsafe.Pointer
}

// ListOf returns v as a List, if it is an array that may grow and shrink, that has no element
// with unusual attributes, and that inherits no element. It may have holes.
func ListOf(v goja.Value) (List, bool) {
	p, array := places(), arrayOf(v)
	if array == nil || *at[int](array, p.specials) != 0 || locked(array) {
		return List{}, false
	}
	list := List{v.(*goja.Object), array}
	if int(*at[uint32](array, p.length)) != len(list.Elements()) {
		return List{}, false
	}
	for o := list.object.Prototype(); o != nil; o = o.Prototype() {
		h, structure := holderOf(o)
		if h == nil {
			return List{}, false
		}
		if base := unsafe.Add(structure, h.base); *at[int](base, p.indices) != 0 || addedIndex(base) {
			return List{}, false
		}
	}
	return list, true
}

func arrayOf(v goja.Value) unsafe.Pointer {
	if o, ok := v.(*goja.Object); ok {
		if self := inside(o); self.Type() == engine().array {
			return self.UnsafePointer()
		}
	}
	return nil
}

func locked(array unsafe.Pointer) bool {
	return !*at[bool](array, engine().base+places().extensible) || !*at[bool](array, places().lengthWritable)
}

// Elements returns the engine's own slice, in which a hole is nil.
func (a List) Elements() []goja.Value { return *at[[]goja.Value](a.array, engine().elements) }

// PlainSpecies reports whether the array's methods would make ordinary arrays, and run no script code to do so.
func (a List) PlainSpecies() bool {
	const name = "constructor"
	prototype := a.object.Prototype()
	if prototype == nil || (*at[map[unistring.String]goja.Value](a.array, engine().base+engine().values))[name] != nil {
		return false
	}
	h, structure := holderOf(prototype)
	if h != &places().holders[2] { // Array.prototype
		return false
	}
	if _, made := h.values(structure)[name]; !made {
		prototype.Get(name)
	}
	constructor := OwnData(prototype, name)
	return ownSpecies(constructor) && OwnData(constructor.(*goja.Object), "prototype") == goja.Value(prototype)
}

// Replace puts items in the place of count elements from start. It moves whichever are
// fewer, the elements before them or those after, so work at either end takes constant time.
func (a List) Replace(start, count int, items []goja.Value) {
	var few [4]goja.Value
	items = append(few[:0], items...) // through apply, they may be the array's own slice
	old := a.Elements()
	end, growth := start+count, len(items)-count
	*at[int](a.array, places().count) += len(items) - present(old[start:end])

	var elements []goja.Value
	switch front := start < len(old)-end; {
	case growth <= 0 && front:
		elements = old[-growth:]
		copy(elements, old[:start])
		clear(old[:-growth])
	case growth <= 0:
		elements = old[:len(old)+growth]
		copy(elements[end+growth:], old[end:])
		clear(old[len(elements):])
	case front && len(old) >= shortList:
		elements = growFront(old, growth)
		copy(elements, elements[growth:growth+start])
	default:
		elements = append(old, items[:growth]...) //nolint:gocritic // old is not used again but to be read
		copy(elements[end+growth:], old[end:])
	}
	copy(elements[start:], items)
	if len(elements) == 0 && cap(elements) > shortList {
		elements = nil
	}
	a.set(elements)
}

// shortList is the length below which room in front is not worth its memory.
const shortList = 32

// A store is all the memory that an array's slice is the end of. A slice cannot tell what
// lies before it, so growFront leaves this in the last slot of the capacity. goja never
// reads a slot beyond the length, and writes to the last one as it takes it into use.
type store struct {
	goja.Value
	whole []goja.Value
}

// growFront returns elements with n more slots before them.
func growFront(elements []goja.Value, n int) []goja.Value {
	if last := cap(elements) - 1; last >= len(elements) {
		slot := &elements[:last+1][last]
		if s, ok := (*slot).(*store); ok && slot == &s.whole[len(s.whole)-1] {
			if room := len(s.whole) - cap(elements); room >= n {
				return s.whole[room-n : room+len(elements)]
			}
		}
	}
	room := n + len(elements)/2
	whole := make([]goja.Value, room+len(elements)+len(elements)/4+1)
	whole[len(whole)-1] = &store{whole: whole}
	copy(whole[room:], elements)
	return whole[room-n : room+len(elements)]
}

// Recount corrects an array's count of its elements, by which goja decides that there are no
// holes and takes its short cuts. It passes over any other value.
func Recount(v goja.Value) {
	if array := arrayOf(v); array != nil {
		*at[int](array, places().count) = present(*at[[]goja.Value](array, engine().elements))
	}
}

// UncountLast takes an array's last element off its count, if it is one that goja's pop leaves on it.
func UncountLast(v goja.Value) {
	if array := arrayOf(v); array != nil {
		l, p := engine(), places()
		elements := *at[[]goja.Value](array, l.elements)
		if n := len(elements); n > 0 && n == int(*at[uint32](array, p.length)) && !l.unusual(elements[n-1]) {
			*at[int](array, p.count)--
		}
	}
}

// Undercount keeps goja from its short cuts on an array that may not grow, as they do not look.
func Undercount(v goja.Value) {
	if array := arrayOf(v); array != nil && locked(array) {
		*at[int](array, places().count) = -1
	}
}

func present(elements []goja.Value) (n int) {
	for _, v := range elements {
		if v != nil {
			n++
		}
	}
	return n
}

// Fill makes elements, which the caller must not use again, the contents of a new and empty array.
func Fill(empty *goja.Object, elements []goja.Value) {
	List{empty, arrayOf(empty)}.set(elements)
	Recount(empty)
}

func (a List) set(elements []goja.Value) {
	*at[[]goja.Value](a.array, engine().elements) = elements
	*at[uint32](a.array, places().length) = uint32(len(elements)) //nolint:gosec // no worker has the memory for 2³² elements
}
