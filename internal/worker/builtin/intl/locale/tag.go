package locale

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// maxTagLength bounds a language tag, in bytes.
const maxTagLength = 256

// A Tag is a well-formed language tag in canonical case.
type Tag struct {
	Language, Script, Region string

	// Each of these is empty or starts with a hyphen.
	variants, extensions string
}

// Base is the tag without its extensions.
func (t Tag) Base() string {
	s := t.Language
	for _, part := range [...]string{t.Script, t.Region} {
		if part != "" {
			s += "-" + part
		}
	}
	return s + t.variants
}

// String is the whole tag.
func (t Tag) String() string { return t.Base() + t.extensions }

// Keyword returns the value of a -u- key: "true" if it stands alone, and "" if
// it is absent.
func (t Tag) Keyword(key string) string {
	for k, value := range t.keywords() {
		if k == key {
			return value
		}
	}
	return ""
}

func (t Tag) keywords() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		public, _, _ := strings.Cut(t.extensions, "-x-")
		_, rest, _ := strings.Cut(public, "-u-")
		parts := strings.Split(rest, "-")
		for len(parts) > 0 && len(parts[0]) > 1 {
			key, value := parts[0], "true"
			parts = parts[1:]
			if n := span(parts, 3); n > 0 {
				value, parts = strings.Join(parts[:n], "-"), parts[n:]
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

// span counts the leading parts that have at least the given length.
func span(parts []string, length int) int {
	n := 0
	for n < len(parts) && len(parts[n]) >= length {
		n++
	}
	return n
}

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	digits  = "0123456789"
)

func consistsOf(s, set string) bool { return strings.Trim(s, set) == "" }

// parse reads a Unicode BCP 47 locale identifier. Unlike x/text's parser it
// accepts unknown subtags and refuses underscores, as ECMA-402 requires.
func parse(text string) (t Tag, ok bool) {
	if len(text) > maxTagLength || strings.ContainsFunc(text, func(c rune) bool { return c > 'z' }) {
		return t, false
	}
	parts := strings.Split(strings.ToLower(text), "-")
	for _, part := range parts {
		if part == "" || len(part) > 8 || !consistsOf(part, letters+digits) {
			return t, false
		}
	}
	if n := len(parts[0]); n == 1 || n == 4 || !consistsOf(parts[0], letters) {
		return t, false
	}
	t.Language, parts = cmp.Or(modernLanguages[parts[0]], parts[0]), parts[1:]
	next := func(length int, set string) (part string) {
		if len(parts) > 0 && len(parts[0]) == length && consistsOf(parts[0], set) {
			part, parts = parts[0], parts[1:]
		}
		return part
	}
	if script := next(4, letters); script != "" {
		t.Script = strings.ToUpper(script[:1]) + script[1:]
	}
	if t.Region = strings.ToUpper(next(2, letters)); t.Region == "" {
		t.Region = next(3, digits)
	}
	if t.Region == "UK" {
		t.Region = "GB"
	}
	n := span(parts, 4)
	slices.Sort(parts[:n])
	for i, variant := range parts[:n] {
		if len(variant) == 4 && variant[0] > '9' || i > 0 && variant == parts[i-1] {
			return t, false
		}
		t.variants += "-" + variant
	}
	t.extensions, ok = parseExtensions(parts[n:])
	return t, ok
}

func parseExtensions(parts []string) (string, bool) {
	var extensions []string
	var seen, private string
	for len(parts) > 0 {
		singleton, n := parts[0], 1+span(parts[1:], 2)
		if singleton == "x" && len(parts) > 1 {
			private = "-" + strings.Join(parts, "-")
			break
		}
		if len(singleton) != 1 || n == 1 || strings.Contains(seen, singleton) {
			return "", false
		}
		extension := "-" + strings.Join(parts[:n], "-")
		if singleton == "u" {
			extension = canonicalKeywords(extension)
		}
		extensions, seen, parts = append(extensions, extension), seen+singleton, parts[n:]
	}
	slices.Sort(extensions)
	return strings.Join(extensions, "") + private, true
}

func canonicalKeywords(extension string) string {
	var keywords []string
	for key, value := range (Tag{extensions: extension}).keywords() {
		if value != "true" {
			key += "-" + value
		}
		keywords = append(keywords, key)
	}
	slices.Sort(keywords)
	return "-u-" + strings.Join(keywords, "-")
}

var modernLanguages = map[string]string{"iw": "he", "in": "id", "ji": "yi", "mo": "ro", "tl": "fil"}
