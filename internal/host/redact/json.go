package redact

import (
	"strings"
	"unicode/utf8"
)

// rewriteJSON gives find the decoded text of each string and key, and of each
// number if numbers is set, and makes the edits that find appends. Every other
// byte stays as it was. It returns the number of edits.
func rewriteJSON(valid []byte, numbers bool, find func(text string, edits []edit) []edit) ([]byte, int) {
	var (
		text        = string(valid)
		out         []byte
		edits       []edit
		done, count int
	)
	replace := func(start, end int, with string) {
		out, done = append(append(out, text[done:start]...), with...), end
		count++
	}
	strs := decoder{escaping: backslashes}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			start := i + 1
			for i = start; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			strs.reset()
			plain := strs.decode(text[start:min(i, len(text))], closed)
			edits = find(plain, edits[:0])
			for _, e := range edits {
				// A secret that is not UTF-8 can match a part of a character.
				for e.start > 0 && !utf8.RuneStart(plain[e.start]) {
					e.start--
				}
				for e.end < len(plain) && !utf8.RuneStart(plain[e.end]) {
					e.end++
				}
				replace(max(done, start+strs.source(e.start)), start+strs.source(e.end), e.text)
			}
		case numbers && (c == '-' || digit.has(c)):
			start := i
			for i+1 < len(text) && strings.IndexByte("0123456789+-.eE", text[i+1]) >= 0 {
				i++
			}
			if edits = find(text[start:i+1], edits[:0]); len(edits) > 0 {
				replace(start, i+1, `"`+edits[0].text+`"`)
			}
		}
	}
	if count == 0 {
		return valid, 0
	}
	return append(out, text[done:]...), count
}
