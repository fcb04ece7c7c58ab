package peek

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// goja has four kinds of string: ASCII; UTF-16; one from Go, which it turns into either when
// it must; and a rope of two others, which it joins into a new one when it must.
//
// UTF-16 is a slice that starts with a byte order mark, and that has a unit beyond ASCII. So
// two strings that start at different places cannot share their units. A view gets around
// that: it is a rope of a slice that starts one unit early, and an empty string. goja does
// not read that first unit as it joins them, and never hands out one side of a rope.

type textLayout struct {
	wide, imported, rope      reflect.Type
	empty                     goja.String
	units                     uintptr // in a string from Go
	left, right, length, lock uintptr // in a rope
}

var texts = sync.OnceValue(func() *textLayout {
	var empty goja.StringBuilder
	wide, long := goja.StringFromUTF16([]uint16{'é'}), goja.StringFromUTF16(make([]uint16, 256))
	imported, rope := reflect.TypeOf(goja.New().ToValue("é")), reflect.TypeOf(long.Concat(wide))
	return &textLayout{
		wide: reflect.TypeOf(wide), imported: imported, rope: rope, empty: empty.String(), units: offset(imported, "u"),
		left: offset(rope, "left"), right: offset(rope, "right"), length: offset(rope, "length"), lock: offset(rope, "mu"),
	}
})

// A Text is the contents of a string, in one piece.
type Text struct {
	// Flat may be the inside of a view. It can be searched and cut, but no script may get it.
	Flat  goja.String
	units []uint16 // nil for ASCII; the first is not part of the text
}

// Viewed returns the Flat of v if v is a view, and otherwise v.
func Viewed(v goja.Value) goja.Value {
	l := texts()
	if reflect.TypeOf(v) != l.rope {
		return v
	}
	rope := reflect.ValueOf(v).UnsafePointer()
	lock := at[sync.Mutex](rope, l.lock)
	lock.Lock()
	left, right := *at[goja.String](rope, l.left), *at[goja.String](rope, l.right)
	lock.Unlock()
	if reflect.TypeOf(left) == l.wide && right == l.empty {
		return left
	}
	return v
}

// TextOf returns the contents of s. Those of a view are not copied.
func TextOf(s goja.String) Text {
	l := texts()
	if s = Viewed(s).(goja.String); reflect.TypeOf(s) == l.rope {
		s.Substring(0, 0) // joins it
		s = s.ToString().(goja.String)
	}
	switch v := reflect.ValueOf(s); v.Type() {
	case l.wide:
		return Text{s, unsafe.Slice((*uint16)(v.UnsafePointer()), v.Len())}
	case l.imported:
		s.Length() // converts it
		return Text{s, *at[[]uint16](v.UnsafePointer(), l.units)}
	}
	return Text{Flat: s}
}

// Units returns the text's UTF-16, which must not be changed, or nil if it is ASCII.
func (t Text) Units() []uint16 {
	if t.units == nil {
		return nil
	}
	return t.units[1:]
}

// ASCII returns the text's bytes, which must not be changed, or nil if it is UTF-16.
func (t Text) ASCII() []byte {
	if t.units != nil {
		return nil
	}
	ascii := t.Flat.String()
	return unsafe.Slice(unsafe.StringData(ascii), len(ascii))
}

// End is the address just past the text, which all its tails have in common.
func (t Text) End() uintptr {
	if t.units == nil {
		ascii := t.Flat.String()
		return uintptr(unsafe.Pointer(unsafe.StringData(ascii))) + uintptr(len(ascii))
	}
	return uintptr(unsafe.Pointer(&t.units[0])) + 2*uintptr(len(t.units))
}

// Share returns a part of a text that is not ASCII, without copying it. The part must have a unit beyond ASCII.
func (t Text) Share(start, end int) goja.String {
	l := texts()
	units := t.units[start : end+1 : end+1]
	inner := reflect.NewAt(l.wide, unsafe.Pointer(&units)).Elem().Interface().(goja.String)
	if units[0] == unistring.BOM {
		return inner
	}
	view := reflect.New(l.rope.Elem())
	rope := view.UnsafePointer()
	*at[goja.String](rope, l.left), *at[goja.String](rope, l.right), *at[int](rope, l.length) = inner, l.empty, end-start
	return view.Interface().(goja.String)
}
