package matcher

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"
)

// The limits of a pattern.
const (
	maxSource = 1 << 20 // units
	maxDepth  = 1000    // of groups and classes
	maxGroups = 1<<15 - 1
	maxSpans  = 1 << 21 // in all its classes; a string's characters count too
)

const (
	unbounded = math.MaxInt32
	end       = -1 // what is read after the last character
)

type kind uint8

const (
	kindText kind = iota
	kindSet
	kindSequence
	kindChoice
	kindGroup
	kindRepeat
	kindLook
	kindAssertion
	kindReference
)

// A node is a part of a pattern. The flags have already been applied to it.
type node struct {
	kind                  kind
	lazy, negated, behind bool
	assertion             opcode
	flags                 Flags // of a reference
	parts                 []*node
	text                  []uint16
	set                   set    // for a word boundary, the characters of words
	min, max              int32  // of a repeat
	group, groupsEnd      int32  // a group's or a reference's number; the groups inside a repeat
	name                  string // of a reference
	first                 filter // set by the compiler
}

// A Name is that of one group, or of several in different alternatives.
type Name struct {
	Text   string
	Groups []int32
}

// A refusal is what the parser panics with. It is worded as Node's.
type refusal string

func (r refusal) Error() string { return string(r) }

type parser struct {
	source []uint16
	at     int
	flags  Flags

	total      int32 // the groups of the whole pattern
	named      bool  // \k is a reference
	next       int32 // the number of the next group
	names      []Name
	nameIndex  map[string]int
	references []string
	// choices has, for each open disjunction, the groups of its earlier alternatives.
	choices      []struct{ from, to int32 }
	depth, spans int
}

func parse(source []uint16, flags Flags) (p *parser, root *node, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = cause
		default:
			panic(cause)
		}
	}()
	p = &parser{source: source, flags: flags, next: 1, named: flags.CodePoints()}
	p.require(len(source) <= maxSource, "Regular expression too large")
	p.countGroups()
	root = p.disjunction()
	p.require(p.peek() == end, "Unmatched ')'")
	for _, name := range p.references {
		_, known := p.nameIndex[name]
		p.require(known, "Invalid named capture referenced")
	}
	return p, root, nil
}

func (*parser) require(condition bool, otherwise refusal) {
	if !condition {
		panic(otherwise)
	}
}

func (p *parser) ahead(n int) rune {
	if p.at+n >= len(p.source) {
		return end
	}
	return rune(p.source[p.at+n])
}

func (p *parser) peek() rune { return p.ahead(0) }

func (p *parser) peekIn(ascii string) bool { return strings.ContainsRune(ascii, p.peek()) }

func (p *parser) sees(ascii string) bool {
	for i, c := range ascii {
		if p.ahead(i) != c {
			return false
		}
	}
	return true
}

func (p *parser) eat(ascii string) bool {
	seen := p.sees(ascii)
	if seen {
		p.at += len(ascii)
	}
	return seen
}

// read takes one character.
func (p *parser) read(codePoints bool) (c rune) {
	if p.peek() == end {
		return end
	}
	c, p.at = after(p.source, p.at, codePoints)
	return c
}

// countGroups looks ahead, since \2 and \k mean something else if there is no such group.
func (p *parser) countGroups() {
	for inClass := false; p.peek() != end; {
		switch c := p.read(false); {
		case c == '\\':
			p.read(false)
		case c == '[' || c == ']':
			inClass = c == '['
		case c != '(' || inClass:
		case !p.sees("?"):
			p.total++
		case p.sees("?<") && !p.sees("?<=") && !p.sees("?<!"):
			p.total, p.named = p.total+1, true
		}
	}
	p.at = 0
}

func (p *parser) descend() {
	p.depth++
	p.require(p.depth <= maxDepth, "Regular expression too deeply nested")
}

func (p *parser) disjunction() *node {
	p.descend()
	level := len(p.choices)
	p.choices = append(p.choices, struct{ from, to int32 }{p.next, p.next})
	parts := []*node{p.alternative()}
	for p.eat("|") {
		p.choices[level].to = p.next
		parts = append(parts, p.alternative())
	}
	p.choices, p.depth = p.choices[:level], p.depth-1
	return combine(kindChoice, parts)
}

func (p *parser) alternative() *node {
	var parts []*node
	for p.peek() != end && !p.peekIn("|)") {
		parts = extend(parts, p.term())
	}
	return combine(kindSequence, parts)
}

// extend adds to a sequence, and joins texts.
func extend(parts []*node, n *node) []*node {
	if last := len(parts) - 1; last >= 0 && n.kind == kindText && parts[last].kind == kindText {
		parts[last].text = append(parts[last].text, n.text...)
		return parts
	}
	return append(parts, n)
}

func combine(k kind, parts []*node) *node {
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{kind: k, parts: parts}
}

func (p *parser) term() *node {
	if assertion := p.assertion(); assertion != nil {
		return assertion
	}
	firstGroup := p.next
	lookahead, lookbehind := p.sees("(?=") || p.sees("(?!"), p.sees("(?<=") || p.sees("(?<!")
	atom := p.atom()
	least, most, ok := p.quantifier()
	if !ok {
		return atom
	}
	p.require(!lookbehind && (!lookahead || !p.flags.CodePoints()), "Invalid quantifier")
	if atom.kind == kindText {
		if c, width := after(atom.text, 0, p.flags.CodePoints()); width == len(atom.text) {
			atom = &node{kind: kindSet, set: set{{c, c}}}
		}
	}
	return &node{kind: kindRepeat, parts: []*node{atom}, min: least, max: most, lazy: p.eat("?"), group: firstGroup, groupsEnd: p.next}
}

