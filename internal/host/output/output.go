// Package output collects what a script prints, up to a limit.
package output

import (
	"strings"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/wire"
)

// A Collector is not safe for concurrent use.
type Collector struct {
	room           int64 // shared by the two streams
	truncated      bool
	stdout, stderr strings.Builder
}

// NewCollector returns a Collector that keeps the first limit bytes.
func NewCollector(limit int64) *Collector { return &Collector{room: limit} }

// Add takes one piece of output.
func (c *Collector) Add(m *wire.Output) {
	if c.truncated {
		return
	}
	text := strings.ToValidUTF8(string(m.Text), "\uFFFD")
	if int64(len(text)) > c.room {
		end := c.room
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text, c.truncated = text[:end], true
	}
	c.room -= int64(len(text))
	if m.Stderr {
		c.stderr.WriteString(text)
	} else {
		c.stdout.WriteString(text)
	}
}

// Finish returns what was kept, and whether anything was dropped.
func (c *Collector) Finish() (stdout, stderr string, truncated bool) {
	return c.stdout.String(), c.stderr.String(), c.truncated
}
