package jsonvalue

import (
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// appendString quotes s as JSON.stringify does.
func appendString(out []byte, s goja.String) []byte {
	text := s.String()
	if !mayBeLossy(text) {
		return appendText(out, text)
	}
	// The conversion may have replaced lone surrogates, which JSON can escape.
	out = append(out, '"')
	for r := range codePoints(s) {
		if r < ' ' || r == '"' || r == '\\' || utf16.IsSurrogate(r) {
			out = appendEscape(out, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

// codePoints yields the characters of s, and its lone surrogates as they are.
func codePoints(s goja.String) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for i, n := 0, s.Length(); i < n; i++ {
			r := rune(s.CharAt(i))
			if utf16.IsSurrogate(r) && i+1 < n {
				if pair := utf16.DecodeRune(r, rune(s.CharAt(i+1))); pair != utf8.RuneError {
					r = pair
					i++
				}
			}
			if !yield(r) {
				return
			}
		}
	}
}

func appendText(out []byte, text string) []byte {
	out = append(out, '"')
	start := 0
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			out = appendEscape(append(out, text[start:i]...), rune(c))
			start = i + 1
		}
	}
	return append(append(out, text[start:]...), '"')
}

func appendEscape(out []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		return append(out, '\\', `"\bfnrt`[i])
	}
	return append(out, '\\', 'u', hex[r>>12&15], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
