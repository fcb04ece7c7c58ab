package jsontext

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

// FuzzTooDeep puts a value two levels short of the limit, and compares with encoding/json's tokens.
func FuzzTooDeep(f *testing.F) {
	f.Add(`[{"[[\"[":"\\"},[]]`)
	f.Add(`["]]",{"a":[]}]`)
	f.Fuzz(func(t *testing.T, value string) {
		const around = wire.MaxJSONDepth - 2
		text := []byte(strings.Repeat("[", around) + value + strings.Repeat("]", around))
		if !json.Valid(text) {
			return
		}
		depth, deepest, tokens := 0, 0, json.NewDecoder(bytes.NewReader(text))
		tokens.UseNumber()
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			switch token {
			case json.Delim('['), json.Delim('{'):
				depth++
			case json.Delim(']'), json.Delim('}'):
				depth--
			}
			deepest = max(deepest, depth)
		}
		if TooDeep(text) != (deepest > wire.MaxJSONDepth) {
			t.Errorf("%s is %d deep", value, deepest)
		}
	})
}
