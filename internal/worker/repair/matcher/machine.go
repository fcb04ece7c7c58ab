package matcher

import (
	"bytes"
	"slices"
)

// keptFrames is the largest stack that a Machine keeps between searches.
const keptFrames = 1 << 12

// A Machine runs programs, one at a time. Its zero value is ready.
type Machine struct {
	registers []int32
	stack     []frame
}

// A frame is a choice to go back to. If pc is negative, it is instead the old value,
// in at, of the register ^pc.
type frame struct {
	pc, at int32
	limit  int32 // where a greedy run's least ends; how many more a lazy one may take
}

// Find gives the first match that starts at from, or unless sticky after it: the start and
// end of each group, or -1. The result holds until the next Find. It is nil if there is no match.
// from must be within text, which must not be longer than MaxText.
func (m *Machine) Find(p *Program, text Text, from int, sticky bool) []int32 {
	m.registers = slices.Grow(m.registers[:0], int(p.registers))[:p.registers]
	for i := range m.registers {
		m.registers[i] = -1
	}
	var found bool
	if text.Units != nil {
		found = search(m, p, text.Units, nil, from, sticky)
	} else {
		found = search(m, p, text.ASCII, text.ASCII, from, sticky)
	}
	if cap(m.stack) > keptFrames {
		m.stack = nil
	}
	if !found {
		return nil
	}
	return m.registers[:2*p.Groups]
}

// search's ascii is nil, or the same as text.
func search[U unit](m *Machine, p *Program, text []U, ascii []byte, at int, sticky bool) bool {
	if p.codePoints && splitsPair(text, at) {
		at--
	}
	if sticky || p.anchored {
		return allows(&p.first, text, at) && attempt(m, p, text, at)
	}
	for ; at <= len(text); at++ {
		if ascii != nil && p.prefix != nil {
			skipped := bytes.Index(ascii[at:], p.prefix)
			if skipped < 0 {
				return false
			}
			at += skipped
		} else if !p.first.empty {
			for at < len(text) && !p.first.has(uint16(text[at])) {
				at++
			}
		}
		if (!p.codePoints || !splitsPair(text, at)) && attempt(m, p, text, at) {
			return true
		}
		if p.opening != nil && (!p.codePoints || !splitsPair(text, at)) {
			at, _ = take(p.opening, text, at, unbounded, p.codePoints)
		}
	}
	return false
}

func (m *Machine) push(pc int32, at int, limit int32) {
	m.stack = append(m.stack, frame{pc, int32(at), limit})
}

func (m *Machine) set(register, value int32) {
	if old := m.registers[register]; old != value {
		m.stack = append(m.stack, frame{pc: ^register, at: old})
		m.registers[register] = value
	}
}

// back restores the registers of the latest choice above the height floor, and pops it.
func (m *Machine) back(floor int) (frame, bool) {
	for len(m.stack) > floor {
		f := m.stack[len(m.stack)-1]
		if m.stack = m.stack[:len(m.stack)-1]; f.pc >= 0 {
			return f, true
		}
		m.registers[^f.pc] = f.at
	}
	return frame{}, false
}

// endLook drops the choices of a lookaround whose body has matched, and gives the
// position at which it began. Only a positive one keeps its captures.
func (m *Machine) endLook(i *instruction) (at int) {
	height := int(m.registers[i.register])
	at = int(m.stack[height].at)
	for more := i.negated; more; {
		_, more = m.back(height)
	}
	m.stack = m.stack[:height+len(slices.DeleteFunc(m.stack[height:], func(f frame) bool { return f.pc >= 0 }))]
	return at
}

// attempt matches at one position. If it fails, the groups are as they were.
func attempt[U unit](m *Machine, p *Program, text []U, start int) bool {
	m.stack = m.stack[:0]
	var pc, limit int32
	for at := start; ; {
		i, ok := &p.code[pc], true
		pc++
		switch i.op {
		case opMatch:
			m.registers[0], m.registers[1] = int32(start), int32(at)
			return true
		case opFail:
			ok = false
		case opText:
			at, ok = takeText(i, text, at)
		case opSet:
			var c rune
			c, at = read(text, at, i.backward, p.codePoints)
			ok = i.has(c)
		case opRun:
			at, ok = run(m, i, pc, text, at, p.codePoints)
			pc++
		case opRerun:
			at, ok = rerun(m, i, pc-1, text, at, limit, p.codePoints)
		case opSplit:
			if pc = i.to; !allows(i.first, text, at) {
				pc = i.otherwise
			} else if allows(i.other, text, at) {
				m.push(i.otherwise, at, 0)
			}
		case opJump:
			pc = i.to
		case opSave:
			m.set(i.register, int32(at))
		case opClear:
			for register := i.min; register < i.max; register++ {
				m.set(register, -1)
			}
		case opZero:
			m.set(i.register, 0)
		case opCount:
			if count := m.registers[i.register]; count < i.min {
				pc = i.to
			} else if count >= i.max {
				pc = i.otherwise
			}
		case opIncrement:
			m.set(i.register, m.registers[i.register]+1)
		case opProgress:
			ok = int32(at) != m.registers[i.register] || i.min > 0 && m.registers[i.register+1] < i.min
		case opLook: // it cannot start again before it ends, so the old height is of no use
			m.registers[i.register] = int32(len(m.stack))
			m.push(i.otherwise, at, 0)
		case opLookEnd:
			at, ok = m.endLook(i), !i.negated
			pc++
		case opReference:
			at, ok = takeAgain(i, text, at, m.registers)
		case opStart:
			ok = at == 0
		case opEnd:
			ok = at == len(text)
		case opLineStart:
			ok = at == 0 || lineBreaks.has(rune(text[at-1]))
		case opLineEnd:
			ok = at == len(text) || lineBreaks.has(rune(text[at]))
		case opBoundary:
			boundary := (at > 0 && i.has(rune(text[at-1]))) != (at < len(text) && i.has(rune(text[at])))
			ok = boundary != i.negated
		}
		if !ok {
			f, found := m.back(0)
			if !found {
				return false
			}
			pc, at, limit = f.pc, int(f.at), f.limit
		}
	}
}

// run does an opRun. It leaves at most one frame, which leads to the opRerun at pc.
func run[U unit](m *Machine, i *instruction, pc int32, text []U, at int, codePoints bool) (int, bool) {
	least, n := take(i, text, at, i.min, codePoints)
	switch {
	case n < i.min || i.min == i.max:
		return least, n == i.min
	case i.lazy:
		m.push(pc, least, i.max-i.min)
		return least, true
	}
	if at, n = take(i, text, least, i.max-i.min, codePoints); n > 0 && !i.possessive {
		m.push(pc, at, int32(least))
	}
	return at, true
}

// rerun moves the end of a run to the next place from which the rest may match.
func rerun[U unit](m *Machine, i *instruction, pc int32, text []U, at int, limit int32, codePoints bool) (int, bool) {
	for more := true; more; {
		var c rune
		if i.lazy {
			if c, at = read(text, at, i.backward, codePoints); !i.has(c) {
				break
			}
			limit--
			more = limit > 0
		} else {
			_, at = read(text, at, !i.backward, codePoints)
			more = at != int(limit)
		}
		if allows(i.other, text, at) {
			if more {
				m.push(pc, at, limit)
			}
			return at, true
		}
	}
	return at, false
}
