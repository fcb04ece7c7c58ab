package encoding

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"
)

// A Codec is one of Node's conversions between strings and bytes. Its value is
// Node's canonical name for it.
type Codec string

// The codecs.
const (
	UTF8      Codec = "utf8"
	UTF16     Codec = "utf16le"
	Latin1    Codec = "latin1"
	ASCII     Codec = "ascii"
	Hex       Codec = "hex"
	Base64    Codec = "base64"
	Base64URL Codec = "base64url"
)

// Lookup finds a codec by any of its names, in any case.
func Lookup(name string) (Codec, bool) {
	switch c := Codec(strings.ToLower(name)); c {
	case UTF8, UTF16, Latin1, ASCII, Hex, Base64, Base64URL:
		return c, true
	case "utf-8":
		return UTF8, true
	case "utf-16le", "ucs2", "ucs-2":
		return UTF16, true
	case "binary":
		return Latin1, true
	}
	return "", false
}

// Bytes returns, in new memory, the bytes that s stands for. Like Node, it
// accepts any string.
func (c Codec) Bytes(s goja.String) []byte {
	switch c {
	case UTF8:
		return []byte(s.String())
	case UTF16:
		data := make([]byte, 0, 2*s.Length())
		for i := range s.Length() {
			data = binary.LittleEndian.AppendUint16(data, s.CharAt(i))
		}
		return data
	}
	data := make([]byte, s.Length())
	for i := range data {
		data[i] = byte(s.CharAt(i))
	}
	switch c {
	case Hex:
		decoded := make([]byte, len(data)/2)
		n, _ := hex.Decode(decoded, data) // the result ends at the first bad pair
		return decoded[:n]
	case Base64, Base64URL:
		return lenientBase64(data)
	}
	return data
}

// lenientBase64 takes both alphabets, skips other characters and stops at
// padding. It overwrites text.
func lenientBase64(text []byte) []byte {
	digits := text[:0]
	for _, c := range text {
		if c == '=' {
			break
		}
		switch {
		case isBase64Digit(c):
			digits = append(digits, c)
		case c == '-':
			digits = append(digits, '+')
		case c == '_':
			digits = append(digits, '/')
		}
	}
	if len(digits)%4 == 1 {
		digits = digits[:len(digits)-1]
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // only whole groups of digits are left
	return data
}

func isBase64Digit(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'/' < 11 || c == '+' // '/' comes just before '0'
}

// Fit returns the longest prefix of data, a result of Bytes, that has at most
// limit bytes and does not split a character.
func (c Codec) Fit(data []byte, limit int) []byte {
	if len(data) <= limit {
		return data
	}
	for c == UTF8 && limit > 0 && !utf8.RuneStart(data[limit]) || c == UTF16 && limit%2 == 1 {
		limit--
	}
	return data[:limit]
}

// Head returns as many of the first code units of s as can matter to limit
// bytes, so that filling a small buffer from a long string costs little.
func (c Codec) Head(s goja.String, limit int) goja.String {
	if c == Base64 || c == Base64URL || s.Length() <= 2*limit+1 {
		return s
	}
	return s.Substring(0, 2*limit+1)
}

// Text returns data as a string of vm.
func (c Codec) Text(vm *goja.Runtime, data []byte) goja.Value {
	switch c {
	case UTF8:
		return vm.ToValue(wellFormedUTF8(data))
	case Hex:
		return vm.ToValue(hex.EncodeToString(data))
	case Base64:
		return vm.ToValue(base64.StdEncoding.EncodeToString(data))
	case Base64URL:
		return vm.ToValue(base64.RawURLEncoding.EncodeToString(data))
	case UTF16:
		return goja.StringFromUTF16(codeUnits(data, binary.LittleEndian))
	}
	mask := byte(0xff)
	if c == ASCII {
		mask = 0x7f
	}
	units := make([]uint16, len(data))
	for i, b := range data {
		units[i] = uint16(b & mask)
	}
	return goja.StringFromUTF16(units)
}

func codeUnits(data []byte, order binary.ByteOrder) []uint16 {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return units
}

// wellFormedUTF8 puts one U+FFFD for each longest run that begins a character
// but does not finish it, as the WHATWG standard does. Go's own conversions put
// one for each byte, or one for all adjacent runs.
func wellFormedUTF8(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	text, _ := unicode.UTF8.NewDecoder().Bytes(data) // it replaces rather than fails
	return string(text)
}
