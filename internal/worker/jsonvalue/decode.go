// Package jsonvalue converts between JSON text and a script's values.
package jsonvalue

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Decode builds the value of JSON text that came from the host. An integer that
// a double would change becomes a BigInt, and every key, __proto__ included,
// becomes an own property. The error is a *SyntaxError.
func Decode(vm *goja.Runtime, text string) (goja.Value, error) {
	d := decoder{vm: vm, text: text, exactIntegers: true, maxDepth: wire.MaxJSONDepth}
	return d.document()
}

type decoder struct {
	vm            *goja.Runtime
	text          string
	pos           int
	depth         int
	maxDepth      int
	exactIntegers bool
	items         []any             // the elements of every array that is still open
	members       []peek.Member     // and the properties of every such object
	sources       map[slot]source   // nil unless there is a reviver
	recent        *[256]shortString // nil for a short text
	err           *SyntaxError
}

// Records repeat their short strings, which can then share one value.
type shortString struct {
	text  string
	value goja.Value
}

func (d *decoder) document() (goja.Value, error) {
	if len(d.text) > 32<<10 {
		d.recent = new([256]shortString)
	}
	v := d.value()
	if d.err == nil {
		if d.skipSpace(); d.pos < len(d.text) {
			d.failAt("Unexpected non-whitespace character after JSON")
		}
	}
	if d.err != nil {
		return nil, d.err
	}
	return v, nil
}

// peek returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	if d.pos < len(d.text) {
		return d.text[d.pos]
	}
	return 0
}

func (d *decoder) skipSpace() byte {
	for {
		c := d.peek()
		if c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		d.pos++
	}
}

// accept skips space, and then c if that comes next.
func (d *decoder) accept(c byte) bool {
	if d.skipSpace() != c {
		return false
	}
	d.pos++
	return true
}

// value returns nil once d.err is set.
func (d *decoder) value() goja.Value {
	switch c := d.skipSpace(); {
	case c == '"':
		return d.stringValue()
	case c == '-' || isDigit(c):
		return d.number()
	case c == '{' || c == '[':
		if d.depth++; d.depth > d.maxDepth {
			d.err = &SyntaxError{Message: "JSON is nested more than " + strconv.Itoa(d.maxDepth) + " deep", TooDeep: true}
			return nil
		}
		d.pos++
		var v goja.Value
		if c == '{' {
			v = d.object()
		} else {
			v = d.array()
		}
		d.depth--
		return v
	case c == 't':
		return d.literal("true", d.vm.ToValue(true))
	case c == 'f':
		return d.literal("false", d.vm.ToValue(false))
	case c == 'n':
		return d.literal("null", goja.Null())
	}
	return d.unexpected()
}

func (d *decoder) literal(word string, v goja.Value) goja.Value {
	for i := range len(word) {
		if d.peek() != word[i] {
			return d.unexpected()
		}
		d.pos++
	}
	return v
}

func (d *decoder) object() goja.Value {
	o, first := d.vm.NewObject(), len(d.members)
	if d.accept('}') {
		return o
	}
	if d.members == nil {
		d.members = make([]peek.Member, 0, 8) // a record, without growing
	}
	for expected := "Expected property name or '}' in JSON"; ; expected = "Expected double-quoted property name in JSON" {
		if d.skipSpace() != '"' {
			return d.failAt(expected)
		}
		name := d.key()
		if d.err != nil {
			return nil
		}
		if !d.accept(':') {
			return d.failAt("Expected ':' after property name in JSON")
		}
		start := d.pos
		v := d.value()
		if v == nil {
			return nil
		}
		d.members = append(d.members, peek.Member{Name: name, Value: v})
		if d.sources != nil {
			d.note(o, name.String(), d.text[start:d.pos], v)
		}
		if d.accept('}') {
			peek.Define(o, d.members[first:])
			d.members = d.members[:first]
			return o
		}
		if !d.accept(',') {
			return d.failAt("Expected ',' or '}' after property value in JSON")
		}
	}
}

