// Package jsontext checks JSON text that crosses between the host and a worker.
package jsontext

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/wire"
)

// Valid reports whether text is one JSON value, in UTF-8, that is not TooDeep.
func Valid(text []byte) bool { return !TooDeep(text) && utf8.Valid(text) && json.Valid(text) }

// TooDeep reports whether text nests more than wire.MaxJSONDepth deep.
func TooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > wire.MaxJSONDepth {
				return true
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return false
}
