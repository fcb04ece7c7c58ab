package peek

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// An ordinary object has a slice of its names. A start of it is known to be in order, and
// a start of that is the indices.

// fewKeys is how many names goja may be left to move one at a time.
const fewKeys = 64

func isIndex(name unistring.String) bool {
	_, ok := ArrayIndex(string(name))
	return ok
}

// addedIndex reports whether the names that are not known to be in order have an index
// among them. If not, they are in order, and that is noted.
func addedIndex(object unsafe.Pointer) bool {
	names, sorted := *at[[]unistring.String](object, engine().names), at[int](object, places().sorted)
	if slices.ContainsFunc(names[*sorted:], isIndex) {
		return true
	}
	*sorted = len(names)
	return false
}

func plainOf(v goja.Value) unsafe.Pointer {
	if o, ok := v.(*goja.Object); ok {
		if self := inside(o); self.Type() == engine().plain {
			return self.UnsafePointer()
		}
	}
	return nil
}

// OrderKeys sorts the indices among an ordinary object's names, before goja would do so
// by insertion. It passes over any other value.
func OrderKeys(v goja.Value) {
	if object := plainOf(v); object != nil {
		orderKeys(object)
	}
}

func orderKeys(object unsafe.Pointer) {
	names := at[[]unistring.String](object, engine().names)
	sorted := at[int](object, places().sorted)
	if len(*names)-*sorted <= fewKeys || !addedIndex(object) {
		return
	}
	type numbered struct {
		index int64
		name  unistring.String
	}
	indices := make([]numbered, 0, len(*names))
	for _, name := range *names {
		if i, ok := ArrayIndex(string(name)); ok {
			indices = append(indices, numbered{i, name})
		}
	}
	slices.SortFunc(indices, func(a, b numbered) int { return cmp.Compare(a.index, b.index) })
	ordered := make([]unistring.String, 0, len(*names)+1) // a loop may be reading the old slice
	for _, n := range indices {
		ordered = append(ordered, n.name)
	}
	for _, name := range *names {
		if !isIndex(name) {
			ordered = append(ordered, name)
		}
	}
	*names, *sorted, *at[int](object, places().indices) = ordered, len(ordered), len(indices)
}

// inUse is what goja puts in the last slot of the capacity while a loop reads the names.
const inUse = " "

// Delete removes a property that is as assignment makes it from a large ordinary object, and
// otherwise does nothing. It moves the names between the one that find gives and the nearer end.
func Delete(v, key goja.Value, find func(names []unistring.String, name unistring.String) int) {
	object, l := plainOf(v), engine()
	if object == nil {
		return
	}
	place := at[[]unistring.String](object, l.names)
	names := *place
	if len(names) <= fewKeys || cap(names) > len(names) && names[:cap(names)][cap(names)-1] == inUse {
		return
	}
	name, ok := NameOf(key)
	values := *at[map[unistring.String]goja.Value](object, l.values)
	if !ok || l.unusual(values[name]) {
		return
	}
	delete(values, name)
	i, last := find(names, name), len(names)-1
	if i < last-i {
		copy(names[1:], names[:i])
		names[0], *place = "", names[1:]
	} else {
		copy(names[i:], names[i+1:])
		names[last], *place = "", names[:last]
	}
	for _, start := range []*int{at[int](object, places().sorted), at[int](object, places().indices)} {
		if i < *start {
			*start--
		}
	}
}

// NameOf gives the name that a string or a number stands for.
func NameOf(key goja.Value) (unistring.String, bool) {
	s, ok := key.(goja.String)
	if !ok {
		if goja.IsNumber(key) {
			return unistring.String(key.String()), true
		}
		return "", false
	}
	text := TextOf(s)
	if text.units == nil {
		return unistring.String(text.Flat.String()), true
	}
	return unistring.FromUtf16(append([]uint16{unistring.BOM}, text.units[1:]...)), true
}
