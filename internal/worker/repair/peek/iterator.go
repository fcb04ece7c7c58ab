package peek

import "github.com/dop251/goja"

// Entries is the content of a Map or a Set, or what an iterator over one has yet to give.
type Entries struct {
	Keys   []goja.Value // nil unless Pairs
	Values []goja.Value
	Pairs  bool // a Map, or an iterator made by entries()
	Total  int  // how many there are, listed or not
}

// Remaining lists up to limit of the entries that a MapIterator or a SetIterator has left, without advancing it.
func Remaining(iterator *goja.Object, limit int) Entries {
	const yieldsKeys, yieldsPairs = 0, 2
	yields, cursor := field(inside(iterator), "kind").Int(), field(inside(iterator), "iter")
	list := Entries{Pairs: yields == yieldsPairs}
	if cursor.IsNil() || field(cursor, "m").IsNil() { // it has ended
		return list
	}

	// The cursor is at the entry last given. If that was deleted since, an earlier one leads on.
	entry, collection := field(cursor, "cur"), field(cursor, "m")
	for !entry.IsNil() && read[goja.Value](entry, "key") == nil {
		entry = field(entry, "iterPrev")
	}
	fromStart := entry.IsNil()
	if fromStart {
		entry = field(collection, "iterFirst")
	} else {
		entry = field(entry, "iterNext")
	}
	for ; !entry.IsNil(); entry = field(entry, "iterNext") {
		if list.Total >= limit && fromStart {
			list.Total = read[int](collection, "size")
			break
		}
		if list.Total++; list.Total > limit {
			continue
		}
		key, value := read[goja.Value](entry, "key"), read[goja.Value](entry, "value")
		if value == nil || yields == yieldsKeys { // a Set has only keys
			value = key
		}
		if list.Pairs {
			list.Keys = append(list.Keys, key)
		}
		list.Values = append(list.Values, value)
	}
	return list
}
