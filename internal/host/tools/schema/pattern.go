package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// These are the insides of classes. Each starts and ends with a class of Go's, so that a
// hyphen beside it makes no range.
const (
	spaces     = `\s\v\xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}\s`
	nonSpaces  = `\d\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}\d`
	everything = `\d\D`
)

// patternToken matches the next token of a pattern, in JavaScript's syntax or in Go's.
var patternToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\u\{[[:xdigit:]]+\}` +
		`|\\[pP]\{[\w=]+\}|\\c[A-Za-z]|\\Q.*?(?:\\E|$)|\\.|\[:\^?[a-z]+:\]|.)`)
})

// maxPatternCost bounds the work of compiling one schema's patterns. The unit is about one
// instruction of Go's engine, which a plain character takes.
const maxPatternCost = 1_000_000

// patterns compiles those of one schema.
type patterns struct {
	compiled map[string]*regexp.Regexp // by their text for Go
	cost     int
}

// compile compiles a JavaScript regular expression for Go's engine, which takes linear
// time. Go's own syntax is accepted too. There is no lookaround, and no backreference.
func (p *patterns) compile(pattern string) (*regexp.Regexp, error) {
	text, doubtful := translate(pattern, true)
	if doubtful {
		other, _ := translate(pattern, false)
		if re, err := p.compileGo(other); err == nil {
			return re, nil
		}
	}
	return p.compileGo(text)
}

// compileGo pays for each step before it takes it, since none can be stopped.
func (p *patterns) compileGo(text string) (*regexp.Regexp, error) {
	if re := p.compiled[text]; re != nil {
		return re, nil
	}
	if err := p.spend(parsingCost(text)); err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if err := p.spend(programCost(tree)); err != nil {
		return nil, err
	}
	re, err := regexp.Compile(text)
	if p.compiled == nil {
		p.compiled = map[string]*regexp.Regexp{}
	}
	p.compiled[text] = re
	return re, err
}

func (p *patterns) spend(cost int64) error {
	if cost > int64(maxPatternCost-p.cost) {
		return fmt.Errorf("the schema's patterns take over %d steps to compile", maxPatternCost)
	}
	p.cost += int(cost)
	return nil
}

var (
	foldFlag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(\?[msU]*i`) })
	wideRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(?:\\x\{|[^\x00-\x7F])`) })
)

// parsingCost counts what takes Go's parser longer than its text: it copies and sorts a table for
// each \p, looks to the end for the close of each [:, and folds a range a character at a time.
func parsingCost(text string) int64 {
	count := func(part string) int64 { return int64(strings.Count(text, part)) }
	cost := 1000*(count(`\p`)+count(`\P`)) + count("[:")*int64(len(text)/100)
	if foldFlag().MatchString(text) {
		cost += 8000 * int64(len(wideRange().FindAllStringIndex(text, -1)))
	}
	return cost
}

// programCost is the size of tree with its counts written out. Each copy of a class may hold its ranges.
func programCost(tree *syntax.Regexp) int64 {
	cost := int64(1 + len(tree.Rune)/64)
	if tree.Op == syntax.OpLiteral {
		cost = int64(len(tree.Rune))
	}
	for _, sub := range tree.Sub {
		cost += programCost(sub)
	}
	return cost * int64(max(1, tree.Min, tree.Max))
}

// translate spells pattern for Go. With emptyClasses, [] and [^] are whole classes, as in
// JavaScript. To Go they start one that holds "]"; doubtful says that this was probably meant.
func translate(pattern string, emptyClasses bool) (_ string, doubtful bool) {
	var out strings.Builder
	for inClass := false; pattern != ""; {
		token := patternToken().FindString(pattern)
		text := token
		switch {
		case token[0] == '\\':
			text = translateEscape(token, inClass)
		case inClass:
			inClass = token != "]"
		case emptyClasses && strings.HasPrefix(pattern, "[^]"):
			token, text = "[^]", "["+everything+"]"
		case emptyClasses && strings.HasPrefix(pattern, "[]"):
			token, text, doubtful = "[]", "[^"+everything+"]", true
		case token[0] == '[':
			token, inClass = "[", true
			for _, next := range [...]string{"^", "]"} {
				if strings.HasPrefix(pattern[len(token):], next) {
					token += next
				}
			}
			text = token
		case token == "]":
			doubtful = true
		}
		out.WriteString(text)
		pattern = pattern[len(token):]
	}
	return out.String(), doubtful
}

func translateEscape(token string, inClass bool) string {
	switch {
	case token == `\s` && inClass:
		return spaces
	case token == `\S` && inClass:
		return nonSpaces
	case token == `\s`:
		return "[" + spaces + "]"
	case token == `\S`:
		return "[^" + spaces + "]"
	case token == `\b` && inClass:
		return `\x08`
	case len(token) <= 2:
	case token[1] == 'c':
		return fmt.Sprintf(`\x%02X`, token[2]%32)
	case token[1] == 'u' && strings.Count(token, `\u`) == 2:
		high, _ := strconv.ParseInt(token[2:6], 16, 32) // patternToken has checked the digits
		low, _ := strconv.ParseInt(token[8:], 16, 32)
		return fmt.Sprintf(`\x{%X}`, utf16.DecodeRune(rune(high), rune(low)))
	case token[1] == 'u':
		return `\x{` + strings.Trim(token[2:], "{}") + "}"
	case token[1] == 'p' || token[1] == 'P':
		switch property, name, _ := strings.Cut(token[3:], "="); property {
		case "Script", "sc", "General_Category", "gc":
			return token[:3] + name
		}
	}
	return token
}
