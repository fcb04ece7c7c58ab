package matcher

import "strings"

// Flags are the letters after a pattern.
type Flags uint8

// The flags, in the order of Letters.
const (
	HasIndices Flags = 1 << iota
	Global
	IgnoreCase
	Multiline
	DotAll
	Unicode
	UnicodeSets
	Sticky
)

// Letters spells the flags, from the lowest bit.
const Letters = "dgimsuvy"

// ParseFlags reports false for an unknown or repeated letter, and for u with v.
func ParseFlags(letters string) (f Flags, ok bool) {
	for _, letter := range letters {
		i := strings.IndexRune(Letters, letter)
		if i < 0 || f.Has(1<<i) {
			return 0, false
		}
		f |= 1 << i
	}
	return f, !f.Has(Unicode) || !f.Has(UnicodeSets)
}

// Has reports whether f has any of flags.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// CodePoints reports whether a surrogate pair counts as one character.
func (f Flags) CodePoints() bool { return f.Has(Unicode | UnicodeSets) }

func (f Flags) String() string {
	var letters []byte
	for i := range len(Letters) {
		if f.Has(1 << i) {
			letters = append(letters, Letters[i])
		}
	}
	return string(letters)
}

func (f Flags) folding() folding {
	switch {
	case !f.Has(IgnoreCase):
		return nil
	case f.CodePoints():
		return unicodeFolding()
	}
	return unitFolding()
}
