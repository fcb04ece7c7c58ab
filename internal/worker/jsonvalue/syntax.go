package jsonvalue

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja"
)

// A SyntaxError is malformed JSON, worded and positioned as in Node.
type SyntaxError struct {
	Message string
	TooDeep bool
}

func (e *SyntaxError) Error() string { return e.Message }

func units(s string) []uint16 { return utf16.Encode([]rune(s)) }

// failAt records a problem at the present position, and returns nil.
func (d *decoder) failAt(problem string) goja.Value {
	before := d.text[:d.pos]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := 1 + len(units(before[strings.LastIndexAny(before, "\r\n")+1:]))
	d.err = &SyntaxError{Message: fmt.Sprintf("%s at position %d (line %d column %d)", problem, len(units(before)), line, column)}
	return nil
}

// unexpected records that the next character cannot come here, and returns nil.
func (d *decoder) unexpected() goja.Value {
	switch c := d.peek(); {
	case d.pos == len(d.text):
		d.err = &SyntaxError{Message: "Unexpected end of JSON input"}
	case c == '"':
		d.failAt("Unexpected string in JSON")
	case c == '-' || isDigit(c):
		d.failAt("Unexpected number in JSON")
	case d.text == "undefined" || d.text == "NaN" || d.text == "Infinity" || d.text == "[object Object]":
		d.err = &SyntaxError{Message: `"` + d.text + `" is not valid JSON`}
	default:
		d.err = &SyntaxError{Message: d.unexpectedToken()}
	}
	return nil
}

// unexpectedToken quotes ten characters either side, or all of a short text.
func (d *decoder) unexpectedToken() string {
	const context = 10
	text, pos := units(d.text), len(units(d.text[:d.pos]))
	start, end, opening, closing := 0, len(text), `"`, `"`
	if len(text) > 2*context {
		if pos >= context {
			start, opening = pos-context, `..."`
		}
		if pos < len(text)-context {
			end, closing = pos+context, `"...`
		}
	}
	return fmt.Sprintf("Unexpected token '%s', %s%s%s is not valid JSON",
		string(utf16.Decode(text[pos:pos+1])), opening, string(utf16.Decode(text[start:end])), closing)
}