func (p *parser) assertion() *node {
	switch multiline := p.flags.Has(Multiline); {
	case multiline && p.eat("^"):
		return &node{kind: kindAssertion, assertion: opLineStart}
	case multiline && p.eat("$"):
		return &node{kind: kindAssertion, assertion: opLineEnd}
	case p.eat("^"):
		return &node{kind: kindAssertion, assertion: opStart}
	case p.eat("$"):
		return &node{kind: kindAssertion, assertion: opEnd}
	case p.eat(`\b`):
		return &node{kind: kindAssertion, assertion: opBoundary, set: p.wordChars()}
	case p.eat(`\B`):
		return &node{kind: kindAssertion, assertion: opBoundary, set: p.wordChars(), negated: true}
	}
	return nil
}

func (p *parser) quantifier() (least, most int32, ok bool) {
	switch {
	case p.eat("*"):
		return 0, unbounded, true
	case p.eat("+"):
		return 1, unbounded, true
	case p.eat("?"):
		return 0, 1, true
	case !p.sees("{"):
		return 0, 0, false
	}
	least, most, ok = p.braces()
	p.require(ok || !p.flags.CodePoints(), "Incomplete quantifier")
	p.require(least <= most, "numbers out of order in {} quantifier")
	return least, most, ok
}

// braces takes {n}, {n,} or {n,m}, or else nothing.
func (p *parser) braces() (least, most int32, ok bool) {
	start := p.at
	if p.eat("{") && digits.has(p.peek()) {
		least = p.decimal()
		if most = least; p.eat(",") {
			if most = unbounded; digits.has(p.peek()) {
				most = p.decimal()
			}
		}
		if p.eat("}") {
			return least, most, true
		}
	}
	p.at = start
	return 0, 0, false
}

func (p *parser) decimal() int32 {
	var n int64
	for digits.has(p.peek()) {
		n = min(n*10+int64(p.read(false)-'0'), unbounded)
	}
	return int32(n)
}

func (p *parser) atom() *node {
	_, _, counted := p.braces()
	p.require(!counted && !p.peekIn("*+?"), "Nothing to repeat")
	p.require(!p.flags.CodePoints() || !p.peekIn("{}]"), "Lone quantifier brackets")
	switch c := p.read(p.flags.CodePoints()); c {
	case '.':
		if p.flags.Has(DotAll) {
			return &node{kind: kindSet, set: set{}.complement()}
		}
		return &node{kind: kindSet, set: lineBreaks.complement()}
	case '(':
		return p.group()
	case '[':
		return p.classNode(p.class())
	case '\\':
		return p.atomEscape()
	default:
		return p.character(c)
	}
}

func (p *parser) character(c rune) *node {
	f := p.flags.folding()
	// A lone surrogate must not match half of a pair, as a text would.
	if f.next(c) != c || utf16.IsSurrogate(c) {
		return &node{kind: kindSet, set: f.widen(set{{c, c}})}
	}
	return &node{kind: kindText, text: utf16.AppendRune(nil, c)}
}

// group reads what follows an opening parenthesis.
func (p *parser) group() *node {
	var n *node
	outer := p.flags
	switch {
	case p.eat("?="), p.eat("?!"):
		n = &node{kind: kindLook, negated: p.ahead(-1) == '!'}
	case p.eat("?<="), p.eat("?<!"):
		n = &node{kind: kindLook, negated: p.ahead(-1) == '!', behind: true}
	case p.eat("?<"):
		p.declare(p.groupName())
		fallthrough
	case !p.eat("?"):
		p.require(p.next <= maxGroups, "Too many captures")
		n = &node{kind: kindGroup, group: p.next}
		p.next++
	default:
		p.modifiers()
	}
	body := p.disjunction()
	p.require(p.eat(")"), "Unterminated group")
	if p.flags = outer; n == nil {
		return body
	}
	n.parts = []*node{body}
	return n
}

// modifiers reads and applies the "i-m:" of (?i-m:…), which may be only the colon.
func (p *parser) modifiers() {
	var seen Flags
	removing := false
	for !p.eat(":") {
		if p.eat("-") {
			p.require(!removing, "Multiple dashes in flag group")
			removing = true
			continue
		}
		p.require(p.peekIn("ims"), "Invalid group")
		flag, _ := ParseFlags(string(p.read(false)))
		p.require(!seen.Has(flag), "Repeated flag in flag group")
		if seen, p.flags = seen|flag, p.flags|flag; removing {
			p.flags &^= flag
		}
	}
	p.require(seen != 0 || !removing, "Invalid flag group")
}

// declare names the next group.
func (p *parser) declare(name string) {
	i, known := p.nameIndex[name]
	if !known {
		if p.nameIndex == nil {
			p.nameIndex = map[string]int{}
		}
		p.nameIndex[name], p.names = len(p.names), append(p.names, Name{name, []int32{p.next}})
		return
	}
	// What excludes the latest group of that name excludes those that it excluded.
	latest := p.names[i].Groups[len(p.names[i].Groups)-1]
	p.require(slices.ContainsFunc(p.choices, func(earlier struct{ from, to int32 }) bool {
		return earlier.from <= latest && latest < earlier.to
	}), "Duplicate capture group name")
	p.names[i].Groups = append(p.names[i].Groups, p.next)
}
