// Package output collects what a script prints, redacted and up to a limit, and
// streams it to the caller's writers.
package output

import (
	"log/slog"
	"strings"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// Text is what a script printed, which may be any bytes.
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
	line      strings.Builder // unfinished, and redacted
	kept      strings.Builder
	recorded  int         // how much of kept has gone into records
	from      wire.Output // the latest piece, less its text
}

// NewCollector returns a Collector that keeps the first limit bytes, and passes
// them to relay unless that is nil.
func NewCollector(limit int64, redactor *redact.Redactor, relay *Relay) *Collector {
	return &Collector{redactor: redactor, relay: relay, limit: limit, room: limit}
}

// Add takes one piece of output. If shift is stopped, the output is truncated there.
func (c *Collector) Add(shift *share.Shift, m *wire.Output) {
	if c.printed += int64(len(m.Text)); c.full {
		return
	}
	which := 0
	if m.Stderr {
		which = 1
	}
	s := &c.streams[which]
	s.from = wire.Output{More: m.More, Level: m.Level, Position: m.Position}
	if s.redacting == nil {
		s.redacting = c.redactor.NewStream()
	}
	text := string(m.Text)
	// The redactor holds back what begins a secret. Whoever watches the stream could
	// learn one that way, byte by byte, unless every unfinished line is held back.
	end := len(text)
	if c.redactor.HasSecrets() {
		end = strings.LastIndexByte(text, '\n') + 1
	}
	if end > 0 {
		c.keep(which, s.line.String()+s.redacting.WriteIn(shift, text[:end]))
		s.line.Reset()
	}
	if s.line.WriteString(s.redacting.WriteIn(shift, text[end:])); shift.Err() != nil {
		c.room, c.full = 0, true // nor is what the redactor holds ever kept
	}
}

func (c *Collector) keep(which int, text string) {
	if end := c.room; int64(len(text)) > end {
		text = plaintext.Clip(text, int(end))
		c.room, c.full = int64(len(text)), true
	}
	c.room -= int64(len(text))
	c.streams[which].kept.WriteString(text)
	if c.relay != nil && text != "" {
		c.relay.send(which, text)
	}
}

// A Record is the redacted text of one console call, or of lines that were written to a stream.
type Record struct {
	Level slog.Level
	wire.Position
	Text string // valid UTF-8, without its last line break
}

// Records returns what has been kept since it was last called. Until the end it leaves
// out a call or a line that is unfinished.
func (c *Collector) Records(end bool) (records []Record) {
	for which := range c.streams {
		s := &c.streams[which]
		rest := s.kept.String()[s.recorded:]
		if text, whole := strings.CutSuffix(rest, "\n"); rest != "" && (end || whole && !s.from.More) {
			records, s.recorded = append(records, Record{s.from.Level, s.from.Position, strings.ToValidUTF8(text, "\uFFFD")}), s.kept.Len()
		}
	}
	return records
}

// Finish returns what was kept. killed says that the output may end anywhere. resumable says
// that a later attempt goes on with it, and can tell better what to make of the text that is held back.
func (c *Collector) Finish(killed, resumable bool) (t Text) {
	for which := range c.streams {
		if s := &c.streams[which]; s.redacting != nil {
			if !resumable {
				c.keep(which, s.line.String()+s.redacting.Flush(killed || c.printed > c.limit))
			}
			t.Redactions += s.redacting.Count()
		}
	}
	t.Stdout, t.Stderr, t.Truncated = c.streams[0].kept.String(), c.streams[1].kept.String(), c.full || c.printed > c.limit
	return t
}
