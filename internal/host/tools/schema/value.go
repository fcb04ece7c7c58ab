package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Exact arithmetic costs more than the length of a number, so both are bounded.
const (
	maxNumberLength   = 1000
	maxExponentDigits = 3
)

// A document is valid JSON text and an index of its values, which takes a tenth
// of the memory that decoding it would.
type document struct {
	text   string
	tokens []token // in the text's order; an object's keys and values alternate
}

type token struct {
	start, end int32 // in text
	next       int32 // the first token that is not part of this one
}

// A value is one value in a document. The zero value is one that is absent.
type value struct {
	doc *document
	i   int32
}

// parse indexes text, which must be valid JSON. It refuses duplicate keys, on
// which decoders disagree.
func parse(text []byte) (value, error) {
	d := &document{text: string(text), tokens: make([]token, 0, 16)}
	var open []int32
	for i := 0; i < len(text); i++ {
		start := i
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
			continue
		case '}', ']':
			t := &d.tokens[open[len(open)-1]]
			t.end, t.next, open = int32(i+1), int32(len(d.tokens)), open[:len(open)-1]
			continue
		case '{', '[':
			open = append(open, int32(len(d.tokens)))
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		default:
			for i+1 < len(text) && strings.IndexByte(",]} \t\r\n", text[i+1]) < 0 {
				i++
			}
		}
		d.tokens = append(d.tokens, token{int32(start), int32(i + 1), int32(len(d.tokens) + 1)})
	}
	var keys []string
	for i := range d.tokens {
		switch v := (value{d, int32(i)}); v.kind() {
		case kindObject:
			keys = keys[:0]
			for key := range v.members() {
				keys = append(keys, key.str())
			}
			slices.Sort(keys)
			for k := 1; k < len(keys); k++ {
				if keys[k] == keys[k-1] {
					return value{}, fmt.Errorf("%s has the key %s twice", v.path(), quote(keys[k]))
				}
			}
		case kindNumber:
			raw := v.raw()
			if e := strings.IndexAny(raw, "eE"); len(raw) > maxNumberLength || e >= 0 && len(strings.TrimLeft(raw[e+1:], "+-")) > maxExponentDigits {
				return value{}, fmt.Errorf("%s is a number with more than %d digits, or more than %d in its exponent", v.path(), maxNumberLength, maxExponentDigits)
			}
		}
	}
	return value{d, 0}, nil
}

// The kinds of value, named as JSON Schema names them.
const (
	kindNull    = "null"
	kindBoolean = "boolean"
	kindNumber  = "number"
	kindInteger = "integer" // in schemas only
	kindString  = "string"
	kindArray   = "array"
	kindObject  = "object"
)

func (v value) present() bool { return v.doc != nil }

func (v value) raw() string {
	if !v.present() {
		return ""
	}
	t := v.doc.tokens[v.i]
	return v.doc.text[t.start:t.end]
}

func (v value) kind() string {
	if !v.present() {
		return ""
	}
	switch v.raw()[0] {
	case '{':
		return kindObject
	case '[':
		return kindArray
	case '"':
		return kindString
	case 't', 'f':
		return kindBoolean
	case 'n':
		return kindNull
	}
	return kindNumber
}

func (v value) container() bool {
	c := v.raw()[0]
	return c == '{' || c == '['
}

// str returns a string as encoding/json reads it, and "" for any other value.
func (v value) str() string {
	raw := v.raw()
	if raw == "" || raw[0] != '"' {
		return ""
	}
	if strings.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(raw), &s) // the document is valid
	return s
}

// items yields an array's elements.
func (v value) items() iter.Seq2[int, value] {
	return func(yield func(int, value) bool) {
		if v.kind() != kindArray {
			return
		}
		tokens := v.doc.tokens
		for n, i := 0, v.i+1; i < tokens[v.i].next && yield(n, value{v.doc, i}); n++ {
			i = tokens[i].next
		}
	}
}

// members yields an object's keys and values.
func (v value) members() iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		if v.kind() != kindObject {
			return
		}
		tokens := v.doc.tokens
		for i := v.i + 1; i < tokens[v.i].next && yield(value{v.doc, i}, value{v.doc, i + 1}); {
			i = tokens[i+1].next
		}
	}
}

