package redact

import (
	"strings"

	"github.com/sandbox/sandbox/internal/host/share"
)

// maxSpelling is the most bytes that a text takes to spell one byte of a secret.
const maxSpelling = 135

// A Sieve removes secrets from a text that comes in pieces, for a reader who can choose the
// text and watch what comes out when. A Stream would show that reader whether a guess begins
// a secret, by holding it back. A Sieve holds back the same whatever the secrets spell: the
// unfinished line, or of a long one a fixed number of bytes.
type Sieve struct {
	stream  Stream
	lines   bool   // no secret has a new line
	lag     int    // no less than stream ever holds
	written int    // to stream, since it was flushed
	ready   string // what stream has let through, and s has not
}

// NewSieve returns a Sieve for r, which must have secrets, and no patterns or shapes.
func (r *Redactor) NewSieve() *Sieve {
	d, _ := r.secrets()
	return &Sieve{stream: Stream{r: r}, lines: !d.multiline, lag: maxSpelling * (r.longest + 1)}
}

// Write takes the next piece, and returns what may be shown. If shift is stopped, that
// means nothing, and the Sieve must not be used again.
func (s *Sieve) Write(shift *share.Shift, text string, last bool) (shown string) {
	end := 0
	if last {
		end = len(text)
	} else if s.lines {
		end = strings.LastIndexByte(text, '\n') + 1
	}
	if end > 0 || last {
		// The flush matters: a stream takes "&\n" for an unfinished escape, and holds a guess before it.
		shown = s.ready + s.stream.WriteIn(shift, text[:end]) + s.stream.Flush(false)
		s.ready, s.written = "", 0
	}
	s.ready += s.stream.WriteIn(shift, text[end:])
	s.written += len(text) - end
	held := s.written - s.stream.done
	n := min(max(len(s.ready)+held-s.lag, 0), len(s.ready))
	shown, s.ready = shown+s.ready[:n], s.ready[n:]
	return shown
}
