package redact

import (
	"slices"
	"strings"
)

// A secret is a value and its Knuth-Morris-Pratt table, which lets a search go
// on from one write to the next without reading anything twice.
type secret struct {
	text string
	// border[n] is the length of the longest proper prefix of text[:n] that ends it too.
	border []int32
}

func newSecret(text string) secret {
	s := secret{text, make([]int32, len(text)+1)}
	for i, n := 1, 0; i < len(text); i++ {
		n = s.step(n, text[i])
		s.border[i+1] = int32(n)
	}
	return s
}

// step returns how many bytes match after c, when n did before it.
func (s *secret) step(n int, c byte) int {
	for n > 0 && s.text[n] != c {
		n = int(s.border[n])
	}
	if s.text[n] == c {
		n++
	}
	return n
}

// search appends the matches in text, which starts at offset base after n bytes
// that match. It returns how many bytes match at the end.
func (s *secret) search(text string, base, n int, spans []span) ([]span, int) {
	head := s.text[:min(len(s.text), 16)]
	tail := len(text) - len(head)
	first := len(spans)
	for i := 0; i < len(text); i++ {
		if n == 0 && i < tail {
			if skip := strings.Index(text[i:], head); skip >= 0 {
				i += skip
			} else {
				i = tail
			}
		}
		if n = s.step(n, text[i]); n < len(s.text) {
			continue
		}
		end := base + i + 1
		if last := len(spans) - 1; last >= first && end-n < spans[last].end {
			spans[last].end = end
		} else {
			spans = append(spans, span{end - n, end})
		}
		n = int(s.border[n])
	}
	return spans, n
}

type secretSet struct {
	all []secret
	// escapable is the part of all with a character that some encoder escapes.
	escapable []secret
	multiline bool
	shortest  int
}

func newSecretSet(values []string) secretSet {
	var forms []string
	for _, value := range values {
		if value != "" {
			forms = append(forms, value, strings.ReplaceAll(value, " ", "+")) // as in a query string
		}
		// A value that was read from a file often ends in a new line.
		if trimmed := strings.TrimSpace(value); len(trimmed) >= MinSecret {
			forms = append(forms, trimmed)
		}
	}
	slices.Sort(forms)
	set := secretSet{shortest: MaxSecret}
	for _, form := range slices.Compact(forms) {
		s := newSecret(form)
		set.all = append(set.all, s)
		if (base64URL|dot).skip(form, 0) < len(form) {
			set.escapable = append(set.escapable, s)
		}
		set.multiline = set.multiline || strings.Contains(form, "\n")
		set.shortest = min(set.shortest, len(form))
	}
	return set
}

// A view is the text of its parent with one escaping undone.
type view struct {
	decoder
	parent  int
	secrets []secret
	matched []int  // for each secret, how many of its bytes the view ends in
	piece   string // what was decoded last
	needed  int    // the first offset at which a match can still start
}

// A secretScanner is a tree of views, with parents before their children. The
// first is the text itself.
type secretScanner []view

func (set *secretSet) newScanner() secretScanner {
	if len(set.all) == 0 {
		return nil
	}
	views := secretScanner{{secrets: set.all, matched: make([]int, len(set.all))}}
	if len(set.escapable) == 0 {
		return views
	}
	quoted := backslashes
	if set.multiline {
		quoted = joinedLines
	}
	for _, v := range [...]struct {
		parent   int
		escaping escaping
	}{
		{0, quoted},      // 1: a string
		{1, backslashes}, // a string in a string
		{1, percents},    // a URL in a string
		{0, percents},    // 4: a URL
		{4, backslashes}, // JSON in a URL
	} {
		views = append(views, view{
			decoder: decoder{escaping: v.escaping}, parent: v.parent,
			secrets: set.escapable, matched: make([]int, len(set.escapable)),
		})
	}
	return views
}

func (views secretScanner) reset() {
	for i := range views {
		views[i].reset()
		clear(views[i].matched)
	}
}

// scan takes the next text and appends the secrets that end in it. It returns
// the first offset at which another can still start.
func (views secretScanner) scan(text string, end ending, spans []span) (_ []span, hold int) {
	// Pieces keep the decoders' memory small.
	const pieceSize = 16 << 10
	for ; len(text) > pieceSize; text = text[pieceSize:] {
		spans = views.scanPiece(text[:pieceSize], open, spans)
	}
	return views.scanPiece(text, end, spans), views[0].needed
}

func (views secretScanner) scanPiece(text string, end ending, spans []span) []span {
	for i := range views {
		v := &views[i]
		if i > 0 {
			text = views[v.parent].piece
		}
		base, first, longest := v.out, len(spans), 0
		v.piece = v.decode(text, end)
		for j := range v.secrets {
			spans, v.matched[j] = v.secrets[j].search(v.piece, base, v.matched[j], spans)
			longest = max(longest, v.matched[j])
		}
		v.needed = v.out - longest
		for j := first; j < len(spans); j++ {
			spans[j] = span{views.origin(i, spans[j].start), views.origin(i, spans[j].end)}
		}
	}
	for i := len(views) - 1; i > 0; i-- {
		v, parent := &views[i], &views[views[i].parent]
		parent.needed = min(parent.needed, v.source(v.needed))
		v.forget(v.needed)
	}
	return spans
}

// origin turns an offset in view i into one in the text itself.
func (views secretScanner) origin(i, offset int) int {
	for ; i > 0; i = views[i].parent {
		offset = views[i].source(offset)
	}
	return offset
}