func (v value) get(name string) value {
	for key, member := range v.members() {
		if key.str() == name {
			return member
		}
	}
	return value{}
}

// path says where v is, as a script would reach it: items[2].name.
func (v value) path() string {
	path := ""
	holds := func(outer value) bool { return v.i < v.doc.tokens[outer.i].next }
	for at := (value{v.doc, 0}); at.i < v.i; {
		outer := at
		for n, item := range outer.items() {
			if at = item; holds(item) {
				path += "[" + strconv.Itoa(n) + "]"
				break
			}
		}
		for key, member := range outer.members() {
			if at = member; holds(member) {
				if name := key.str(); IsIdentifier(name) && len(name) <= maxQuoted {
					path += "." + name
				} else {
					path += "[" + quote(name) + "]"
				}
				break
			}
		}
	}
	const maxPath = 300
	if len(path) > maxPath {
		path = "..." + strings.ToValidUTF8(path[len(path)-maxPath:], "")
	}
	if path == "" {
		return "the argument"
	}
	return "argument" + path
}

const maxQuoted = 80

func quote(s string) string { return fmt.Sprintf("%.*q", maxQuoted, s) }

func (v value) plainInteger() bool { return !strings.ContainsAny(v.raw(), ".eE") }

func (v value) rat() *big.Rat {
	r, _ := new(big.Rat).SetString(v.raw()) // parse has bounded the exponent
	return r
}

// appendCanonical appends a form of v that is the same for all equal values.
func (v value) appendCanonical(out []byte) []byte {
	switch v.kind() {
	case kindString:
		s := v.str()
		return append(append(strconv.AppendInt(append(out, '"'), int64(len(s)), 10), ':'), s...)
	case kindNumber:
		digits, exponent := v.decimal()
		return append(strconv.AppendInt(append(append(out, digits...), 'e'), int64(exponent), 10), ';')
	case kindArray:
		out = append(out, '[')
		for _, item := range v.items() {
			out = item.appendCanonical(out)
		}
		return append(out, ']')
	case kindObject:
		type member struct {
			name       string
			key, value value
		}
		var members []member
		for key, value := range v.members() {
			members = append(members, member{key.str(), key, value})
		}
		slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.name, b.name) })
		out = append(out, '{')
		for _, m := range members {
			out = m.value.appendCanonical(m.key.appendCanonical(out))
		}
		return append(out, '}')
	}
	return append(out, v.raw()...)
}

// decimal returns a number as signed digits, with no zero at either end, times
// a power of ten. Zero has no digits.
func (v value) decimal() (digits string, exponent int) {
	text, negative := strings.CutPrefix(v.raw(), "-")
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		exponent, _ = strconv.Atoi(text[e+1:])
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	if digits = strings.TrimRight(all, "0"); digits == "" {
		return "", 0
	}
	exponent += len(all) - len(digits) - len(fraction)
	if negative {
		digits = "-" + digits
	}
	return digits, exponent
}

// compareNumbers compares two numbers exactly.
func compareNumbers(a, b value) int {
	split := func(v value) (sign, magnitude int, digits string) {
		digits, exponent := v.decimal()
		digits, negative := strings.CutPrefix(digits, "-")
		if sign = min(len(digits), 1); negative {
			sign = -1
		}
		return sign, len(digits) + exponent, digits
	}
	signA, magnitudeA, digitsA := split(a)
	signB, magnitudeB, digitsB := split(b)
	return cmp.Or(cmp.Compare(signA, signB), signA*cmp.Or(cmp.Compare(magnitudeA, magnitudeB), cmp.Compare(digitsA, digitsB)))
}

// fold maps the keys that encoding/json takes for the same field to one string.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for next := unicode.SimpleFold(r); next != r; next = unicode.SimpleFold(next) {
			least = min(least, next)
		}
		return least
	}, key)
}

// IsIdentifier reports whether name is an ASCII identifier in JavaScript.
func IsIdentifier(name string) bool {
	for i, c := range []byte(name) {
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && c != '_' && c != '$' && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

// Marshal is json.Marshal without the escapes for HTML, which would count
// against a size limit.
func Marshal(v any) ([]byte, error) {
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	if err := e.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), nil
}
