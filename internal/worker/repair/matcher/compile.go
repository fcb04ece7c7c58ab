// Package matcher parses and matches the regular expressions of ECMAScript 2025, with
// its Annex B, on UTF-16. It knows nothing of goja.
//
// A pattern is parsed to a tree and compiled to instructions for a backtracking machine.
// As in any JavaScript engine, a match can take exponential time: only the run's limits end it.
package matcher

import (
	"slices"
	"unicode"
)

// A Program is a compiled pattern. It never changes.
type Program struct {
	// Groups counts the capturing groups, with the whole match as the first.
	Groups int
	// Names are in the order of the pattern.
	Names []Name

	code       []instruction
	registers  int32 // two for each group, and then those of loops and lookarounds
	codePoints bool
	anchored   bool   // it can match only at the start
	first      filter // what a match starts with
	prefix     []byte // the same, if that is an ASCII text
	// opening is the unbounded run that a match starts with, if nothing refers back to it.
	// After a failure, a later start within the same run could only fail too.
	opening *instruction
}

// Size estimates the bytes that p holds.
func (p *Program) Size() int {
	size := 256
	for _, i := range p.code {
		size += 160 + 8*len(i.set) + 2*len(i.text)
	}
	return size
}

type opcode uint8

const (
	opMatch     opcode = iota
	opFail             // go back to the latest choice
	opText             // read text
	opSet              // read a member of set
	opRun              // read min to max members of set; the next instruction is an opRerun
	opRerun            // give back one character of the run, or take one more if it is lazy
	opSplit            // go on at to, and failing that at otherwise
	opJump             // go on at to
	opSave             // put the position in register
	opClear            // unset the registers from min up to max
	opZero             // start the count in register
	opCount            // go on at to if register is below min, and at otherwise if it has reached max
	opIncrement        // add one to register
	opProgress         // fail at the position in register, unless the count in the next is below min
	opLook             // start a lookaround, whose failure leads to otherwise
	opLookEnd          // its body has matched
	opReference        // read what one of groups has captured
	opStart
	opEnd
	opLineStart
	opLineEnd
	opBoundary
)

type instruction struct {
	op                      opcode
	backward, lazy, negated bool
	flags                   Flags
	possessive              bool // what follows a run cannot start with one of its characters
	register, min, max      int32
	to, otherwise           int32
	first                   *filter // of set, or of the way that to leads
	other                   *filter // of what follows a run, or of the way that otherwise leads
	set                     set
	text                    []uint16
	groups                  []int32
}

// Check returns what Compile would, without the work of compiling.
func Check(source []uint16, flags Flags) error {
	_, _, err := parse(source, flags)
	return err
}

// Compile's error gives only the reason, in Node's words.
func Compile(source []uint16, flags Flags) (*Program, error) {
	p, root, err := parse(source, flags)
	if err != nil {
		return nil, err
	}
	root.findFirst()
	c := compiler{nameIndex: p.nameIndex, Program: &Program{
		Groups: int(p.next), Names: p.names, registers: 2 * p.next,
		codePoints: flags.CodePoints(), anchored: root.anchored(), first: root.first,
	}}
	c.node(root, passAll)
	c.emit(instruction{op: opMatch})
	if lead := c.code[slices.IndexFunc(c.code, func(i instruction) bool { return i.op != opSave && i.op != opBoundary })]; lead.op == opText {
		for i := 0; i < len(lead.text) && lead.text[i] <= unicode.MaxASCII; i++ {
			c.prefix = append(c.prefix, byte(lead.text[i]))
		}
	}
	lead := &c.code[slices.IndexFunc(c.code, func(i instruction) bool { return i.op != opSave })]
	if lead.op == opRun && lead.max == unbounded && !slices.ContainsFunc(c.code, func(i instruction) bool { return i.op == opReference }) {
		c.opening = lead
	}
	return c.Program, nil
}

func (n *node) findFirst() {
	for _, part := range n.parts {
		part.findFirst()
	}
	switch n.kind {
	case kindText:
		n.first.add(rune(n.text[0]), rune(n.text[0]))
	case kindSet:
		n.first = n.set.filter()
	case kindChoice:
		for _, part := range n.parts {
			n.first = n.first.or(part.first)
		}
	case kindSequence, kindGroup, kindRepeat:
		n.first = passAll
		for _, part := range n.parts {
			n.first = n.first.then(part.first)
		}
		n.first.empty = n.first.empty || n.kind == kindRepeat && n.min == 0
	case kindReference:
		n.first = set{}.complement().filter().or(passAll)
	case kindLook, kindAssertion:
		n.first = passAll
	}
}

func (n *node) anchored() bool {
	switch n.kind {
	case kindSequence, kindGroup:
		return len(n.parts) > 0 && n.parts[0].anchored()
	case kindChoice:
		return !slices.ContainsFunc(n.parts, func(part *node) bool { return !part.anchored() })
	}
	return n.kind == kindAssertion && n.assertion == opStart
}

type compiler struct {
	*Program
	nameIndex map[string]int
	backward  bool // inside a lookbehind
}

func (c *compiler) here() int32 { return int32(len(c.code)) }

