package peek

import (
	"maps"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/dop251/goja"
)

// goja keeps the entries of a WeakMap or a WeakSet in their keys. It gives the collection a
// cleanup for each, to take them out again, and Go keeps those in a list that it searches.
// An entry that is made here has none: one cleanup serves the whole collection.

// These have the layout of goja's weakMap, weakMapRefs and weakMapRefsValue.
type (
	weakCollection struct{ _ [16]byte }
	weakKey        struct {
		entries map[weak.Pointer[weakCollection]]*weakEntry
		sync.Mutex
	}
	weakEntry struct {
		_ goja.Value
		_ [2]runtime.Cleanup
	}
)

// A roll lists the keys that a collection has had.
type roll struct {
	sync.Mutex
	keys   map[weak.Pointer[weakKey]]struct{}
	living int // how many there were when the dead were last struck off
}

// rolls has a *roll for the weak.Pointer of each collection.
var rolls sync.Map

//go:linkname weakKeyOf github.com/dop251/goja.(*Runtime).getWeakMapRefs
func weakKeyOf(vm *goja.Runtime, v goja.Value, create bool) *weakKey

// ReserveEntry makes an entry for key, to which the engine has only to give a value. It does
// nothing unless collection is of that kind, which is WeakMap or WeakSet, and key can be held weakly.
func ReserveEntry(vm *goja.Runtime, kind Kind, collection, key goja.Value) {
	if KindOf(collection) != kind {
		return
	}
	k := weakKeyOf(vm, key, true)
	if k == nil {
		return
	}
	// In both kinds it follows the ordinary object.
	c := (*weakCollection)(unsafe.Add(inside(collection.(*goja.Object)).UnsafePointer(), engine().plain.Elem().Size()))
	id := weak.Make(c)
	k.Lock()
	defer k.Unlock()
	if k.entries[id] != nil {
		return
	}
	k.entries[id] = new(weakEntry)
	known, ok := rolls.Load(id)
	if !ok {
		known = &roll{keys: map[weak.Pointer[weakKey]]struct{}{}}
		rolls.Store(id, known)
		runtime.AddCleanup(c, dropEntries, id)
	}
	known.(*roll).add(weak.Make(k))
	runtime.KeepAlive(c)
}

func (r *roll) add(key weak.Pointer[weakKey]) {
	r.Lock()
	defer r.Unlock()
	if r.keys[key] = struct{}{}; len(r.keys) > 2*r.living+fewKeys {
		maps.DeleteFunc(r.keys, func(key weak.Pointer[weakKey], _ struct{}) bool { return key.Value() == nil })
		r.living = len(r.keys)
	}
}

// dropEntries runs on another goroutine, once nothing can reach the collection.
func dropEntries(id weak.Pointer[weakCollection]) {
	known, _ := rolls.LoadAndDelete(id)
	r := known.(*roll)
	r.Lock()
	defer r.Unlock()
	for key := range r.keys {
		if k := key.Value(); k != nil {
			k.Lock()
			delete(k.entries, id)
			k.Unlock()
		}
	}
}
