package redact

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

// maxMatch is the longest shape, and the most of a line that a pattern sees at once.
const maxMatch = 32 << 10

// An ending says what follows a piece of text.
type ending uint8

const (
	open     ending = iota // more may come
	closed                 // nothing
	cutShort               // something that was lost
)

// A Stream redacts a text that comes in pieces: however it is split, the result
// is that of Text. It holds back at most 32 KiB, or the beginning of one secret
// as the text spells it, which is at most 135 bytes for each byte of the secret.
// It is not safe for concurrent use.
type Stream struct {
	r       *Redactor
	secrets *secretScanner // nil until there are secrets and a text
	shapes  shapeScanner
	lines   lineScanner

	// Offsets count from the start of the stream.
	held  strings.Builder
	base  int    // the offset of held
	done  int    // all before it is emitted or replaced
	spans []span // found and not yet replaced; in order and apart
	count int
}

// NewStream returns a Stream that removes what Text does.
func (r *Redactor) NewStream() *Stream { return &Stream{r: r} }

// Write takes the next piece and returns what is safe to emit now.
func (s *Stream) Write(text string) string { return s.advance(text, open) }

// WriteIn is Write as work of shift. If that is stopped, the rest of text is lost, and
// the Stream must not be used again: what it holds may be most of a secret.
func (s *Stream) WriteIn(shift *share.Shift, text string) string {
	var out strings.Builder
	units := 1 + share.RegexpUnits*len(s.r.patterns)
	for n := min(len(text), pieceSize); n > 0 && shift.Spend(n*units); n = min(len(text), pieceSize) {
		safe := s.Write(text[:n])
		if text = text[n:]; out.Len() == 0 {
			if text == "" {
				return safe
			}
			out.Grow(n + len(text))
		}
		out.WriteString(safe)
	}
	return out.String()
}

// Flush ends the text and returns the rest. With cut, which says that the text
// was stopped short, the beginning of a credential is replaced too. That of a
// secret is not: it would confirm a guess, and so give the secret away byte by byte.
// A later Write starts a new text.
func (s *Stream) Flush(cut bool) string {
	end := closed
	if cut {
		end = cutShort
	}
	rest := s.advance("", end)
	*s = Stream{r: s.r, count: s.count}
	return rest
}

// Count returns the number of replacements emitted so far.
func (s *Stream) Count() int { return s.count }

func (s *Stream) advance(text string, end ending) string {
	w := window{text, s.base, end}
	if s.held.Len() > 0 {
		s.held.WriteString(text)
		w.text = s.held.String()
	}
	known, hold := len(s.spans), 0
	safe := w.base + wholeRunes(w.text)
	if s.secrets == nil && s.r.secrets != nil && text != "" {
		s.secrets = newScanner(s.r.secrets())
	}
	if s.secrets != nil {
		s.spans, hold = s.secrets.scan(text, end, s.spans)
		safe = min(safe, hold)
	}
	if s.r.shapes {
		s.spans = s.shapes.scan(w, s.spans)
		safe = min(safe, s.shapes.at)
	}
	if len(s.r.patterns) > 0 {
		s.spans = s.lines.scan(w, s.r.patterns, s.spans)
		safe = min(safe, s.lines.start)
	}
	s.spans = mergeFrom(s.spans, known)
	if end != open {
		return s.emit(w, w.limit())
	}
	for n := 1; n < utf8.UTFMax && s.done < safe && safe < w.limit() && !utf8.RuneStart(w.text[safe-w.base]); n++ {
		safe--
	}
	out := s.emit(w, safe)
	s.keep(w, safe)
	return out
}

// mergeFrom merges the spans from index known on with the few before that they can touch.
func mergeFrom(spans []span, known int) []span {
	if known == len(spans) {
		return spans
	}
	first := spans[known].start
	for _, found := range spans[known:] {
		first = min(first, found.start)
	}
	i := sort.Search(known, func(i int) bool { return spans[i].end > first })
	return spans[:i+len(merge(spans[i:]))]
}

// emit returns the text up to safe, before which no further span will start.
func (s *Stream) emit(w window, safe int) string {
	var out strings.Builder
	for ; len(s.spans) > 0 && s.spans[0].start < safe; s.spans = s.spans[1:] {
		found := s.spans[0]
		if found.start >= s.done { // if not, it overlaps the last replacement
			out.WriteString(w.slice(s.done, found.start))
			out.WriteString(s.r.marker)
			s.count++
		}
		s.done = max(s.done, found.end)
	}
	var rest string
	if s.done < safe {
		rest, s.done = w.slice(s.done, safe), safe
	}
	if out.Len() == 0 {
		return rest
	}
	out.WriteString(rest)
	return out.String()
}

// keep holds what the scanners will read again. It moves the text only when that
// halves it, so that small writes stay cheap.
func (s *Stream) keep(w window, safe int) {
	from := max(0, safe-w.base-lookBehind)
	if safe == w.limit() && strings.HasSuffix(w.text, "\n") {
		from = len(w.text)
	} else if s.held.Len() > 0 && from < max(64, len(w.text)/2) {
		return
	}
	s.held.Reset()
	s.held.WriteString(w.text[from:])
	s.base += from
}

// wholeRunes returns the length of s without an unfinished character at its end.
func wholeRunes(s string) int {
	for i := len(s) - 1; i >= max(0, len(s)-utf8.UTFMax); i-- {
		if utf8.RuneStart(s[i]) {
			if !utf8.FullRuneInString(s[i:]) {
				return i
			}
			break
		}
	}
	return len(s)
}

// A window is the part of a stream's text that is at hand.
type window struct {
	text string
	base int
	end  ending
}

func (w window) limit() int                { return w.base + len(w.text) }
func (w window) slice(from, to int) string { return w.text[from-w.base : to-w.base] }

// A lineScanner matches the user's patterns. A regexp cannot say whether a text
// might still match, so it waits for the end of each line.
type lineScanner struct {
	start    int // of the unfinished line
	searched int // no new line is between start and this
}

// lineOverlap is how much of a line over maxMatch is seen with both its neighbours.
const lineOverlap = 4 << 10

func (l *lineScanner) scan(w window, patterns []*regexp.Regexp, spans []span) []span {
	for l.start < w.limit() {
		stop := min(w.limit(), l.start+maxMatch)
		next := stop
		if i := strings.IndexByte(w.slice(l.searched, stop), '\n'); i >= 0 {
			stop, next = l.searched+i, l.searched+i+1
		} else if stop == l.start+maxMatch {
			stop = l.start + wholeRunes(w.slice(l.start, stop))
			next = l.start + wholeRunes(w.slice(l.start, stop-lineOverlap))
		} else if w.end == open {
			l.searched = stop
			break
		}
		for _, pattern := range patterns {
			for _, m := range pattern.FindAllStringIndex(w.slice(l.start, stop), -1) {
				if m[0] < m[1] {
					spans = append(spans, span{l.start + m[0], l.start + m[1]})
				}
			}
		}
		l.start, l.searched = next, next
	}
	return spans
}
