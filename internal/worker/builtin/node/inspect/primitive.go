package inspect

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
)

func (p *printer) primitive(v goja.Value) string {
	switch v := v.(type) {
	case nil:
		return p.paint("undefined", styleUndefined)
	case goja.String:
		return p.text(v)
	case *goja.Symbol:
		return p.paint(symbolText(v), styleSymbol)
	}
	switch {
	case goja.IsNumber(v):
		return p.paint(p.number(v), styleNumber)
	case goja.IsBigInt(v):
		return p.paint(p.number(v), styleBigInt)
	case goja.IsUndefined(v):
		return p.paint("undefined", styleUndefined)
	case goja.IsNull(v):
		return p.paint("null", styleNull)
	}
	return p.paint(v.String(), styleBoolean)
}

func symbolText(s *goja.Symbol) string { return "Symbol(" + s.String() + ")" }

// stringOf is String(v).
func (p *printer) stringOf(v goja.Value) string {
	if symbol, ok := v.(*goja.Symbol); ok {
		return symbolText(symbol)
	}
	return v.String()
}

// number renders a Number or a BigInt.
func (p *printer) number(v goja.Value) string {
	text, suffix := v.String(), ""
	if goja.IsBigInt(v) {
		suffix = "n"
	} else if text == "0" && math.Signbit(v.ToFloat()) {
		return "-0"
	}
	if p.NumericSeparator && !strings.ContainsAny(text, "eN") { // not Infinity, NaN or an exponent
		text = separateDigits(text)
	}
	return text + suffix
}

// separateDigits puts an underscore after every three digits, counting away from the point.
func separateDigits(number string) string {
	digits := strings.TrimPrefix(number, "-")
	if digits == "Infinity" {
		return number
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	out := []byte(number[:len(number)-len(digits)])
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			out = append(out, '_')
		}
		out = append(out, whole[i])
	}
	for i := range len(fraction) {
		if i == 0 {
			out = append(out, '.')
		} else if i%3 == 0 {
			out = append(out, '_')
		}
		out = append(out, fraction[i])
	}
	return string(out)
}

// text renders a string in quotes. One that does not fit is split at its own line ends.
func (p *printer) text(s goja.String) string {
	const alwaysFits = 16
	trailer := ""
	if rest := s.Length() - p.MaxStringLength; rest > 0 {
		s, trailer = s.Substring(0, p.MaxStringLength), more(int64(rest), "character")
	}
	length := s.Length()
	if p.Compact == CompactLegacy || length <= alwaysFits || float64(length+p.indent+4) <= p.BreakLength {
		return p.paint(quote(s), styleString) + trailer
	}
	var lines []string
	for start, i := 0, 0; i < length; i++ {
		if s.CharAt(i) == '\n' || i == length-1 {
			lines = append(lines, p.paint(quote(s.Substring(start, i+1)), styleString))
			start = i + 1
		}
	}
	return strings.Join(lines, " +"+p.newline(2)) + trailer
}

// quote writes a string as a literal, in the first kind of quotes that it does not contain.
func quote(s goja.Value) string {
	mark := byte('\'')
	if text := s.String(); strings.Contains(text, "'") {
		if !strings.Contains(text, `"`) {
			mark = '"'
		} else if !strings.Contains(text, "`") && !strings.Contains(text, "${") {
			mark = '`'
		}
	}
	return string(mark) + escape(s, mark) + string(mark)
}

// escape spells out control characters, lone surrogates, backslashes and the quotation mark. It reads UTF-16 code
// units, because a Go string cannot hold a lone surrogate.
func escape(v goja.Value, mark byte) string {
	s, ok := v.(goja.String)
	if !ok {
		return v.String()
	}
	length := s.Length()
	out := make([]byte, 0, length+8)
	for i := 0; i < length; i++ {
		switch c := rune(s.CharAt(i)); {
		case c == '\\' || c == rune(mark):
			out = append(out, '\\', byte(c))
		case c < 0x20 || c >= 0x7f && c <= 0x9f:
			if short := strings.IndexRune("\b\t\n\f\r", c); short >= 0 {
				out = append(out, '\\', "btnfr"[short])
			} else {
				out = fmt.Appendf(out, `\x%02X`, c)
			}
		case !utf16.IsSurrogate(c):
			out = utf8.AppendRune(out, c)
		case i+1 < length && utf16.DecodeRune(c, rune(s.CharAt(i+1))) != utf8.RuneError:
			i++
			out = utf8.AppendRune(out, utf16.DecodeRune(c, rune(s.CharAt(i))))
		default:
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return string(out)
}
