package inspect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Width is the number of terminal columns that text takes up. Escape sequences take none.
func Width(text string) int { return columnsOf(stripControls(text)) }

func (p *printer) width(text string) int {
	if p.Colors {
		return Width(text)
	}
	return columnsOf(text)
}

func columnsOf(text string) (n int) {
	for i := range len(text) {
		c := text[i]
		if c >= 0x7f {
			for _, r := range norm.NFC.String(text[i:]) {
				n += runeWidth(r)
			}
			break
		}
		if c >= ' ' {
			n++
		}
	}
	return n
}

func runeWidth(r rune) int {
	const softHyphen, firstFlagLetter, lastFlagLetter = 0xad, 0x1f1e6, 0x1f1ff
	switch kind := width.LookupRune(r).Kind(); {
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth, r >= firstFlagLetter && r <= lastFlagLetter:
		return 2
	case r != softHyphen && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Me, unicode.Mn):
		return 0
	}
	return 1
}

// length16 is the length that JavaScript gives for text.
func length16(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// compareUTF16 orders strings as JavaScript does.
func compareUTF16(a, b string) int {
	for a != "" && b != "" {
		x, size := utf8.DecodeRuneInString(a)
		if y, _ := utf8.DecodeRuneInString(b); x != y {
			return slices.Compare(utf16.AppendRune(nil, x), utf16.AppendRune(nil, y))
		}
		a, b = a[size:], b[min(size, len(b)):]
	}
	return len(a) - len(b)
}

// stripControls removes terminal escape sequences.
func stripControls(text string) string {
	var out []byte
	for {
		start := strings.IndexAny(text, "\x1b\u009b")
		if start < 0 {
			break
		}
		_, size := utf8.DecodeRuneInString(text[start:])
		body := start + size
		if n := sequenceLength(text[body:]); n > 0 {
			out, text = append(out, text[:start]...), text[body+n:]
		} else {
			out, text = append(out, text[:body]...), text[body:]
		}
	}
	if out == nil {
		return text
	}
	return string(out) + text
}

// sequenceLength is the length of the escape sequence whose introducer comes just before s, or 0 if there is none.
func sequenceLength(s string) int {
	// An operating system command, such as a hyperlink, runs to a terminator.
	if strings.HasPrefix(s, "]") {
		if end := strings.IndexAny(s, "\a\x1b\u009b\u009c"); end > 0 {
			for _, terminator := range [...]string{"\a", "\x1b\\", "\u009c"} {
				if strings.HasPrefix(s[end:], terminator) {
					return end + len(terminator)
				}
			}
		}
	}
	// Any other has a prefix, numeric parameters and a final character, which may be a digit.
	parameters := strings.TrimLeft(s, "[]()#;?")
	rest := strings.TrimLeft(parameters, "0123456789;:")
	if rest != "" && strings.IndexByte("ABCDEFGHIJKLMNOPRSTZcfghijklmnqrstuy=><~", rest[0]) >= 0 {
		return len(s) - len(rest) + 1
	}
	if digits := strings.TrimRight(parameters[:len(parameters)-len(rest)], ";:"); digits != "" {
		return len(s) - len(parameters) + len(digits)
	}
	return 0
}
