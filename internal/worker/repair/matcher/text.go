package matcher

import (
	"math"
	"unicode/utf16"
)

// MaxText is the length of the longest text that can be searched.
const MaxText = math.MaxInt32 - 1

// A Text is what is searched, where it lies. It has one of the two forms.
type Text struct {
	ASCII []byte
	Units []uint16
}

// Len counts units.
func (t Text) Len() int { return len(t.ASCII) + len(t.Units) }

// Next gives the position after the character at i, which may be beyond the end.
func (t Text) Next(i int, codePoints bool) int {
	if codePoints && splitsPair(t.Units, i+1) {
		return i + 2
	}
	return i + 1
}

type unit interface{ byte | uint16 }

func isLead(c rune) bool  { return c&^0x3FF == 0xD800 }
func isTrail(c rune) bool { return c&^0x3FF == 0xDC00 }

func splitsPair[U unit](text []U, at int) bool {
	return 0 < at && at < len(text) && isTrail(rune(text[at])) && isLead(rune(text[at-1]))
}

// after gives the character that starts at a position, and where it ends.
func after[U unit](text []U, at int, codePoints bool) (rune, int) {
	if codePoints && splitsPair(text, at+1) {
		return utf16.DecodeRune(rune(text[at]), rune(text[at+1])), at + 2
	}
	return rune(text[at]), at + 1
}

// read gives the next character in either direction, or end, and the position beyond it.
func read[U unit](text []U, at int, backward, codePoints bool) (rune, int) {
	switch {
	case backward && at == 0, !backward && at == len(text):
		return end, at
	case !backward:
		return after(text, at, codePoints)
	case codePoints && splitsPair(text, at-1):
		return utf16.DecodeRune(rune(text[at-2]), rune(text[at-1])), at - 2
	}
	return rune(text[at-1]), at - 1
}

func allows[U unit](f *filter, text []U, at int) bool {
	return f.empty || at < len(text) && f.has(uint16(text[at]))
}

func (i *instruction) has(c rune) bool {
	if uint32(c) < 0x80 {
		return i.first.has(uint16(c))
	}
	return i.set.has(c)
}

// take reads up to most members of i's set, and says how many.
func take[U unit](i *instruction, text []U, at int, most int32, codePoints bool) (int, int32) {
	n := int32(0)
	for ; n < most; n++ {
		if !i.backward && at < len(text) && text[at] < 0x80 {
			if !i.first.has(uint16(text[at])) {
				break
			}
			at++
		} else if c, next := read(text, at, i.backward, codePoints); i.has(c) {
			at = next
		} else {
			break
		}
	}
	return at, n
}

func takeText[U unit](i *instruction, text []U, at int) (int, bool) {
	from, next := at, at+len(i.text)
	if i.backward {
		from, next = at-len(i.text), at-len(i.text)
	}
	if next < 0 || next > len(text) {
		return at, false
	}
	for n, u := range i.text {
		if uint16(text[from+n]) != u {
			return at, false
		}
	}
	return next, true
}

// takeAgain reads what a group has captured. A group that has not matches the empty text.
func takeAgain[U unit](i *instruction, text []U, at int, registers []int32) (int, bool) {
	var captured []U
	for _, group := range i.groups {
		if from, to := registers[2*group], registers[2*group+1]; from >= 0 && to >= 0 {
			captured = text[from:to]
		}
	}
	f, codePoints, n := i.flags.folding(), i.flags.CodePoints(), 0
	if i.backward {
		n = len(captured)
	}
	for {
		var want, got rune
		if want, n = read(captured, n, i.backward, codePoints); want == end {
			return at, true
		}
		if got, at = read(text, at, i.backward, codePoints); got != want && f.canonical(got) != f.canonical(want) {
			return at, false
		}
	}
}
