package matcher

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// The functions here start after a backslash.

const syntaxCharacters = `^$\.*+?()[]{}|/`

func (p *parser) atomEscape() *node {
	if start := p.at; p.peekIn("123456789") {
		if n := p.decimal(); n <= p.total {
			return &node{kind: kindReference, group: n, flags: p.flags}
		}
		p.require(!p.flags.CodePoints(), "Invalid escape")
		p.at = start
	}
	if p.named && p.eat("k") {
		p.require(p.eat("<"), "Invalid named reference")
		name := p.groupName()
		p.references = append(p.references, name)
		return &node{kind: kindReference, name: name, flags: p.flags}
	}
	if c, ok := p.classEscape("Invalid property name"); ok {
		return p.classNode(c)
	}
	return p.character(p.characterEscape(false))
}

func (p *parser) wordChars() set {
	if p.flags.CodePoints() {
		return p.flags.folding().widen(wordChars)
	}
	return wordChars
}

// classEscape reads \d, \p{…} or one of their kin, if one is there.
func (p *parser) classEscape(invalid refusal) (c class, ok bool) {
	if !p.peekIn("dDsSwW") && (!p.flags.CodePoints() || !p.peekIn("pP")) {
		return c, false
	}
	letter := p.read(false)
	negated := letter < 'a'
	switch unicode.ToLower(letter) {
	case 'd':
		c.set = digits
	case 's':
		c.set = spaces
	case 'w':
		c.set = p.wordChars()
	default:
		c = p.property(invalid)
		p.require(!c.mayHaveStrings || p.flags.Has(UnicodeSets) && !negated, invalid)
		if negated && p.flags.Has(Unicode) { // only v ignores case before it negates
			c.set, negated = c.set.complement(), false
		}
		c = p.fold(c)
	}
	if negated {
		c.set = c.set.complement()
	}
	p.spend(c)
	return c, true
}

func (p *parser) property(invalid refusal) class {
	p.require(p.eat("{"), invalid)
	var name []byte
	for !p.eat("}") {
		p.require(wordChars.has(p.peek()) || p.sees("="), invalid)
		name = append(name, byte(p.read(false)))
	}
	c, ok := property(string(name))
	p.require(ok, invalid)
	return c
}

func (p *parser) characterEscape(inClass bool) rune {
	strict := p.flags.CodePoints()
	c := p.read(strict)
	if i := strings.IndexRune("tnvfr", c); i >= 0 {
		return '\t' + rune(i)
	}
	switch c {
	case end:
		panic(refusal(`\ at end of pattern`))
	case 'b':
		return '\b'
	case 'c':
		if next := p.peek(); wordChars.has(next) && (unicode.IsLetter(next) || inClass && !strict) {
			return p.read(false) % 32
		}
		p.require(!strict, "Invalid Unicode escape")
		p.at--
		return '\\'
	case '0', '1', '2', '3', '4', '5', '6', '7':
		p.require(!strict || c == '0' && !digits.has(p.peek()), "Invalid decimal escape")
		c -= '0'
		for n := 1; n < 3 && c < 32 && p.peekIn("01234567"); n++ {
			c = c*8 + p.read(false) - '0'
		}
		return c
	case 'x':
		if code, ok := p.hex(2); ok {
			return code
		}
	case 'u':
		if code, ok := p.unicodeEscape(strict); ok {
			return code
		}
		p.require(!strict, "Invalid Unicode escape")
	case 'k':
		p.require(!p.named, "Invalid escape")
	}
	p.require(!strict || strings.ContainsRune(syntaxCharacters, c) || inClass && c == '-', "Invalid escape")
	return c
}

// hex takes n digits, or nothing.
func (p *parser) hex(n int) (code rune, ok bool) {
	for i := range n {
		digit := strings.IndexRune("0123456789abcdefABCDEF", p.ahead(i))
		if digit < 0 {
			return 0, false
		} else if digit >= 16 {
			digit -= 6
		}
		code = code*16 + rune(digit)
	}
	p.at += n
	return code, true
}

// unicodeEscape reads what follows \u.
func (p *parser) unicodeEscape(codePoints bool) (code rune, ok bool) {
	if codePoints && p.eat("{") {
		for code <= unicode.MaxRune {
			digit, more := p.hex(1)
			if !more {
				return code, ok && p.eat("}")
			}
			code, ok = code*16+digit, true
		}
		return 0, false
	}
	code, ok = p.hex(4)
	if start := p.at; ok && codePoints && isLead(code) && p.eat(`\u`) {
		if trail, _ := p.hex(4); isTrail(trail) {
			return utf16.DecodeRune(code, trail), true
		}
		p.at = start
	}
	return code, ok
}

// groupName reads a name and the > after it.
func (p *parser) groupName() string {
	var name []rune
	for len(name) == 0 || !p.eat(">") {
		c := p.read(true)
		if c == '\\' && p.eat("u") {
			var ok bool
			c, ok = p.unicodeEscape(true)
			p.require(ok, "Invalid Unicode escape")
		}
		p.require(fitsName(c, len(name) == 0), "Invalid capture group name")
		name = append(name, c)
	}
	return string(name)
}

func fitsName(c rune, first bool) bool {
	if c <= unicode.MaxASCII {
		return c == '$' || wordChars.has(c) && (!first || !digits.has(c))
	}
	name := "ID_Continue" // which has the two joiners
	if first {
		name = "ID_Start"
	}
	letters, _ := property(name)
	return letters.set.has(c)
}
