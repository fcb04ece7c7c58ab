// Package output collects what a script prints, redacted and up to a limit, and
// streams it to the caller's writers.
package output

import (
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/wire"
)

// Text is what a script printed.
type Text struct {
	Stdout, Stderr string
	Truncated      bool
	Redactions     int
}

// A Collector is not safe for concurrent use.
type Collector struct {
	redactor *redact.Redactor
	relay    *Relay // may be nil
	// The two streams share the limit. Text is cut after it has been redacted, and
	// a worker sends some beyond the limit, so the cut cannot hide a secret.
	limit, printed, room int64
	full                 bool
	streams              [2]stream
}

type stream struct {
	redacting *redact.Stream
	line      strings.Builder // unfinished, and not redacted yet
	kept      strings.Builder
}

// NewCollector returns a Collector that keeps the first limit bytes, and passes
// them to relay unless that is nil.
func NewCollector(limit int64, redactor *redact.Redactor, relay *Relay) *Collector {
	return &Collector{redactor: redactor, relay: relay, limit: limit, room: limit}
}

// Add takes one piece of output.
func (c *Collector) Add(m *wire.Output) {
	if c.printed += int64(len(m.Text)); c.full {
		return
	}
	which := 0
	if m.Stderr {
		which = 1
	}
	s := &c.streams[which]
	if s.redacting == nil {
		s.redacting = c.redactor.NewStream()
	}
	text := strings.ToValidUTF8(string(m.Text), "\uFFFD")
	// The redactor holds back what begins a secret. Whoever watches the stream could
	// learn one that way, byte by byte, unless every unfinished line is held back.
	if c.redactor.HasSecrets() {
		end := strings.LastIndexByte(text, '\n') + 1
		if end == 0 {
			s.line.WriteString(text)
			return
		}
		lines := s.line.String() + text[:end]
		s.line.Reset()
		s.line.WriteString(text[end:])
		text = lines
	}
	c.keep(which, s.redacting.Write(text))
}

func (c *Collector) keep(which int, text string) {
	if end := c.room; int64(len(text)) > end {
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text, c.room, c.full = text[:end], end, true
	}
	c.room -= int64(len(text))
	c.streams[which].kept.WriteString(text)
	if c.relay != nil && text != "" {
		c.relay.send(which, text)
	}
}

// Finish returns what was kept. killed says that the output may end anywhere.
func (c *Collector) Finish(killed bool) (t Text) {
	for which := range c.streams {
		if s := &c.streams[which]; s.redacting != nil {
			c.keep(which, s.redacting.Write(s.line.String())+s.redacting.Flush(killed || c.printed > c.limit))
			t.Redactions += s.redacting.Count()
		}
	}
	t.Stdout, t.Stderr, t.Truncated = c.streams[0].kept.String(), c.streams[1].kept.String(), c.full || c.printed > c.limit
	return t
}