func (d *decoder) array() goja.Value {
	first := len(d.items)
	var texts []string // for a reviver
	for more := !d.accept(']'); more; {
		start := d.pos
		v := d.value()
		if v == nil {
			return nil
		}
		if d.sources != nil {
			texts = append(texts, d.text[start:d.pos])
		}
		d.items = append(d.items, v)
		if more = !d.accept(']'); more && !d.accept(',') {
			return d.failAt("Expected ',' or ']' after array element in JSON")
		}
	}
	a := d.vm.NewArray(d.items[first:]...)
	for i, text := range texts {
		d.note(a, strconv.Itoa(i), text, d.items[first+i].(goja.Value))
	}
	d.items = d.items[:first]
	return a
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (d *decoder) digits() bool {
	start := d.pos
	for isDigit(d.peek()) {
		d.pos++
	}
	return d.pos > start
}

func (d *decoder) number() goja.Value {
	start := d.pos
	if d.peek() == '-' {
		d.pos++
	}
	if d.peek() == '0' {
		if d.pos++; isDigit(d.peek()) {
			return d.unexpected()
		}
	} else if !d.digits() {
		return d.failAt("No number after minus sign in JSON")
	}
	integerEnd := d.pos
	if d.peek() == '.' {
		if d.pos++; !d.digits() {
			return d.failAt("Unterminated fractional number in JSON")
		}
	}
	if c := d.peek(); c == 'e' || c == 'E' {
		if d.pos++; d.peek() == '+' || d.peek() == '-' {
			d.pos++
		}
		if !d.digits() {
			return d.failAt("Exponent part is missing a number in JSON")
		}
	}
	text, integer := d.text[start:d.pos], d.pos == integerEnd
	const exactDigits = 15
	if integer && len(text) <= exactDigits && text != "-0" {
		n, _ := strconv.ParseInt(text, 10, 64)
		return d.vm.ToValue(n)
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range is infinity, as in JavaScript
	if integer && d.exactIntegers && changes(text, f) {
		n, _ := new(big.Int).SetString(text, 10)
		return d.vm.ToValue(n)
	}
	return d.vm.ToValue(f)
}

// changes reports whether the integer in text would come back as other digits
// after a trip through the double f: either f is another number, or JavaScript
// prints it otherwise, as it does 2**60 and everything from 1e21.
func changes(text string, f float64) bool {
	return math.Abs(f) >= 1e21 || strconv.FormatFloat(f, 'f', 0, 64) != text || strconv.FormatFloat(f, 'f', -1, 64) != text
}

// plainString reads a string that has no escapes, and otherwise reads nothing.
func (d *decoder) plainString() (string, bool) {
	rest := d.text[d.pos+1:]
	for i := 0; i < len(rest); i++ {
		if c := rest[i]; c == '"' {
			d.pos += i + 2
			return rest[:i], true
		} else if c == '\\' || c < ' ' {
			break
		}
	}
	return "", false
}

// key reads a property's name.
func (d *decoder) key() (name unistring.String) {
	if text, ok := d.plainString(); !ok {
		if exact := d.escapedString(); exact != nil {
			name, _ = peek.NameOf(exact)
		}
	} else if known := d.shared(text); known != nil {
		name = unistring.NewFromString(known.text)
	} else {
		name = unistring.NewFromString(d.detach(text))
	}
	return name
}

func (d *decoder) stringValue() goja.Value {
	s, ok := d.plainString()
	if !ok {
		return d.escapedString()
	}
	if known := d.shared(s); known != nil {
		return known.value
	}
	return d.vm.ToValue(d.detach(s))
}

// shared gives the entry for a short string of a long text, and otherwise nil.
func (d *decoder) shared(s string) *shortString {
	if d.recent == nil || len(s) > 16 {
		return nil
	}
	var hash byte
	for i := range len(s) {
		hash = 31*hash + s[i]
	}
	known := &d.recent[hash]
	if known.value == nil || known.text != s {
		s = strings.Clone(s)
		*known = shortString{s, d.vm.ToValue(s)}
	}
	return known
}

// detach copies a small part of a long text, which it would otherwise keep alive.
func (d *decoder) detach(s string) string {
	if len(d.text) > 1<<10 && len(s) < len(d.text)/2 {
		return strings.Clone(s)
	}
	return s
}

func (d *decoder) escapedString() goja.Value {
	var b goja.StringBuilder
	d.pos++
	for start := d.pos; d.pos < len(d.text); {
		c := d.text[d.pos]
		if c < ' ' {
			return d.failAt("Bad control character in string literal in JSON")
		}
		if c != '"' && c != '\\' {
			d.pos++
			continue
		}
		b.WriteUTF8String(d.text[start:d.pos])
		if d.pos++; c == '"' {
			return b.String()
		}
		unit := d.escape()
		if d.err != nil {
			return nil
		}
		b.WriteRune(unit)
		start = d.pos
	}
	return d.failAt("Unterminated string in JSON")
}

// escape reads what follows a backslash, and returns one UTF-16 unit.
func (d *decoder) escape() rune {
	if r, _ := utf8.DecodeRuneInString(d.text[d.pos:]); r > unicode.MaxLatin1 { // which the end is too
		d.unexpected()
		return 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, d.peek()); i >= 0 {
		d.pos++
		return rune("\"\\/\b\f\n\r\t"[i])
	}
	if d.peek() != 'u' {
		d.failAt("Bad escaped character in JSON")
		return 0
	}
	var unit rune
	for range 4 {
		d.pos++
		digit := strings.IndexByte("0123456789abcdefABCDEF", d.peek())
		if digit < 0 {
			d.failAt("Bad Unicode escape in JSON")
			return 0
		}
		if digit >= 16 {
			digit -= 6
		}
		unit = unit<<4 | rune(digit)
	}
	d.pos++
	return unit
}
