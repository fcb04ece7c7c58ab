package url

import (
	"encoding/hex"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// formPairs reads application/x-www-form-urlencoded text.
func formPairs(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.SplitSeq(strings.ReplaceAll(text, "+", " "), "&") {
			name, value, _ := strings.Cut(pair, "=")
			if pair != "" && !yield(percentDecode(name), percentDecode(value)) {
				return
			}
		}
	}
}

func serializeForm(names, values []string) string {
	const marks = "*-._"
	var out []byte
	for i := range min(len(names), len(values)) {
		if i > 0 {
			out = append(out, '&')
		}
		out = append(appendEncoded(out, names[i], marks, true), '=')
		out = appendEncoded(out, values[i], marks, true)
	}
	return string(out)
}

// appendEncoded escapes all of s but ASCII letters, digits and marks.
func appendEncoded(out []byte, s, marks string, spaceAsPlus bool) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', strings.IndexByte(marks, c) >= 0:
			out = append(out, c)
		case c == ' ' && spaceAsPlus:
			out = append(out, '+')
		default:
			out = append(out, '%', digits[c>>4], digits[c&15])
		}
	}
	return out
}

// percentDecode never fails, unlike net/url: a stray "%" stays, and bytes that
// are not UTF-8 become U+FFFD.
func percentDecode(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if longer, err := hex.AppendDecode(out, []byte(s[i+1:i+3])); err == nil {
				out, i = longer, i+2
				continue
			}
		}
		out = append(out, s[i])
	}
	if !utf8.Valid(out) {
		out, _ = unicode.UTF8.NewDecoder().Bytes(out) // it replaces rather than fails
	}
	return string(out)
}
