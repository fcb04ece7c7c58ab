package matcher

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf16"
)

// A span is a range of characters, with both its ends.
type span struct{ low, high rune }

// A set is spans that are in order and do not touch.
type set []span

var (
	digits     = set{{'0', '9'}}
	wordChars  = set{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}
	lineBreaks = set{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}
	spaces     = set{
		{'\t', '\r'}, {' ', ' '}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x2000, 0x200A}, {0x2028, 0x2029},
		{0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF},
	}
)

// IsSpace reports whether \s matches c.
func IsSpace(c rune) bool { return spaces.has(c) }

// tidy makes a set of any spans, in place.
func (s set) tidy() set {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	merged := s[:0]
	for _, r := range s {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s set) has(c rune) bool {
	for len(s) > 0 {
		switch middle := len(s) / 2; {
		case c < s[middle].low:
			s = s[:middle]
		case c > s[middle].high:
			s = s[middle+1:]
		default:
			return true
		}
	}
	return false
}

func (s set) complement() set {
	others, from := make(set, 0, len(s)+1), rune(0)
	for _, r := range s {
		if r.low > from {
			others = append(others, span{from, r.low - 1})
		}
		from = r.high + 1
	}
	if from <= unicode.MaxRune {
		others = append(others, span{from, unicode.MaxRune})
	}
	return others
}

func (s set) without(other set) set { return append(s.complement(), other...).tidy().complement() }

// A filter tells from one unit of text that a part of a pattern cannot match there.
// It is exact for ASCII. Other units share the upper bits, by their low seven.
type filter struct {
	bits  [4]uint64
	empty bool // the part may match without reading on
}

var passAll = filter{empty: true}

func (f *filter) has(u uint16) bool {
	if u >= 0x80 {
		u |= 0x80
	}
	return f.bits[uint8(u)>>6]>>(u&63)&1 != 0
}

func (f *filter) add(low, high rune) {
	for c := low; c <= min(high, 0x7F); c++ {
		f.bits[c>>6] |= 1 << (c & 63)
	}
	for c, n := max(low, 0x80), 0; c <= high && n < 0x80; c, n = c+1, n+1 {
		f.bits[2+c>>6&1] |= 1 << (c & 63)
	}
}

func (s set) filter() (f filter) {
	for _, r := range s {
		if r.low >= 0x80 && f.bits[2]&f.bits[3] == ^uint64(0) {
			break
		}
		f.add(r.low, min(r.high, 0xFFFF))
		if r.high > 0xFFFF {
			low, _ := utf16.EncodeRune(max(r.low, 0x10000))
			high, _ := utf16.EncodeRune(r.high)
			f.add(low, high)
		}
	}
	return f
}

func (f filter) or(other filter) filter {
	for i := range f.bits {
		f.bits[i] |= other.bits[i]
	}
	f.empty = f.empty || other.empty
	return f
}

// then gives the filter of f's part followed by next's.
func (f filter) then(next filter) filter {
	if !f.empty {
		return f
	}
	f.empty = false
	return f.or(next)
}

func (f filter) overlaps(other filter) bool {
	for i := range f.bits {
		if f.bits[i]&other.bits[i] != 0 {
			return true
		}
	}
	return f.empty || other.empty
}
