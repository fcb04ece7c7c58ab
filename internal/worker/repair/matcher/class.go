package matcher

import (
	"cmp"
	"slices"
)

// A class is what brackets or an escape such as \d stand for. If case is ignored, its set
// has every case of each member, and its strings are canonical.
type class struct {
	set            set
	strings        [][]rune // in order; none is one character long
	mayHaveStrings bool     // by its syntax, whatever it holds
}

const (
	unterminatedClass refusal = "Unterminated character class"
	invalidOperation  refusal = "Invalid set operation in character class"
	invalidCharacter  refusal = "Invalid character in character class"
)

// spend counts c against maxSpans, since a few characters can stand for thousands.
func (p *parser) spend(c class) {
	p.spans += len(c.set)
	for _, s := range c.strings {
		p.spans += len(s)
	}
	p.require(p.spans <= maxSpans, "Regular expression too large")
}

func (c *class) add(other class) {
	c.set, c.strings = append(c.set, other.set...), append(c.strings, other.strings...)
	c.mayHaveStrings = c.mayHaveStrings || other.mayHaveStrings
}

func (c class) tidy() class {
	slices.SortFunc(c.strings, slices.Compare)
	return class{c.set.tidy(), slices.CompactFunc(c.strings, slices.Equal), c.mayHaveStrings}
}

func (p *parser) fold(c class) class {
	f := p.flags.folding()
	if f == nil {
		return c
	}
	folded := class{set: slices.Clone(f.widen(c.set)), mayHaveStrings: c.mayHaveStrings}
	for _, s := range c.strings {
		s = slices.Clone(s)
		for i := range s {
			s[i] = f.canonical(s[i])
		}
		folded.strings = append(folded.strings, s)
	}
	return folded.tidy()
}

// classNode tries the longest strings first.
func (p *parser) classNode(c class) *node {
	var parts []*node
	empty := false
	for _, s := range slices.SortedStableFunc(slices.Values(c.strings), func(a, b []rune) int { return cmp.Compare(len(b), len(a)) }) {
		var characters []*node
		for _, char := range s {
			characters = extend(characters, p.character(char))
		}
		if empty = len(s) == 0; !empty {
			parts = append(parts, combine(kindSequence, characters))
		}
	}
	if parts = append(parts, &node{kind: kindSet, set: c.set}); empty {
		parts = append(parts, &node{kind: kindSequence})
	}
	return combine(kindChoice, parts)
}

// class reads what follows an opening bracket.
func (p *parser) class() (c class) {
	p.descend()
	negated := p.eat("^")
	if p.flags.Has(UnicodeSets) {
		c = p.setExpression()
	} else {
		c = p.ranges()
	}
	if negated {
		p.require(!c.mayHaveStrings, "Negated character class may contain strings")
		c.set = c.set.complement()
	}
	p.depth--
	p.spend(c)
	return c
}

// An operand is a single character, not yet folded, or else a class.
type operand struct {
	class
	char   rune
	single bool
}

func (p *parser) members(o operand) class {
	if o.single {
		return p.between(o, o)
	}
	return o.class
}

func (p *parser) between(low, high operand) class {
	p.require(low.single && high.single, "Invalid character class")
	p.require(low.char <= high.char, "Range out of order in character class")
	c := class{set: p.flags.folding().widen(set{{low.char, high.char}})}
	p.spend(c)
	return c
}

func (p *parser) ranges() (c class) {
	for !p.eat("]") {
		low := p.classAtom()
		if !p.sees("-") || p.sees("-]") {
			c.add(p.members(low))
			continue
		}
		p.at++
		if high := p.classAtom(); low.single && high.single || p.flags.CodePoints() {
			c.add(p.between(low, high))
		} else {
			c.set = append(c.set, slices.Concat(p.members(low).set, set{{'-', '-'}}, p.members(high).set)...)
		}
	}
	return c.tidy()
}

func (p *parser) classAtom() operand {
	char := p.read(p.flags.CodePoints())
	p.require(char != end, unterminatedClass)
	if char == '\\' {
		if c, ok := p.classEscape("Invalid property name in character class"); ok {
			return operand{class: c}
		}
		char = p.characterEscape(true)
	}
	return operand{char: char, single: true}
}

// setExpression reads the inside of a class under the flag v.
func (p *parser) setExpression() (c class) {
	for first := true; !p.eat("]"); first = false {
		p.require(first || !p.sees("--"), invalidOperation)
		p.require(first || !p.sees("-"), "Invalid character class")
		switch o := p.setOperand(); {
		case first && p.sees("--"):
			return p.operations(p.members(o), "--")
		case first && p.sees("&&"):
			return p.operations(p.members(o), "&&")
		case o.single && !p.sees("--") && p.eat("-"):
			c.add(p.between(o, p.setOperand()))
		default:
			c.add(p.members(o))
		}
	}
	return c.tidy()
}

func (p *parser) operations(c class, operator string) class {
	intersect := operator == "&&"
	for !p.eat("]") {
		p.require(p.peek() != end, unterminatedClass)
		p.require(p.eat(operator), invalidOperation)
		p.require(!intersect || !p.sees("&"), invalidCharacter)
		other := p.members(p.setOperand())
		if intersect {
			other.set, c.mayHaveStrings = other.set.complement(), c.mayHaveStrings && other.mayHaveStrings
		}
		c.set = c.set.without(other.set)
		c.strings = slices.DeleteFunc(slices.Clone(c.strings), func(s []rune) bool {
			_, shared := slices.BinarySearchFunc(other.strings, s, slices.Compare)
			return shared != intersect
		})
		p.spend(c)
	}
	return c
}

func (p *parser) setOperand() operand {
	switch {
	case p.eat("["):
		return operand{class: p.class()}
	case p.eat(`\q{`):
		return operand{class: p.classStrings()}
	case p.eat(`\`):
		if c, ok := p.classEscape("Invalid property name in character class"); ok {
			return operand{class: c}
		}
		p.at--
	}
	return operand{char: p.setCharacter(), single: true}
}

func (p *parser) setCharacter() rune {
	if p.eat(`\`) {
		if p.peekIn("&-!#%,:;<=>@`~") {
			return p.read(false)
		}
		return p.characterEscape(true)
	}
	p.require(p.peek() != end, unterminatedClass)
	p.require(!p.peekIn("()[]{}/-|"), invalidCharacter)
	p.require(!p.peekIn("&!#$%*+,.:;<=>?@^`~") || p.ahead(1) != p.peek(), invalidOperation)
	return p.read(true)
}

// classStrings reads what follows \q{.
func (p *parser) classStrings() class {
	var c class
	for more := true; more; more = p.read(false) == '|' {
		var s []rune
		for !p.peekIn("|}") {
			s = append(s, p.setCharacter())
		}
		if len(s) == 1 {
			c.set = append(c.set, span{s[0], s[0]})
		} else {
			c.strings, c.mayHaveStrings = append(c.strings, s), true
		}
	}
	return p.fold(c.tidy())
}
