package redact

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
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
	byteEscapes          // strings in which \xe9 and \u00e9 are one byte, in either case
	entities             // HTML
)

// leads has the byte that each escaping's escapes start with.
var leads = [...]byte{backslashes: '\\', joinedLines: '\\', percents: '%', byteEscapes: '\\', entities: '&'}

const (
	// escapeMarks, with letters and digits, are all that an escape is made of, but
	// for the jointMarks between joined lines.
	escapeMarks = "\\%&#;\"'`/"
	jointMarks  = " +\n"
	// maxIndent is the deepest indentation of a joined line.
	maxIndent = 128
	// incomplete is the size of an escape that the text ends in.
	incomplete = -1
)

// A decoder undoes one escaping in a text that comes in pieces, and remembers
// where each decoded byte came from.
type decoder struct {
	escaping escaping
	pending  string          // the beginning of an escape
	in, out  int             // bytes consumed and produced
	marks    []mark          // one after each escape
	plain    strings.Builder // short texts are decoded one after another into its memory

	// Of the text that was decoded last: the characters that its escapes stood for, and
	// where the first and the last of them end.
	seen        charSet
	first, last int
}

type mark struct{ in, out int }

func (d *decoder) reset() { d.pending, d.in, d.out, d.marks = "", 0, 0, d.marks[:0] }

func (d *decoder) decode(text string, end ending) string {
	if d.pending != "" {
		text, d.pending = d.pending+text, ""
	}
	plain, start, done := &d.plain, d.plain.Len(), 0
	d.seen, d.first, d.last = charSet{}, 0, 0
	for at := 0; d.escaping != verbatim; {
		if lead := leads[d.escaping]; at == len(text) || text[at] != lead {
			i := strings.IndexByte(text[at:], lead)
			if i < 0 {
				break
			}
			at += i
		}
		r, size := d.read(text[at:], end)
		if size == incomplete && end != closed {
			text, d.pending = text[:at], text[at:]
			break
		}
		if size <= 0 {
			at++
			continue
		}
		if size := plain.Cap(); done == 0 && size-start < len(text) {
			plain.Reset()
			plain.Grow(max(len(text), min(2*size, 4<<10)))
			start = 0
		}
		if plain.WriteString(text[done:at]); d.escaping == backslashes || d.escaping == joinedLines {
			plain.WriteRune(r)
		} else {
			plain.WriteByte(byte(r))
		}
		at += size
		done = at
		d.seen.add(r)
		d.last = plain.Len() - start
		d.first = cmp.Or(d.first, d.last)
		d.marks = append(d.marks, mark{d.in + at, d.out + d.last})
	}
	d.in += len(text)
	if done > 0 {
		plain.WriteString(text[done:])
		text = plain.String()[start:]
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

// forget drops what source needs only for offsets before out, once that is most of it.
func (d *decoder) forget(out int) {
	if n := d.marksUpTo(out) - 1; n > len(d.marks)/2 {
		d.marks = slices.Delete(d.marks, 0, n)
	}
}

func (d *decoder) marksUpTo(out int) int {
	return sort.Search(len(d.marks), func(i int) bool { return d.marks[i].out > out })
}

// read decodes the escape that s starts with. Its size is 0 if there is none.
func (d *decoder) read(s string, end ending) (r rune, size int) {
	switch {
	case len(s) < 2:
		return 0, incomplete
	case d.escaping == percents:
		return readHex(s, 1, 2)
	case d.escaping == byteEscapes:
		return readByteEscape(s)
	case d.escaping == entities:
		return readEntity(s)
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
	if c := shortEscapes[s[1]]; c != 0 {
		return rune(c), 2
	}
	return 0, 0
}

var shortEscapes = [256]byte{'b': '\b', 'f': '\f', 'r': '\r', 't': '\t', 'v': '\v', '"': '"', '\'': '\'', '`': '`', '/': '/', '\\': '\\'}

func readByteEscape(s string) (rune, int) {
	switch s[1] {
	case 'u', 'U':
		if r, size := readHex(s, 2, 4); r <= 0xff {
			return r, size
		}
	case 'x', 'X':
		return readHex(s, 2, 2)
	case 't', 'T':
		return '\t', 2
	case '"', '\'', '/', '\\':
		return rune(s[1]), 2
	}
	return 0, 0
}

func readEntity(s string) (r rune, size int) {
	const longest = len("&#x0000;")
	end := strings.IndexByte(s[:min(len(s), longest)], ';')
	switch {
	case end < 0 && len(s) < longest:
		return 0, incomplete
	case end < 0 || s[1] != '#':
		for i, name := range [...]string{"amp", "lt", "gt", "quot", "apos"} {
			if len(name) == end-1 && strings.EqualFold(name, s[1:end]) {
				return rune(`&<>"'`[i]), end + 1
			}
		}
	case s[2]|0x20 == 'x' && end > 3:
		r, size = readHex(s, 3, end-3)
	case end > 2 && digit.skip(s[:end], 2) == end:
		n, _ := strconv.Atoi(s[2:end])
		r, size = rune(n), end
	}
	if size == 0 || r > 0xff {
		return 0, 0
	}
	return r, end + 1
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
