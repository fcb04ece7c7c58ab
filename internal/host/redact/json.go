package redact

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

// ErrTooLarge means that replacements would take a text over its limit.
var ErrTooLarge = errors.New("the text would grow beyond its limit")

// A finder calls replace for parts of text, in order and apart, with what needs no
// escaping in JSON.
type finder func(text string, replace func(found span, with string))

// rewriteJSON gives find the decoded text of each string and key, and of each number
// if numbers is set, and makes its replacements. Every other byte stays as it was. It
// returns their number, and valid itself if there is none. It never builds more than
// limit bytes, and with an error it returns no text.
func rewriteJSON(shift *share.Shift, valid []byte, limit int64, numbers bool, find finder) ([]byte, int, error) {
	if !shift.Spend(len(valid) / 16) { // the copy
		return nil, 0, shift.Err()
	}
	w := rewriter{text: string(valid), limit: limit}
	text, inString, inNumber := w.text, w.inString, w.inNumber
	for i, paid := 0, 0; i < len(text) && !w.over; i++ {
		switch c := text[i]; {
		case c == '"':
			escaped := false
			w.start = i + 1
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i, escaped = i+1, true
				}
			}
			w.plain, w.at, w.decoded = text[w.start:min(i, len(text))], w.start, 0
			if escaped && shift.Spend(len(w.plain)) {
				w.plain = unescape(shift, w.plain)
			}
			if shift.Err() == nil {
				find(w.plain, inString)
			}
		case numbers && (c == '-' || digit.has(c)):
			w.start = i
			for i+1 < len(text) && (digit | plus | dash | dot | letter).has(text[i+1]) {
				i++
			}
			w.plain = text[w.start : i+1]
			find(w.plain, inNumber)
		default:
			continue
		}
		if !shift.Spend(i - paid) {
			return nil, 0, shift.Err()
		}
		paid = i
	}
	if w.count == 0 {
		return valid, 0, nil
	}
	if w.replace(len(text), len(text), ""); w.over {
		return nil, 0, ErrTooLarge
	}
	return w.out, w.count - 1, nil
}

type rewriter struct {
	text        string
	limit       int64
	out         []byte
	done, count int
	over        bool

	// The present string or number starts at start, and reads as plain. The offset
	// decoded in plain is the offset at in text.
	plain              string
	start, at, decoded int
}

func (w *rewriter) replace(start, end int, with string) {
	w.count++
	size := len(w.out) + start - w.done + len(with)
	if w.over = w.over || int64(size) > w.limit; w.over {
		return
	}
	if size > cap(w.out) {
		w.out = append(make([]byte, 0, min(w.limit, int64(max(2*size, len(w.text))))), w.out...)
	}
	w.out, w.done = append(append(w.out, w.text[w.done:start]...), with...), end
}

func (w *rewriter) inNumber(_ span, with string) {
	if w.done <= w.start {
		w.replace(w.start, w.start+len(w.plain), `"`+with+`"`)
	}
}

func (w *rewriter) inString(found span, with string) {
	// A secret that is not UTF-8 can match a part of a character.
	for found.start > 0 && !utf8.RuneStart(w.plain[found.start]) {
		found.start--
	}
	for found.end < len(w.plain) && !utf8.RuneStart(w.plain[found.end]) {
		found.end++
	}
	w.replace(w.seek(found.start), w.seek(found.end), with)
}

// seek turns an offset in plain into one in text. It never goes back.
func (w *rewriter) seek(offset int) int {
	for w.decoded < offset {
		in, out := 1, 1
		if w.text[w.at] == '\\' {
			r, size := readBackslash(w.text[w.at:])
			in, out = size, utf8.RuneLen(r)
		}
		w.at, w.decoded = w.at+in, w.decoded+out
	}
	return w.at
}

// unescape decodes the inside of a JSON string. It means nothing if shift is stopped.
func unescape(shift *share.Shift, raw string) string {
	var plain strings.Builder
	plain.Grow(len(raw))
	for {
		i := strings.IndexByte(raw, '\\')
		if i < 0 || !shift.Spend(2) {
			plain.WriteString(raw)
			return plain.String()
		}
		r, size := readBackslash(raw[i:])
		plain.WriteString(raw[:i])
		plain.WriteRune(r)
		raw = raw[i+size:]
	}
}

// readBackslash reads the escape that s starts with, or else the backslash as itself.
func readBackslash(s string) (rune, int) {
	if r, size := (&decoder{escaping: backslashes}).read(s, closed); size > 0 {
		return r, size
	}
	return '\\', 1
}
