package redact

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An escaping is a way to write a character as several. Encoders differ in what
// they escape, so the text is decoded rather than the secret encoded.
type escaping uint8

const (
	verbatim    escaping = iota
	backslashes          // JSON and JavaScript strings
	joinedLines          // the same, and console.log's 'a\n' + 'b'
	percents             // URLs
)

const (
	// maxIndent is the deepest indentation of a joined line.
	maxIndent = 128
	// incomplete is the size of an escape that the text ends in.
	incomplete = -1
)

// A decoder undoes one escaping in a text that comes in pieces, and remembers
// where each decoded byte came from.
type decoder struct {
	escaping escaping
	pending  string // the beginning of an escape
	in, out  int    // bytes consumed and produced
	marks    []mark // one after each escape
}

type mark struct{ in, out int }

func (d *decoder) reset() { *d = decoder{escaping: d.escaping, marks: d.marks[:0]} }

func (d *decoder) decode(text string, end ending) string {
	text, d.pending = d.pending+text, ""
	lead := byte('\\')
	if d.escaping == percents {
		lead = '%'
	}
	var plain []byte
	done := 0
	for at := 0; d.escaping != verbatim; {
		i := strings.IndexByte(text[at:], lead)
		if i < 0 {
			break
		}
		at += i
		r, size := d.read(text[at:], end)
		if size == incomplete && end != closed {
			text, d.pending = text[:at], text[at:]
			break
		}
		if size <= 0 {
			at++
			continue
		}
		if plain == nil {
			plain = make([]byte, 0, len(text))
		}
		if plain = append(plain, text[done:at]...); d.escaping == percents {
			plain = append(plain, byte(r))
		} else {
			plain = utf8.AppendRune(plain, r)
		}
		at += size
		done = at
		d.marks = append(d.marks, mark{d.in + at, d.out + len(plain)})
	}
	d.in += len(text)
	if done > 0 {
		text = string(append(plain, text[done:]...))
	}
	d.out += len(text)
	return text
}

// source turns an offset in the decoded text into one in the text given.
func (d *decoder) source(out int) int {
	if i := d.marksUpTo(out); i > 0 {
		return d.marks[i-1].in + out - d.marks[i-1].out
	}
	return out
}

// forget drops what source needs only for offsets before out.
func (d *decoder) forget(out int) { d.marks = d.marks[max(0, d.marksUpTo(out)-1):] }

func (d *decoder) marksUpTo(out int) int {
	return sort.Search(len(d.marks), func(i int) bool { return d.marks[i].out > out })
}

// read decodes the escape that s starts with. Its size is 0 if there is none.
func (d *decoder) read(s string, end ending) (r rune, size int) {
	if d.escaping == percents {
		return readHex(s, 1, 2)
	}
	if len(s) < 2 {
		return 0, incomplete
	}
	switch s[1] {
	case 'x':
		return readHex(s, 2, 2)
	case 'u':
		return readUnicode(s, end)
	case 'n':
		if d.escaping == joinedLines {
			switch n := readJoint(s[2:]); {
			case n != incomplete:
				return '\n', 2 + n
			case end == open:
				return 0, incomplete
			case end == cutShort:
				return '\n', len(s)
			}
		}
		return '\n', 2
	}
	if i := strings.IndexByte("bfrtv\"'`/\\", s[1]); i >= 0 {
		return rune("\b\f\r\t\v\"'`/\\"[i]), 2
	}
	return 0, 0
}

func readUnicode(s string, end ending) (rune, int) {
	r, size := readHex(s, 2, 4)
	if size <= 0 || !utf16.IsSurrogate(r) {
		return r, size
	}
	if strings.HasPrefix(`\u`, s[size:min(len(s), size+2)]) {
		low, both := readHex(s, size+2, 4)
		if both == incomplete && end != closed {
			return 0, incomplete
		}
		if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
			return r, both
		}
	}
	return utf8.RuneError, size // half of a pair
}

func readHex(s string, at, digits int) (r rune, size int) {
	for i := at; i < at+digits; i++ {
		if i >= len(s) {
			return 0, incomplete
		}
		switch c := s[i]; {
		case digit.has(c):
			r = r<<4 | rune(c-'0')
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return 0, 0
		}
	}
	return r, at + digits
}

// readJoint measures what console.log puts between two lines of a string: a
// quote, " +", a new line, indentation and a quote.
func readJoint(s string) int {
	const plus = " +\n"
	for i := range min(len(s), maxIndent+len(plus)+2) {
		isQuote := s[i] == '\'' || s[i] == '"' || s[i] == '`'
		switch {
		case i == 0:
			if !isQuote {
				return 0
			}
		case i <= len(plus):
			if s[i] != plus[i-1] {
				return 0
			}
		case isQuote:
			return i + 1
		case s[i] != ' ' || i > maxIndent+len(plus):
			return 0
		}
	}
	return incomplete
}
