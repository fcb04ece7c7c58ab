package compile

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The scanner finds the few things that must be known before a parser can be
// given the script. It has no grammar, so it tells a regular expression from a
// division by the token before. A parser reads everything afterwards, and link
// checks that each marker placed on the scanner's word is where it belongs.

type lexemeKind uint8

const (
	kindNone     lexemeKind = iota // before the first lexeme or after the last
	kindWord                       // an identifier or a keyword
	kindProperty                   // a word after a dot, or a private name
	kindString
	kindLiteral // a number, a regular expression, or the end of a template
	kindPunct   // punctuation, or a part of a template that ends in ${
)

type lexeme struct {
	from, to int32
	partner  int32 // the index of the matching bracket; the lexeme's own if there is none
	kind     lexemeKind
	newline  bool // a line break comes before it
}

// A scan is a text cut into lexemes. Its methods accept any index.
type scan struct {
	text
	list     []lexeme
	stray    int // the first closing bracket with nothing to close, or -1
	unclosed int // the last opening bracket that is never closed, or -1
}

func (s *scan) at(i int) lexeme {
	if i < 0 || i >= len(s.list) {
		end := int32(len(s.code))
		return lexeme{from: end, to: end, partner: int32(i)}
	}
	return s.list[i]
}

func (s *scan) from(i int) int        { return int(s.at(i).from) }
func (s *scan) to(i int) int          { return int(s.at(i).to) }
func (s *scan) kind(i int) lexemeKind { return s.at(i).kind }
func (s *scan) partner(i int) int     { return int(s.at(i).partner) }
func (s *scan) raw(i int) string      { return s.code[s.from(i):s.to(i)] }

// is gives the spelling of a keyword, identifier or punctuator, and "" for the rest.
func (s *scan) is(i int) string {
	if l := s.at(i); l.kind == kindWord || l.kind == kindPunct {
		return s.code[l.from:l.to]
	}
	return ""
}

// over gives the index after i, or after the whole group if i opens one.
func (s *scan) over(i int) int { return max(i, s.partner(i)) + 1 }

func scanText(t text) *scan {
	s := &scan{text: t, list: make([]lexeme, 0, len(t.code)/4+1), stray: -1, unclosed: -1}
	var open []int
	for from, newline := skipBlank(t.code, 0); from < len(t.code); {
		i, c := len(s.list), t.code[from]
		resumes := c == '}' && len(open) > 0 && t.code[s.from(open[len(open)-1])] == '`'
		kind, to := s.lex(from, resumes)
		s.list = append(s.list, lexeme{int32(from), int32(to), int32(i), kind, newline})
		switch {
		case c == '(' || c == '[' || c == '{' || c == '`' && kind == kindPunct:
			open = append(open, i)
		case resumes && kind == kindPunct: // the middle of a template
		case (c == ')' || c == ']' || c == '}') && len(open) > 0:
			opener := open[len(open)-1]
			open = open[:len(open)-1]
			s.list[opener].partner, s.list[i].partner = int32(i), int32(opener)
		case (c == ')' || c == ']' || c == '}') && s.stray < 0:
			s.stray = i
		}
		from, newline = skipBlank(t.code, to)
	}
	if len(open) > 0 {
		s.unclosed = open[len(open)-1]
	}
	return s
}

// lex reads the lexeme at from, which follows all those in s.list.
func (s *scan) lex(from int, resumesTemplate bool) (kind lexemeKind, to int) {
	code, c, previous := s.code, s.code[from], len(s.list)-1
	switch {
	case c == '`' || resumesTemplate:
		return templateEnd(code, from+1)
	case c == '"' || c == '\'':
		return kindString, stringEnd(code, from)
	case c >= '0' && c <= '9':
		if to = wordEnd(code, from); strings.HasPrefix(code[to:], ".") {
			to = wordEnd(code, to+1)
		}
		return kindLiteral, to
	case c == '#':
		return kindProperty, wordEnd(code, from+1)
	case c == '/' && s.expectsOperand(previous):
		return kindLiteral, regexpEnd(code, from)
	}
	if to = wordEnd(code, from); to > from {
		if s.is(previous) == "." {
			return kindProperty, to
		}
		return kindWord, to
	}
	if strings.HasPrefix(code[from:], "...") {
		return kindPunct, from + 3
	}
	switch code[from:min(from+2, len(code))] {
	case "=>", "++", "--", "&&", "||":
		return kindPunct, from + 2
	}
	return kindPunct, from + 1
}

