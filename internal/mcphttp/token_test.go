package mcphttp

import (
	"crypto/sha256"
	"slices"
	"strings"
	"testing"
)

// Each token is a whole word of the text, and long enough.
func FuzzTokens(f *testing.F) {
	f.Add("# a note\r\nann 0123456789abcdef\r\n\n0123456789abcdeg")
	f.Add("ann short")
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := ParseTokens(text)
		if (err == nil) == (len(tokens) == 0) {
			t.Fatalf("%d tokens, %v", len(tokens), err)
		}
		for _, token := range tokens {
			if !isPrintable(token.name) || !slices.ContainsFunc(strings.Fields(text), func(word string) bool {
				return len(word) >= minToken && sha256.Sum256([]byte(word)) == token.digest
			}) {
				t.Errorf("the token of %q is not in the text", token.name)
			}
		}
	})
}
