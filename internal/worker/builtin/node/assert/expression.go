package assert

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// callAt returns the call around a position in source, as far as it lies on that line, or "" if there is none.
// The position, counted from 1 in UTF-16 units, is in the callee or at its parenthesis.
func callAt(source string, line, column int) string {
	var text []rune
	for each := range strings.Lines(source) {
		if line--; line == 0 {
			text = []rune(strings.TrimRight(each, "\r\n"))
			break
		}
	}
	at := 0
	for ; at < len(text) && column > 1; at++ {
		column -= utf16.RuneLen(text[at])
	}
	inCallee := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("_$.", c) }
	start, open := at, at
	for start > 0 && inCallee(text[start-1]) {
		start--
	}
	for open < len(text) && (inCallee(text[open]) || text[open] == ' ') {
		open++
	}
	if start == open || open == len(text) || text[open] != '(' {
		return ""
	}
	return string(text[start : open+argumentsLength(text[open:])])
}

// argumentsLength measures from an opening parenthesis to its partner, or else to the end of text.
func argumentsLength(text []rune) int {
	var quote, previous rune
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote, previous = 0, c
			}
		case c == '"' || c == '\'' || c == '`' || c == '/' && strings.ContainsRune("(,=!&|?:[", previous):
			quote = c
		case c == ')' && depth == 1:
			return i + 1
		case c == ')':
			depth, previous = depth-1, c
		case c == '(':
			depth, previous = depth+1, c
		case c != ' ':
			previous = c
		}
	}
	return len(text)
}
