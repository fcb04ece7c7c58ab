package repair

import (
	"math/bits"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja never copies a part of an ASCII string, so that one character keeps a megabyte alive.
// It always copies a part of any other, so that cutting lines off a text is quadratic.
// Here a short part is copied and a long one is shared, in both.

const (
	smallText = 128  // a string up to this length is left to the engine
	shortPart = 1023 // a part up to this length is always cheap to copy; one less than a power of two
)

// bounds reads a method's arguments.
type bounds func(text goja.String, call goja.FunctionCall) (start, end int)

func sliceBounds(text goja.String, call goja.FunctionCall) (start, end int) {
	start = position(call.Argument(0), text.Length(), 0)
	return start, max(start, position(call.Argument(1), text.Length(), text.Length()))
}

func substringBounds(text goja.String, call goja.FunctionCall) (start, end int) {
	start, end = within(call.Argument(0).ToInteger(), text.Length()), text.Length()
	if v := call.Argument(1); !goja.IsUndefined(v) {
		end = within(v.ToInteger(), end)
	}
	return min(start, end), max(start, end)
}

func substrBounds(text goja.String, call goja.FunctionCall) (start, end int) {
	start = position(call.Argument(0), text.Length(), 0)
	if v := call.Argument(1); !goja.IsUndefined(v) {
		return start, start + within(v.ToInteger(), text.Length()-start)
	}
	return start, text.Length()
}

func trimBounds(left, right bool) bounds {
	return func(text goja.String, _ goja.FunctionCall) (start, end int) {
		space := func(i int) bool { return strings.ContainsRune(goja.WhitespaceChars, rune(text.CharAt(i))) }
		end = text.Length()
		for left && start < end && space(start) {
			start++
		}
		for right && start < end && space(end-1) {
			end--
		}
		return start, end
	}
}

func cut(read bounds) peek.Amendment {
	return peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
		var c cutter
		return func(call goja.FunctionCall) goja.Value {
			s, ok := call.This.(goja.String)
			if !ok || s.Length() <= smallText {
				return engine(call)
			}
			text := peek.TextOf(s)
			start, end := read(text.Flat, call)
			if end-start == s.Length() {
				return s
			}
			return c.part(text, start, end)
		}
	})
}

// split copies the short pieces of an ASCII text. A script's own Symbol.split is left alone.
func split(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		pieces := engine(call)
		s, ok := call.This.(goja.String)
		if !ok || s.Length() <= smallText || !goja.IsString(call.Argument(0)) || peek.TextOf(s).Units() != nil {
			return pieces
		}
		list, _ := peek.Elements(pieces.(*goja.Object))
		for i, v := range list {
			switch piece := v.(goja.String); {
			case piece.Length() == 1:
				list[i] = characters()[piece.CharAt(0)]
			case piece.Length() < s.Length()/2:
				var b goja.StringBuilder
				b.WriteString(piece)
				list[i] = b.String()
			}
		}
		return pieces
	}
}

// A cutter remembers a little about the last few texts. It holds none of them, and
// what it remembers only steers its choices: an address may since have been reused.
type cutter struct {
	recent [4]parent
	next   int
}

type parent struct {
	end    uintptr
	copied int // units in the long parts that were copied
	wide   int // how far before its end a unit beyond ASCII was found
}

func (c *cutter) parent(end uintptr) *parent {
	for i := range c.recent {
		if c.recent[i].end == end {
			return &c.recent[i]
		}
	}
	c.next = (c.next + 1) % len(c.recent)
	c.recent[c.next] = parent{end: end}
	return &c.recent[c.next]
}

func (c *cutter) part(text peek.Text, start, end int) goja.String {
	share := c.shares(text, end-start)
	if text.Units() != nil {
		if share && end-start > shortPart && c.hasWide(text, start, end) {
			return text.Share(start, end)
		}
	} else if !share {
		var b goja.StringBuilder
		b.WriteSubstring(text.Flat, start, end)
		return b.String()
	}
	return text.Flat.Substring(start, end)
}

func (c *cutter) shares(text peek.Text, length int) bool {
	whole := text.Flat.Length()
	if length <= shortPart {
		// However often a text is cut, a part of it then holds no more than twice itself.
		return bits.Len(uint(length)) == bits.Len(uint(whole)) //nolint:gosec // lengths
	}
	if length > whole/8 {
		return true
	}
	// Copying all the tails of one text would be quadratic, so stop once it has been copied whole.
	p := c.parent(text.End())
	p.copied += length
	return p.copied > whole
}

// hasWide reports whether a part has a unit beyond ASCII. It looks from the
// end, so that one find serves while the text is cut from the front.
func (c *cutter) hasWide(text peek.Text, start, end int) bool {
	units, p := text.Units(), c.parent(text.End())
	i := len(units) - p.wide
	if i < start || i >= end || units[i] < utf8.RuneSelf {
		for i = end - 1; i >= start && units[i] < utf8.RuneSelf; {
			i--
		}
	}
	p.wide = len(units) - i
	if end < len(units) { // the part may be cut in its turn, and is known by its own end
		c.parent(text.End() - 2*uintptr(len(units)-end)).wide = end - i //nolint:gosec // a length
	}
	return i >= start
}

// search is for a method whose result holds nothing of its string, and which can so be given the inside of a view.
var search = peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		call.This = peek.Viewed(call.This)
		return engine(call)
	}
})

var character = peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		call.This = peek.Viewed(call.This)
		v := engine(call)
		if s, ok := v.(goja.String); ok && s.Length() == 1 && s.CharAt(0) < utf8.RuneSelf {
			return characters()[s.CharAt(0)]
		}
		return v
	}
})

var characters = sync.OnceValue(func() (all *[utf8.RuneSelf]goja.String) {
	all = new([utf8.RuneSelf]goja.String)
	for c := range uint16(utf8.RuneSelf) {
		all[c] = goja.StringFromUTF16([]uint16{c})
	}
	return all
})