func (c *compiler) emit(i instruction) (at int32) {
	i.backward = c.backward
	c.code = append(c.code, i)
	return c.here() - 1
}

// guard gives f for use in an instruction. A filter looks only forward.
func (c *compiler) guard(f filter) *filter {
	if c.backward || f.empty {
		return &passAll
	}
	return new(f)
}

// node compiles n. follow is the filter of all that comes after it.
func (c *compiler) node(n *node, follow filter) {
	switch n.kind {
	case kindText:
		c.emit(instruction{op: opText, text: n.text})
	case kindSet:
		c.emit(instruction{op: opSet, set: n.set, first: new(n.first)})
	case kindAssertion:
		c.emit(instruction{op: n.assertion, set: n.set, first: new(n.set.filter()), negated: n.negated})
	case kindReference:
		groups := []int32{n.group}
		if n.name != "" {
			groups = c.Names[c.nameIndex[n.name]].Groups
		}
		c.emit(instruction{op: opReference, groups: groups, flags: n.flags})
	case kindGroup:
		before, after := 2*n.group, 2*n.group+1
		if c.backward {
			before, after = after, before
		}
		c.emit(instruction{op: opSave, register: before})
		c.node(n.parts[0], follow)
		c.emit(instruction{op: opSave, register: after})
	case kindSequence:
		c.sequence(n.parts, follow)
	case kindChoice:
		c.choice(n.parts, follow)
	case kindRepeat:
		c.repeat(n, follow)
	case kindLook:
		c.look(n)
	}
}

func (c *compiler) sequence(parts []*node, follow filter) {
	if c.backward {
		for _, part := range slices.Backward(parts) {
			c.node(part, passAll)
		}
		return
	}
	follows := make([]filter, len(parts))
	for i, part := range slices.Backward(parts) {
		follows[i], follow = follow, part.first.then(follow)
	}
	for i, part := range parts {
		c.node(part, follows[i])
	}
}

func (c *compiler) choice(parts []*node, follow filter) {
	last := len(parts) - 1
	later := make([]filter, len(parts)) // of the alternatives after each
	for i := last; i > 0; i-- {
		later[i-1] = later[i].or(parts[i].first.then(follow))
	}
	var exits []int32
	for i, part := range parts[:last] {
		split := c.emit(instruction{op: opSplit, to: c.here() + 1, first: c.guard(part.first.then(follow)), other: c.guard(later[i])})
		c.node(part, follow)
		exits = append(exits, c.emit(instruction{op: opJump}))
		c.code[split].otherwise = c.here()
	}
	c.node(parts[last], follow)
	for _, exit := range exits {
		c.code[exit].to = c.here()
	}
}

func (c *compiler) look(n *node) {
	register, outer := c.registers, c.backward
	c.registers++
	start := c.emit(instruction{op: opLook, register: register})
	c.backward = n.behind
	c.node(n.parts[0], passAll)
	c.backward = outer
	c.emit(instruction{op: opLookEnd, register: register, negated: n.negated})
	if c.code[start].otherwise = c.here(); !n.negated {
		c.emit(instruction{op: opFail}) // which opLookEnd steps over
	}
}

func (c *compiler) repeat(n *node, follow filter) {
	body := n.parts[0]
	if body.kind == kindSet {
		run := instruction{op: opRun, set: body.set, first: new(body.first), other: c.guard(follow), min: n.min, max: n.max}
		run.possessive = !run.other.overlaps(body.first)
		run.lazy = n.lazy && !run.possessive
		c.emit(run)
		run.op = opRerun
		c.emit(run)
		return
	}

	// ?, * and most uses of + need no count.
	mayBeEmpty := body.first.empty
	counted := (n.min != 0 || n.max != 1) && (n.max != unbounded || n.min > 1 || n.min == 1 && mayBeEmpty)
	mark, count := c.registers, c.registers+1
	c.registers += 2
	if counted {
		c.emit(instruction{op: opZero, register: count})
	} else if n.min == 1 {
		c.emit(instruction{op: opJump, to: c.here() + 2})
	}
	top := c.here()
	if counted {
		c.emit(instruction{op: opCount, register: count, min: n.min, max: n.max, to: top + 2})
	}
	split := c.emit(instruction{op: opSplit})
	if mayBeEmpty {
		c.emit(instruction{op: opSave, register: mark})
	}
	if n.groupsEnd > n.group {
		c.emit(instruction{op: opClear, min: 2 * n.group, max: 2 * n.groupsEnd})
	}
	again := body.first.then(follow)
	c.node(body, again.or(follow))
	if mayBeEmpty {
		c.emit(instruction{op: opProgress, register: mark, min: n.min})
	}
	if counted {
		c.emit(instruction{op: opIncrement, register: count})
	}
	if counted || n.max == unbounded {
		c.emit(instruction{op: opJump, to: top})
	}
	c.code[top].otherwise = c.here()
	s := &c.code[split]
	s.to, s.first, s.otherwise, s.other = split+1, c.guard(again), c.here(), c.guard(follow)
	if n.lazy {
		s.to, s.first, s.otherwise, s.other = s.otherwise, s.other, s.to, s.first
	}
}
