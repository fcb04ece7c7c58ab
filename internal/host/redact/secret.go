package redact

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

// printedSecrets returns the forms and views in which a program prints values.
func printedSecrets(values []string) (*dictionary, []view) {
	forms := make([]string, 0, len(values))
	for _, value := range values {
		if forms = append(forms, value); strings.Contains(value, " ") {
			forms = append(forms, strings.ReplaceAll(value, " ", "+")) // as in a query string
		}
		// A value that was read from a file often ends in a new line.
		if trimmed := strings.TrimSpace(value); len(trimmed) >= MinSecret && trimmed != value {
			forms = append(forms, trimmed)
		}
	}
	d, quoted := newDictionary(forms, false), backslashes
	if d.multiline {
		quoted = joinedLines
	}
	return d, []view{
		{},
		newView(0, quoted),      // 1: a string
		newView(1, backslashes), // a string in a string
		newView(1, percents),    // a URL in a string
		newView(0, percents),    // 4: a URL
		newView(4, backslashes), // JSON in a URL
	}
}

// echoedSecrets returns the forms and views in which a server may send values back.
func echoedSecrets(values []string) (*dictionary, []view) {
	var forms []string
	for _, value := range values {
		utf16 := strings.ReplaceAll(value, "", "\x00") // without its ends, in either byte order
		forms = append(forms, value, strings.ReplaceAll(value, " ", "+"), hex.EncodeToString([]byte(value)), utf16[1:len(utf16)-1])
		// Inside a longer base64 text, a value starts at one of three offsets.
		// The characters that it shares with its neighbours are left out.
		for offset := range 3 {
			padded := append(make([]byte, offset), value...)
			for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
				forms = append(forms, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
			}
		}
	}
	views := []view{{}}
	for parent := range 4 { // the text and its three children: any two layers
		views = append(views, newView(parent, byteEscapes), newView(parent, percents), newView(parent, entities))
	}
	return newDictionary(slices.DeleteFunc(forms, func(s string) bool { return s == "" }), true), views
}

// A view is the text of its parent with one escaping undone.
type view struct {
	decoder
	parent        int
	piece         string // what was decoded last
	before, after int32  // the automaton's states around piece
	found         []span // in piece
	skimmed       bool   // found has only what began before piece
	needed        int    // the first offset at which a match can still start
}

func newView(parent int, e escaping) view { return view{decoder: decoder{escaping: e}, parent: parent} }

// A secretScanner searches one text at a time. Its views are a tree, with parents
// before their children. The first is the text itself.
type secretScanner struct {
	automaton
	views []view
}

func newScanner(d *dictionary, views []view) *secretScanner {
	s := &secretScanner{automaton{dictionary: d, states: make([]state, root, 8)}, slices.Clone(views)}
	s.add(state{hi: int32(len(d.words))})
	s.reset()
	return s
}

func (s *secretScanner) reset() {
	for i := range s.views {
		s.views[i].reset()
		s.views[i].after = root
	}
}

// pieceSize keeps the decoders' memory small.
const pieceSize = 16 << 10

// find returns the secrets in a whole text, in order and apart, in spans' memory. It
// returns none if shift is stopped.
func (s *secretScanner) find(shift *share.Shift, text string, spans []span) []span {
	if len(text) < s.shortest || len(text) <= pieceSize && s.harmless(text, closed) == len(text) {
		return spans[:0]
	}
	if len(text) <= pieceSize && strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, '%') < 0 && strings.IndexByte(text, '&') < 0 {
		_, spans = s.search(root, text, closed, spans) // no other view can add to this one
		return spans
	}
	s.reset()
	for spans = spans[:0]; len(text) > pieceSize; text = text[pieceSize:] {
		if !shift.Spend(pieceSize) {
			return spans[:0]
		}
		known := len(spans)
		spans, _ = s.scan(text[:pieceSize], open, spans)
		spans = mergeFrom(spans, known)
	}
	known := len(spans)
	spans, _ = s.scan(text, closed, spans)
	return mergeFrom(spans, known)
}

// scan takes the next text and appends the secrets that end in it. It returns
// the first offset at which another can still start.
func (s *secretScanner) scan(text string, end ending, spans []span) (_ []span, hold int) {
	const least = 1 << 10 // keeps the cost of each piece small beside its length
	for {
		text = s.skip(text, end)
		n := min(len(text), least)
		for n < min(len(text), pieceSize) && s.spells[text[n-1]] { // so that the views come to rest
			n++
		}
		if n == len(text) {
			return s.scanPiece(text, end, spans), s.views[0].needed
		}
		spans, text = s.scanPiece(text[:n], open, spans), text[n:]
	}
}

// skip passes over what is harmless without decoding it, unless a view is in the
// middle of a word or an escape.
func (s *secretScanner) skip(text string, end ending) string {
	for i := range s.views {
		if v := &s.views[i]; v.after != root || v.pending != "" {
			return text
		}
	}
	n := s.harmless(text, end)
	for i := range s.views {
		s.views[i].in += n
		s.views[i].out += n
	}
	return text[n:]
}

func (s *secretScanner) scanPiece(text string, end ending, spans []span) []span {
	s.views[0].piece = text // it is its own parent
	for i := range s.views {
		v := &s.views[i]
		base := v.out
		v.piece, v.before = v.decode(s.views[v.parent].piece, end), v.after
		twin := v
		if v.skimmed = v.last > 0 && !v.seen.meets(s.alphabet); v.skimmed {
			s.skim(v, end)
		} else if twin = s.twinOf(v); twin == v {
			v.after, v.found = s.search(v.before, v.piece, end, v.found)
		}
		v.after = twin.after
		v.needed = v.out - int(s.states[v.after].depth)
		for _, found := range twin.found {
			from, to := base+found.start, base+found.end
			// The parent has found what holds no escape, nor a part of one's character.
			if past := to + utf8.UTFMax; i == 0 || v.source(past)-v.source(from) != past-from {
				spans = append(spans, span{s.origin(i, from), s.origin(i, to)})
			}
		}
	}
	for i := len(s.views) - 1; i > 0 && end == open; i-- {
		v, parent := &s.views[i], &s.views[s.views[i].parent]
		parent.needed = min(parent.needed, v.source(v.needed))
		v.forget(v.needed)
	}
	return spans
}

// twinOf returns the first view that reads the same as v and has found all that v needs.
func (s *secretScanner) twinOf(v *view) *view {
	for i := 0; ; i++ {
		if twin := &s.views[i]; twin.before == v.before && twin.piece == v.piece && (!twin.skimmed || v.last == 0) {
			return twin
		}
	}
}

// skim searches a piece whose escapes stand for nothing that a secret has. What lies
// between them the parent has seen, so only the two ends are read.
func (s *secretScanner) skim(v *view, end ending) {
	v.after, v.found = root, v.found[:0]
	if s.goesOn(v.piece, end) {
		v.after, v.found = s.search(root, v.piece[v.last:], end, v.found)
		v.found = v.found[:0]
	}
	if v.before != root {
		_, v.found = s.search(v.before, v.piece[:v.first], closed, v.found)
	}
}

// origin turns an offset in view i into one in the text itself.
func (s *secretScanner) origin(i, offset int) int {
	for ; i > 0; i = s.views[i].parent {
		offset = s.views[i].source(offset)
	}
	return offset
}
