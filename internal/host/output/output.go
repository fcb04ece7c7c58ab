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
	// The limit holds for what is printed and for what is kept, since redaction
	// can make a text longer or shorter. The two streams share it.
	printable, keepable int64
	truncated           bool
	streams             [2]stream
}

type stream struct {
	redacting *redact.Stream
	kept      strings.Builder
}

// NewCollector returns a Collector that keeps the first limit bytes, and passes
// them to relay unless that is nil.
func NewCollector(limit int64, redactor *redact.Redactor, relay *Relay) *Collector {
	return &Collector{redactor: redactor, relay: relay, printable: limit, keepable: limit}
}

// Add takes one piece of output.
func (c *Collector) Add(m *wire.Output) {
	if c.truncated {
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
	c.keep(which, s.redacting.Write(c.take(&c.printable, strings.ToValidUTF8(string(m.Text), "\uFFFD"))))
}

// take returns as much of text as there is room for.
func (c *Collector) take(room *int64, text string) string {
	if end := *room; int64(len(text)) > end {
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		*room, c.truncated = 0, true
		return text[:end]
	}
	*room -= int64(len(text))
	return text
}

func (c *Collector) keep(which int, text string) {
	text = c.take(&c.keepable, text)
	c.streams[which].kept.WriteString(text)
	if c.relay != nil && text != "" {
		c.relay.send(which, text)
	}
}

// Finish returns what was kept. killed says that the output may end anywhere.
func (c *Collector) Finish(killed bool) (t Text) {
	for which := range c.streams {
		if s := c.streams[which].redacting; s != nil {
			c.keep(which, s.Flush(killed || c.truncated))
			t.Redactions += s.Count()
		}
	}
	t.Stdout, t.Stderr, t.Truncated = c.streams[0].kept.String(), c.streams[1].kept.String(), c.truncated
	return t
}
