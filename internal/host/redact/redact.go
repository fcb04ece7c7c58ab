// Package redact removes secrets and credentials from what a run returns and from
// what servers answer, and swaps personal data for tokens on its way in. It guards
// against accidents: a hostile script can encode whatever it can read.
package redact

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/sandbox/sandbox/internal/host/share"
)

// The lengths, in bytes, that a secret may have. The caller refuses others.
const (
	MinSecret = 4
	MaxSecret = 8 << 10
)

// Marker stands for what was removed.
const Marker = "[REDACTED]"

// Config says what a Redactor removes.
type Config struct {
	// Secrets are exact values.
	Secrets []string
	// Echoes looks for Secrets as a server may send them back: in any case, as
	// base64, hex or UTF-16, and under two layers of JSON, URL or HTML escaping.
	// Otherwise they are looked for as a program prints them.
	Echoes bool
	// Patterns are matched against each line of console and error text.
	Patterns []*regexp.Regexp
	// Shapes switches on the built-in shapes of credentials.
	Shapes bool
	// Marker replaces a match, and needs no escaping in JSON. Empty means "[REDACTED]".
	Marker string
}

// A Redactor is safe for concurrent use.
type Redactor struct {
	secrets  func() (*dictionary, []view) // nil if there are none
	longest  int                          // of the secrets
	marker   string
	patterns []*regexp.Regexp
	shapes   bool
}

// New returns a Redactor. It reads no secret until there is a text to search.
func New(c Config) *Redactor {
	r := &Redactor{marker: cmp.Or(c.Marker, Marker), patterns: slices.Clone(c.Patterns), shapes: c.Shapes}
	if values := slices.DeleteFunc(slices.Clone(c.Secrets), func(s string) bool { return s == "" }); len(values) > 0 {
		for _, value := range values {
			r.longest = max(r.longest, len(value))
		}
		spell := printedSecrets
		if c.Echoes {
			spell = echoedSecrets
		}
		r.secrets = sync.OnceValues(func() (*dictionary, []view) { return spell(values) })
	}
	return r
}

// HasSecrets reports whether there are exact values to remove.
func (r *Redactor) HasSecrets() bool { return r.secrets != nil }

// Text replaces secrets, shapes and patterns, and counts the replacements.
func (r *Redactor) Text(s string) (string, int) {
	stream := Stream{r: r}
	return stream.advance(s, closed), stream.count
}

// TextIn is Text as work of shift. With an error it returns no text.
func (r *Redactor) TextIn(shift *share.Shift, s string) (string, int, error) {
	stream := Stream{r: r}
	text := stream.WriteIn(shift, s)
	if err := shift.Err(); err != nil {
		return "", 0, err
	}
	return text + stream.advance("", closed), stream.count, nil
}

// Bytes replaces secrets, but no shapes or patterns, in data of any kind. With an error it returns none.
func (r *Redactor) Bytes(shift *share.Shift, data []byte) ([]byte, int, error) {
	if r.secrets == nil {
		return data, 0, nil
	}
	exact := Redactor{secrets: r.secrets, longest: r.longest, marker: r.marker}
	text, count, err := exact.TextIn(shift, string(data))
	return []byte(text), count, err
}

// JSON replaces secrets in the strings, keys and numbers of valid JSON. A number
// that holds one becomes a string. If there is none, it returns valid itself, and
// if shift is stopped, no text.
func (r *Redactor) JSON(shift *share.Shift, valid []byte) ([]byte, int, error) {
	if r.secrets == nil {
		return valid, 0, nil
	}
	scanner := newScanner(r.secrets())
	var spans []span
	return rewriteJSON(shift, valid, math.MaxInt64, true, func(text string, replace func(span, string)) {
		spans = scanner.find(shift, text, spans)
		for _, found := range spans {
			replace(found, r.marker)
		}
	})
}

// TextInJSON is Text for each string in short, valid JSON, and then for the whole, which
// finds secrets in numbers and credentials by their keys. It gives nil if that breaks the JSON.
func (r *Redactor) TextInJSON(valid []byte) (clean []byte, count int) {
	clean, count, _ = r.JSON(nil, valid)
	clean, _, _ = rewriteJSON(nil, clean, math.MaxInt64, false, func(text string, replace func(span, string)) {
		if redacted, n := r.Text(text); n > 0 {
			quoted, _ := json.Marshal(redacted)
			replace(span{0, len(text)}, string(quoted[1:len(quoted)-1]))
			count += n
		}
	})
	whole, n := r.Text(string(clean))
	if !json.Valid([]byte(whole)) {
		return nil, count + n
	}
	return []byte(whole), count + n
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
