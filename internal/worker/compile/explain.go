package compile

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/plaintext"
)

// maxMessage bounds, in bytes, a message that quotes the script.
const maxMessage = 300

func shorten(s string, limit int) string {
	if len(s) > limit {
		return plaintext.Clip(s, limit) + "…"
	}
	return s
}

func quote(s string) string { return strconv.Quote(shorten(s, 40)) }

func invalidEncoding(source string) *failure {
	offset := 0
	for {
		r, n := utf8.DecodeRuneInString(source[offset:])
		if r == utf8.RuneError && n <= 1 {
			return &failure{"The script is not valid UTF-8", offset}
		}
		offset += n
	}
}

// explain words a failure in terms of what the caller wrote.
func (c *compiler) explain(f *failure) *SyntaxError {
	s, start := c.body, c.body.origin(0)
	message, offset, hint := f.message, max(f.offset-start, 0), ""
	if f.offset == nowhere {
		offset = len(s.code)
	}
	unterminated := strings.HasPrefix(message, "Unterminated") || strings.Contains(message, `"*/"`)
	switch {
	case s.stray >= 0 && s.from(s.stray) <= offset:
		message, offset = "Unexpected "+quote(s.raw(s.stray)), s.from(s.stray)
		hint = "It closes nothing: remove it, or add the opening bracket."
	case f.offset == nowhere:
		offset = len(strings.TrimRight(s.code, " \t\r\n"))
		if !unterminated {
			message = "Unexpected end of input"
		}
		hint = "The script may have been cut short."
		if s.unclosed >= 0 && !unterminated {
			line, column := c.source.position(s.text, s.from(s.unclosed))
			hint = fmt.Sprintf("The %s at line %d, column %d is never closed.", quote(s.raw(s.unclosed)[:1]), line, column)
		}
	}
	i := sort.Search(len(s.list), func(i int) bool { return s.to(i) > offset })
	for strings.Contains(message, c.marks.prefix) {
		at := strings.Index(message, c.marks.prefix)
		message = message[:at] + strings.ReplaceAll(s.raw(i), "$", "") + message[wordEnd(message, at):]
	}
	if message == "Invalid regular expression flags" {
		hint = "The flags are d, g, i, m, s, u or v, and y, each at most once."
	} else if s.isJSX(i) {
		message, hint = "JSX is not supported", "Build the markup as a string, with a template literal."
	} else if known := c.hint(message, i); known != "" {
		hint = known
	}
	line, column := c.source.position(s.text, min(offset, len(s.code)))
	return &SyntaxError{Message: shorten(strings.TrimSuffix(message, ":"), maxMessage), Hint: hint, Line: line, Column: column}
}

var pythonLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:(?:async )?def \w+\(.*:|from [\w.]+ import .*|import [\w.]+(?: as \w+|(?:, *[\w.]+)*)|` +
		`(?:for [\w, ]+ in|if|elif|while|with|class|except) [^{;?]*:|(?:try|else|except):|print\(f["'].*|# .*)[ \t\r]*$`)
})

// hint gives the next step for an error at lexeme i, or "".
func (c *compiler) hint(message string, i int) string {
	s := c.body
	_, anonymous := s.anonymousFunction(i - 1)
	switch {
	case strings.Contains(message, `"await"`) && strings.Contains(message, "async"):
		return "Mark the enclosing function async. At the top level, await works as it is."
	case strings.Contains(message, "already been declared"):
		return "Rename one of the two, or assign without declaring again."
	case strings.HasPrefix(s.code, "```") || strings.Contains(s.code, "\n```"):
		return "Send only the code: at most one Markdown fence, closed, with no text outside it."
	case pythonLine().MatchString(s.code):
		return "This looks like Python. Write JavaScript or TypeScript."
	case strings.ContainsAny(s.raw(i), "“”‘’"):
		return `Use straight quotes (" or ').`
	case message == notTopLevel, strings.HasPrefix(message, "Unexpected") && (s.is(i) == "export" || s.is(i) == "import" || s.is(i-1) == "import"):
		return `Move it out of any block or function, or use require("name").`
	case strings.HasPrefix(message, "Unterminated string"):
		return "Close the quote. For text on several lines, use a template literal."
	case anonymous:
		return "Name the function, or make it the whole script."
	}
	return ""
}

// isJSX reports whether lexeme i follows what can only be the start of an
// element: a < in place of an operand, with a closing tag somewhere after it.
func (s *scan) isJSX(i int) bool {
	const reach = 40 // lexemes
	for j := max(i-reach, 0); j <= i; j++ {
		if s.is(j) != "<" || s.endsOperand(j-1) || s.to(j) != s.from(j+1) {
			continue
		}
		rest, name := s.code[s.to(j):], s.is(j+1)
		if s.kind(j+1) != kindWord && name != ">" {
			continue
		}
		if tag, _, _ := strings.Cut(rest, "\n"); strings.Contains(tag, "/>") || strings.Contains(rest, "</"+name) {
			return true
		}
	}
	return false
}
