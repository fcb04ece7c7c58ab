package peek

import (
	"slices"
	"sync/atomic"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// goja grows a list of names for each object, which is a fifth of a record's size. But it
// copies a list that is marked as in use before it changes it, so records with the same names
// can share one that is marked for good. Such a list is never written to again.

const (
	// A list is shared only within these bounds, which keep recentNames small.
	maxSharedNames, maxSharedText = 24, 512
	// groupSize is how many entries a Go map takes before it first grows.
	groupSize = 8
)

var recentNames [64]atomic.Pointer[[]unistring.String]

// A Member is a property that is as assignment makes it.
type Member struct {
	Name  unistring.String
	Value goja.Value
}

// Define puts members on an ordinary object that no script has seen. It meets no setter, and
// __proto__ is a name like any other. A name that comes again keeps its place.
func Define(o *goja.Object, members []Member) {
	object, l := plainOf(o), engine()
	values, list := at[map[unistring.String]goja.Value](object, l.values), at[[]unistring.String](object, l.names)
	if len(*values) == 0 && len(members) > groupSize {
		*values = make(map[unistring.String]goja.Value, len(members))
	}
	var few [maxSharedNames]unistring.String
	names := append(slices.Grow(few[:0], len(*list)+len(members)), *list...)
	for _, m := range members {
		if (*values)[m.Name] = m.Value; len(*values) > len(names) {
			names = append(names, m.Name)
		}
	}
	*list = shared(names)
}

// shared returns a list with the same names, which may be another object's too.
func shared(names []unistring.String) []unistring.String {
	size, hash := 0, uint(0)
	for _, name := range names {
		if size += len(name); name != "" {
			hash = 31*hash + uint(len(name)) + uint(name[0]) + uint(name[len(name)-1])
		}
	}
	if len(names) > maxSharedNames || size > maxSharedText {
		return append([]unistring.String(nil), names...)
	}
	slot := &recentNames[hash%uint(len(recentNames))]
	if known := slot.Load(); known != nil && slices.Equal(*known, names) {
		return *known
	}
	list := append(append(make([]unistring.String, 0, len(names)+1), names...), inUse)[:len(names)]
	slot.Store(&list)
	return list
}
