package compile

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// nowhere is the origin of text that the caller did not write.
const nowhere = -1

// A text is source code at some stage of compilation, with the way back to
// what the caller wrote.
type text struct {
	code string
	// origin maps a byte offset in code to one in the caller's source, or to nowhere.
	origin func(offset int) int
}

// An edit replaces the bytes [from, to). The new text has the origin of the
// first byte that it replaces, or none if it is an insertion.
type edit struct {
	from, to int
	with     string
}

func insert(at int, s string) edit { return edit{at, at, s} }

// edit applies edits, which must not overlap. Insertions at one offset keep their order.
func (t text) edit(edits ...edit) text {
	if len(edits) == 0 {
		return t
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int {
		if a.from != b.from {
			return a.from - b.from
		}
		return a.to - b.to
	})
	size := len(t.code)
	for _, e := range edits {
		size += len(e.with)
	}
	var b strings.Builder
	b.Grow(size)
	starts := make([]int, len(edits))
	done := 0
	for i, e := range edits {
		b.WriteString(t.code[done:e.from])
		starts[i] = b.Len()
		b.WriteString(e.with)
		done = e.to
	}
	b.WriteString(t.code[done:])

	return text{b.String(), func(offset int) int {
		i := sort.SearchInts(starts, offset+1) - 1
		if i < 0 {
			return t.origin(offset)
		}
		e := edits[i]
		if past := offset - starts[i] - len(e.with); past >= 0 {
			return t.origin(e.to + past)
		}
		if e.from == e.to {
			return nowhere
		}
		return t.origin(e.from)
	}}
}

// wrap puts head before the text and tail after it.
func (t text) wrap(head, tail string) text {
	return t.edit(insert(0, head), insert(len(t.code), tail))
}

// A lineIndex converts between byte offsets and lines and columns, each in
// logarithmic time, so that many positions on one long line stay cheap.
type lineIndex struct {
	size   int
	starts []int      // the offset of each line
	wide   []wideRune // every character outside ASCII
}

// A wideRune records where a character ends, in bytes and in UTF-16 units.
type wideRune struct{ bytes, units int }

func indexLines(s string) *lineIndex {
	x := &lineIndex{size: len(s), starts: []int{0}}
	units := 0
	for i := 0; i < len(s); {
		r, n := utf8.DecodeRuneInString(s[i:])
		i += n
		units++
		if r > 0xFFFF {
			units++
		}
		if n > 1 {
			x.wide = append(x.wide, wideRune{i, units})
		}
		if isLineBreak(r) && (r != '\r' || !strings.HasPrefix(s[i:], "\n")) {
			x.starts = append(x.starts, i)
		}
	}
	return x
}

const lineBreaks = "\n\r\u2028\u2029"

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }

// units counts the UTF-16 units before offset.
func (x *lineIndex) units(offset int) int {
	i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].bytes > offset }) - 1
	if i < 0 {
		return offset
	}
	return x.wide[i].units + offset - x.wide[i].bytes
}

// position gives the line and the UTF-16 column of offset, both from 1.
func (x *lineIndex) position(offset int) (line, column int) {
	if offset < 0 || offset > x.size {
		return 0, 0
	}
	line = sort.SearchInts(x.starts, offset+1)
	return line, x.units(offset) - x.units(x.starts[line-1]) + 1
}

// atByte gives the offset of a line and a column in bytes, both from 0.
func (x *lineIndex) atByte(line, column int) int {
	if line < 0 || line >= len(x.starts) || column < 0 || column > x.size-x.starts[line] {
		return nowhere
	}
	return x.starts[line] + column
}

// atUnit gives the offset of a line and a column in UTF-16 units, both from 0.
func (x *lineIndex) atUnit(line, column int) int {
	if line < 0 || line >= len(x.starts) || column < 0 {
		return nowhere
	}
	offset := x.units(x.starts[line]) + column
	if i := sort.Search(len(x.wide), func(i int) bool { return x.wide[i].units > offset }) - 1; i >= 0 {
		offset += x.wide[i].bytes - x.wide[i].units
	}
	return min(offset, x.size)
}
