package redact

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

const (
	gramSize  = 4
	maxStride = 8
	root      = 1 // the state of the empty text; there is no state 0
)

// A dictionary is the strings to search for. It never changes, and its size
// depends on their number, not their length.
type dictionary struct {
	words     []string  // sorted and distinct
	fold      [256]byte // what each byte of a text is read as
	alphabet  charSet   // the characters that can be part of a word
	spells    [256]bool // the bytes that can be part of one, however it is escaped
	shortest  int
	multiline bool // whether a word has a new line

	// grams is a Bloom filter of the gramSize bytes at each of a word's first
	// stride offsets, so one probe rules out stride places for a word to start.
	grams  []uint64
	shift  uint32
	stride int // under 1 if a word is shorter than gramSize
}

// newDictionary takes over words, none of which is empty.
func newDictionary(words []string, anyCase bool) *dictionary {
	d := &dictionary{shortest: len(words[0])}
	for c := range d.fold {
		if d.fold[c] = byte(c); anyCase && upper.has(byte(c)) {
			d.fold[c] |= 0x20
		}
	}
	for i, word := range words {
		if d.shortest, d.multiline = min(d.shortest, len(word)), d.multiline || strings.Contains(word, "\n"); anyCase {
			folded := []byte(word)
			for j, c := range folded {
				folded[j] = d.fold[c]
			}
			words[i] = string(folded)
		}
	}
	slices.Sort(words)
	d.words = slices.Compact(words)
	d.findAlphabet()
	d.stride = min(maxStride, d.shortest-gramSize+1)
	size := bits.Len(uint(len(d.words)*maxStride + 64))
	d.grams, d.shift = make([]uint64, 1<<size), uint32(32-6-size)
	for _, word := range d.words {
		for i := range d.stride {
			h := d.hash(word[i:])
			d.grams[h/64] |= 1 << (h % 64)
		}
	}
	return d
}

// A charSet has a bit for each ASCII character. That of DEL stands for all others too.
type charSet [2]uint64

func (s *charSet) add(r rune) {
	c := min(uint32(r), 0x7f)
	s[c/64] |= 1 << (c % 64)
}

func (s charSet) meets(t charSet) bool { return s[0]&t[0]|s[1]&t[1] != 0 }

func (d *dictionary) findAlphabet() {
	var has [256]bool
	for _, word := range d.words {
		for i := range len(word) {
			has[word[i]] = true
		}
	}
	for c, folded := range d.fold {
		if has[folded] {
			d.alphabet.add(rune(c))
		}
		d.spells[c] = has[folded] || alnum.has(byte(c)) || strings.IndexByte(escapeMarks, byte(c)) >= 0 ||
			d.multiline && strings.IndexByte(jointMarks, byte(c)) >= 0
	}
}

// harmless measures the beginning of text in which no word can start, however it is
// escaped. An escape is never shorter than its character, so a word takes a row of at
// least shortest bytes that can spell it. A row at the end of text may go on.
func (d *dictionary) harmless(text string, end ending) int {
	for start, known := 0, 0; ; {
		stop := start + d.shortest
		if stop > len(text) && end != open {
			return len(text)
		}
		stop = min(stop, len(text))
		i := stop
		for i > known && d.spells[text[i-1]] {
			i--
		}
		if i == known {
			return start
		}
		start, known = i, stop
	}
}

// hash is the same for either case of a letter.
func (d *dictionary) hash(s string) uint32 {
	return (binary.LittleEndian.Uint32([]byte(s[:gramSize])) | 0x20202020) * 0x9e3779b1 >> (d.shift % 32)
}

// candidates returns the next offsets, from first on, at which a word may start.
// If last is len(text), no whole word fits there.
func (d *dictionary) candidates(text string, first int) (_, last int) {
	for last = first + d.stride - 1; last+gramSize <= len(text); last += d.stride {
		if h := d.hash(text[last : last+gramSize]); d.grams[h/64]&(1<<(h%64)) != 0 {
			return last - d.stride + 1, last
		}
	}
	return last - d.stride + 1, len(text)
}

// An automaton is that of Aho and Corasick: it reads each byte once, however many
// words there are. A state is made when a text first reaches it, so a long word
// costs nothing until it shows up. It is not safe for concurrent use.
type automaton struct {
	*dictionary
	states []state
	edges  []int32 // the next state, or 0 if that is not known yet
}

// A state is the longest beginning of a word that the text ends in.
type state struct {
	lo, hi int32 // words[lo:hi] begin so, and are longer
	depth  int32 // its length
	suffix int32 // the state of its longest proper suffix
	match  int32 // the length of the longest word that it ends in
	// The bytes that those words go on with are among the width from first, whose
	// edges start at this offset.
	edges int32
	width uint16
	first byte
}

func (a *automaton) add(s state) int32 {
	if s.match = a.states[s.suffix].match; len(a.words[s.lo]) == int(s.depth) {
		s.match = s.depth
		s.lo++
	}
	if s.lo < s.hi {
		s.edges, s.first = int32(len(a.edges)), a.words[s.lo][s.depth]
		s.width = uint16(a.words[s.hi-1][s.depth]-s.first) + 1
		a.edges = append(a.edges, make([]int32, s.width)...)
	}
	a.states = append(a.states, s)
	return int32(len(a.states) - 1)
}

// step returns the state that follows n after c.
func (a *automaton) step(n int32, c byte) int32 {
	for ; n != 0; n = a.states[n].suffix {
		if s := &a.states[n]; uint16(c-s.first) < s.width {
			edge := s.edges + int32(c-s.first)
			if a.edges[edge] == 0 {
				next := a.explore(*s, c) // moves a.edges
				a.edges[edge] = next
			}
			return a.edges[edge]
		}
	}
	return root
}

func (a *automaton) explore(s state, c byte) int32 {
	words, suffix := a.words[s.lo:s.hi], a.step(s.suffix, c)
	lo := sort.Search(len(words), func(i int) bool { return words[i][s.depth] >= c })
	hi := sort.Search(len(words), func(i int) bool { return words[i][s.depth] > c })
	if lo == hi {
		return suffix
	}
	return a.add(state{lo: s.lo + int32(lo), hi: s.lo + int32(hi), depth: s.depth + 1, suffix: suffix})
}

// goesOn reports whether a word may go on after text.
func (d *dictionary) goesOn(text string, end ending) bool {
	return end == open && (d.multiline || !strings.HasSuffix(text, "\n"))
}

// search reads text from state n. It returns the words that end in text, in order
// and apart, in found's memory; the first may start before 0. If more text may
// come, it also returns the state to go on from.
func (a *automaton) search(n int32, text string, end ending, found []span) (int32, []span) {
	found, last := found[:0], -1 // the filter has seen the offsets up to last
	more := a.goesOn(text, end)
	for i := 0; i < len(text); {
		if first := i - int(a.states[n].depth); first > last && a.stride > 0 {
			if first, last = a.candidates(text, first); last == len(text) && !more {
				return root, found
			} else if first >= i {
				i, n = first, root
			}
		}
		n = a.step(n, a.fold[text[i]])
		i++
		if size := int(a.states[n].match); size > 0 {
			start := i - size
			for len(found) > 0 && start < found[len(found)-1].end {
				start, found = min(start, found[len(found)-1].start), found[:len(found)-1]
			}
			found = append(found, span{start, i})
			for a.states[n].width == 0 { // no word goes on, so nothing need be held for it
				n = a.states[n].suffix
			}
		}
	}
	return n, found
}
