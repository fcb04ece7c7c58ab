package network

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const (
	redacted = "[REDACTED]"
	// minSecret keeps a value such as "2" or "true" from being cut out of every body.
	minSecret = 6
	// escapeDepth is how many layers of escaping are undone, as for a URL in JSON.
	escapeDepth = 2
)

// secretsIn returns a header's value, and the parts of it that a server might
// echo on their own.
func secretsIn(key, value string) []string {
	value = strings.TrimSpace(value)
	parts := []string{value}
	if key == "Cookie" {
		for cookie := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(cookie, "=")
			parts = append(parts, strings.Trim(content, `" `))
		}
	} else if scheme, token, ok := strings.Cut(value, " "); ok {
		token = strings.TrimSpace(token)
		basic := strings.EqualFold(scheme, "Basic")
		if key == "Authorization" || basic || strings.EqualFold(scheme, "Bearer") {
			parts = append(parts, token)
		}
		if plain, err := base64.StdEncoding.DecodeString(token); basic && err == nil {
			user, password, _ := strings.Cut(string(plain), ":")
			parts = append(parts, string(plain), cmp.Or(password, user)) // a key is often sent as the user
		}
	}
	return slices.DeleteFunc(parts, func(s string) bool { return len(s) < minSecret })
}

// A scrubber is the spellings of all secrets, in lower case.
type scrubber [][]byte

func newScrubber(secrets []string) scrubber {
	var s scrubber
	for _, secret := range secrets {
		utf16 := strings.Join(strings.Split(secret, ""), "\x00")
		forms := []string{secret, strings.ReplaceAll(secret, " ", "+"), hex.EncodeToString([]byte(secret)), utf16}
		// Inside a longer base64 text, a secret starts at one of three offsets.
		// The characters that it shares with its neighbours are left out.
		for offset := range 3 {
			padded := append(make([]byte, offset), secret...)
			for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
				forms = append(forms, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
			}
		}
		for _, form := range forms {
			s = append(s, lowerASCII([]byte(form)))
		}
	}
	slices.SortFunc(s, bytes.Compare)
	return slices.CompactFunc(s, bytes.Equal)
}

func (s scrubber) text(text string) string {
	if len(s) == 0 {
		return text
	}
	return string(s.bytes([]byte(text)))
}

// bytes returns data with each secret replaced.
func (s scrubber) bytes(data []byte) []byte {
	spans := s.find(lowerASCII(bytes.Clone(data)), escapeDepth)
	if len(spans) == 0 {
		return data
	}
	out, done := make([]byte, 0, len(data)), 0
	for _, found := range spans {
		out, done = append(append(out, data[done:found.start]...), redacted...), found.end
	}
	return append(out, data[done:]...)
}

type span struct{ start, end int }

// find returns where secrets are in data, which is in lower case. The spans are
// in order, and apart.
func (s scrubber) find(data []byte, depth int) []span {
	var spans []span
	for _, form := range s {
		for at := 0; ; {
			i := bytes.Index(data[at:], form)
			if i < 0 {
				break
			}
			spans = append(spans, span{at + i, at + i + len(form)})
			at += i + len(form)
		}
	}
	for _, e := range escapings {
		if depth == 0 || bytes.IndexByte(data, e.marker) < 0 {
			continue
		}
		if plain := e.undo(data); len(plain) < len(data) {
			spans = merge(append(spans, e.locate(data, s.find(plain, depth-1))...))
		}
	}
	return merge(spans)
}

func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// An escaping is a way to write one byte as several. Encoders differ in which
// bytes they escape, so a text is decoded rather than a secret encoded.
type escaping struct {
	marker byte
	// read decodes the escape that data starts with. Its size is 0 if there is none.
	read func(data []byte) (c byte, size int)
}

var escapings = [...]escaping{{'\\', readBackslash}, {'%', readPercent}, {'&', readEntity}}

func (e escaping) next(data []byte) (c byte, size int) {
	if data[0] == e.marker {
		if c, size = e.read(data); size > 0 {
			return c, size
		}
	}
	return data[0], 1
}

func (e escaping) undo(data []byte) []byte {
	plain := make([]byte, 0, len(data))
	for len(data) > 0 {
		c, size := e.next(data)
		plain, data = append(plain, c), data[size:]
	}
	return lowerASCII(plain)
}

// locate turns ordered spans of undo(data) into spans of data.
func (e escaping) locate(data []byte, spans []span) []span {
	at, decoded := 0, 0
	seek := func(target int) int {
		for ; decoded < target; decoded++ {
			_, size := e.next(data[at:])
			at += size
		}
		return at
	}
	for i, found := range spans {
		spans[i] = span{seek(found.start), seek(found.end)}
	}
	return spans
}

func readBackslash(data []byte) (byte, int) {
	switch {
	case bytes.HasPrefix(data, []byte(`\u00`)):
		return readHex(data, 4)
	case bytes.HasPrefix(data, []byte(`\x`)):
		return readHex(data, 2)
	case bytes.HasPrefix(data, []byte(`\t`)):
		return '\t', 2
	case len(data) > 1 && strings.IndexByte(`"'/\`, data[1]) >= 0:
		return data[1], 2
	}
	return 0, 0
}

func readPercent(data []byte) (byte, int) { return readHex(data, 1) }

func readHex(data []byte, at int) (byte, int) {
	var c [1]byte
	if len(data) < at+2 {
		return 0, 0
	}
	if _, err := hex.Decode(c[:], data[at:at+2]); err != nil {
		return 0, 0
	}
	return c[0], at + 2
}

func readEntity(data []byte) (byte, int) {
	end := bytes.IndexByte(data[:min(len(data), len("&#x0000;"))], ';')
	if end < 0 {
		return 0, 0
	}
	name := string(data[1:end])
	if i := slices.Index([]string{"amp", "lt", "gt", "quot", "apos"}, name); i >= 0 {
		return `&<>"'`[i], end + 1
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if rest, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = rest, 16
	}
	if n, err := strconv.ParseUint(digits, base, 8); numeric && err == nil {
		return byte(n), end + 1
	}
	return 0, 0
}

// lowerASCII changes data in place. Unlike bytes.ToLower, it keeps every offset.
func lowerASCII(data []byte) []byte {
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			data[i] = c + 'a' - 'A'
		}
	}
	return data
}
