package datetime

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token's kind is one of these, a space for white space, or else the
// character itself. A remark in parentheses is one token of kind '('.
const (
	endToken    = 0
	numberToken = '0'
	wordToken   = 'A'
)

// maxDigits is how many significant digits of a number count.
const maxDigits = 9

type token struct {
	kind  rune
	text  string
	value int
}

func (t token) is(word string) bool { return strings.EqualFold(t.text, word) }

func (t token) sign() int {
	switch t.kind {
	case '+':
		return 1
	case '-':
		return -1
	}
	return 0
}

// A scanner splits a date's text into tokens, and looks one ahead.
type scanner struct {
	ahead token
	rest  string
}

func (s *scanner) next() token {
	taken := s.ahead
	kind, length := kindOf(s.rest)
	switch kind {
	case numberToken, wordToken:
		for {
			following, size := kindOf(s.rest[length:])
			if following != kind {
				break
			}
			length += size
		}
	case '(':
		for depth := 1; depth > 0 && length < len(s.rest); length++ {
			switch s.rest[length] {
			case '(':
				depth++
			case ')':
				depth--
			}
		}
	}
	s.ahead, s.rest = token{kind: kind, text: s.rest[:length]}, s.rest[length:]
	if digits := strings.TrimLeft(s.ahead.text, "0"); kind == numberToken && digits != "" {
		s.ahead.value, _ = strconv.Atoi(digits[:min(len(digits), maxDigits)])
	}
	return taken
}

// skip takes the next token if it is of the given kind.
func (s *scanner) skip(kind rune) bool {
	if s.ahead.kind != kind {
		return false
	}
	s.next()
	return true
}

// kindOf classifies the first character of text.
func kindOf(text string) (kind rune, size int) {
	c, size := utf8.DecodeRuneInString(text)
	switch {
	case size == 0:
		return endToken, 0
	case c >= '0' && c <= '9':
		return numberToken, size
	case unicode.IsSpace(c) && c != 0x85 || c == 0xFEFF:
		return ' ', size
	case c >= 'A':
		return wordToken, size
	}
	return c, size
}