// expectsOperand reports whether a slash after lexeme i starts a regular expression.
func (s *scan) expectsOperand(i int) bool {
	switch s.is(i) {
	case "}":
		return s.partner(i) == i || !s.opensObject(s.partner(i))
	case ")":
		switch before := s.partner(i) - 1; s.is(before) {
		case "if", "while", "for", "with":
			return true
		case "await":
			return s.is(before-1) == "for"
		}
		return false
	case "!": // TypeScript's x! ends an operand
		return s.at(i).newline || s.is(i-1) == "!" || s.is(i-1) == "}" || s.expectsOperand(i-1)
	}
	return !s.endsOperand(i)
}

// opensObject reports whether the brace at i is surely not a block's.
func (s *scan) opensObject(i int) bool {
	switch s.is(i - 1) {
	case "=", "(", "[", ",", "?", "+", "-", "*", "/", "&&", "||", "return":
		return true
	}
	return false
}

// endsOperand reports whether an expression can end with lexeme i.
func (s *scan) endsOperand(i int) bool {
	switch s.is(i) {
	case ")", "]", "}", "++", "--":
		return true
	case "return", "typeof", "instanceof", "in", "new", "delete", "void", "throw", "case", "do", "else", "yield", "await", "default", "extends":
		return false
	case "of":
		return s.kind(i-1) != kindWord && s.is(i-1) != "]" && s.is(i-1) != "}"
	}
	return s.kind(i) != kindNone && s.kind(i) != kindPunct
}

// skipBlank passes over white space and comments.
func skipBlank(code string, i int) (next int, newline bool) {
	for i < len(code) {
		switch c := code[i]; {
		case c == ' ' || c == '\t' || c == '\v' || c == '\f':
			i++
		case c == '\n' || c == '\r':
			i, newline = i+1, true
		case c == '/' && strings.HasPrefix(code[i:], "//"):
			n := strings.IndexFunc(code[i:], isLineBreak)
			if n < 0 {
				return len(code), newline
			}
			i += n
		case c == '/' && strings.HasPrefix(code[i:], "/*"):
			comment, rest, _ := strings.Cut(code[i+2:], "*/")
			i, newline = len(code)-len(rest), newline || strings.ContainsFunc(comment, isLineBreak)
		case c < utf8.RuneSelf:
			return i, newline
		default:
			r, n := utf8.DecodeRuneInString(code[i:])
			if !isWideBlank(r) {
				return i, newline
			}
			i, newline = i+n, newline || isLineBreak(r)
		}
	}
	return i, newline
}

func isWideBlank(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) }

func wordEnd(code string, i int) int {
	for i < len(code) {
		switch c := code[i]; {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z', c >= '0' && c <= '9', c == '_', c == '$':
			i++
		case c == '\\':
			if i++; strings.HasPrefix(code[i:], "u{") {
				i = len(code) - len(strings.TrimPrefix(strings.TrimLeft(code[i+2:], "0123456789abcdefABCDEF"), "}"))
			}
		case c < utf8.RuneSelf:
			return i
		default:
			r, n := utf8.DecodeRuneInString(code[i:])
			if isWideBlank(r) {
				return i
			}
			i += n
		}
	}
	return i
}

// stringEnd and regexpEnd stop at the end of the line if the literal does not.
func stringEnd(code string, from int) int {
	for i := from + 1; i < len(code); i++ {
		switch code[i] {
		case '\\':
			if i++; strings.HasPrefix(code[i:], "\r\n") {
				i++
			}
		case '\n', '\r':
			return i
		case code[from]:
			return i + 1
		}
	}
	return len(code)
}

func regexpEnd(code string, from int) int {
	class := false
	for i := from + 1; i < len(code); i++ {
		switch c := code[i]; c {
		case '\\':
			i++
		case '\n', '\r':
			return i
		case '[', ']':
			class = c == '['
		case '/':
			if !class {
				return wordEnd(code, i+1)
			}
		}
	}
	return len(code)
}

func templateEnd(code string, i int) (lexemeKind, int) {
	for ; i < len(code); i++ {
		switch {
		case code[i] == '\\':
			i++
		case code[i] == '`':
			return kindLiteral, i + 1
		case strings.HasPrefix(code[i:], "${"):
			return kindPunct, i + 2
		}
	}
	return kindLiteral, len(code)
}
