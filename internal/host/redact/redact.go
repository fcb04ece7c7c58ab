// Package redact removes secrets and credentials from what a run returns, and
// swaps personal data for tokens on its way in. It guards against accidents: a
// hostile script can encode whatever it can read.
package redact

import (
	"regexp"
	"slices"
	"strings"
)

// The lengths, in bytes, that a secret may have. The caller refuses others.
const (
	MinSecret = 4
	MaxSecret = 8 << 10
)

const marker = "[REDACTED]"

// Config says what a Redactor removes.
type Config struct {
	// Secrets are exact values.
	Secrets []string
	// Patterns are matched against each line of console and error text.
	Patterns []*regexp.Regexp
	// Shapes switches on the built-in shapes of credentials.
	Shapes bool
}

// A Redactor is safe for concurrent use.
type Redactor struct {
	secrets  secretSet
	patterns []*regexp.Regexp
	shapes   bool
}

// New returns a Redactor, at a cost in proportion to the length of the secrets.
func New(c Config) *Redactor {
	return &Redactor{secrets: newSecretSet(c.Secrets), patterns: slices.Clone(c.Patterns), shapes: c.Shapes}
}

// HasSecrets reports whether there are exact values to remove.
func (r *Redactor) HasSecrets() bool { return len(r.secrets.all) > 0 }

// Text replaces secrets, shapes and patterns, and counts the replacements.
func (r *Redactor) Text(s string) (string, int) {
	stream := Stream{r: r, secrets: r.secrets.newScanner()}
	return stream.advance(s, closed), stream.count
}

// Secrets replaces only secrets, and counts the replacements.
func (r *Redactor) Secrets(s string) (string, int) {
	return (&Redactor{secrets: r.secrets}).Text(s)
}

// JSON replaces secrets in the strings, keys and numbers of valid JSON. A number
// that holds one becomes a string. If there is none, it returns valid itself.
func (r *Redactor) JSON(valid []byte) ([]byte, int) {
	if len(r.secrets.all) == 0 {
		return valid, 0
	}
	scanner := r.secrets.newScanner()
	var spans []span
	return rewriteJSON(valid, true, func(text string, edits []edit) []edit {
		if len(text) < r.secrets.shortest {
			return edits
		}
		scanner.reset()
		spans, _ = scanner.scan(text, closed, spans[:0])
		for _, found := range merge(spans) {
			edits = append(edits, edit{found, marker})
		}
		return edits
	})
}

// A span is a range of byte offsets.
type span struct{ start, end int }

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// An edit replaces a span. Its text needs no escaping in JSON.
type edit struct {
	span
	text string
}

// apply makes edits, which are in order and apart.
func apply(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.start])
		out.WriteString(e.text)
		done = e.end
	}
	out.WriteString(text[done:])
	return out.String()
}
