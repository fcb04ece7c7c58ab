package intl

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// A decimal is an exact number: 0.digits × 10^point.
type decimal struct {
	digits        string // no leading or trailing zero; empty for zero
	point         int
	negative      bool
	nan, infinite bool
}

// toDecimal converts a value, and keeps every digit of a BigInt or a string.
func toDecimal(v goja.Value) decimal {
	if goja.IsBigInt(v) {
		return parseDecimal(v.String())
	}
	f := v.ToFloat()
	if goja.IsString(v) && f != 0 && !math.IsNaN(f) && !math.IsInf(f, 0) {
		if text := strings.TrimSpace(v.String()); strings.Trim(text, "0123456789+-.eE") == "" {
			return parseDecimal(text)
		}
	}
	return fromFloat(f)
}

func fromFloat(f float64) decimal {
	switch {
	case math.IsNaN(f):
		return decimal{nan: true}
	case math.IsInf(f, 0):
		return decimal{infinite: true, negative: f < 0}
	}
	return parseDecimal(strconv.FormatFloat(f, 'e', -1, 64))
}

// parseDecimal reads a well-formed literal.
func parseDecimal(text string) decimal {
	d := decimal{negative: strings.HasPrefix(text, "-")}
	text = strings.TrimLeft(text, "+-")
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		d.point, _ = strconv.Atoi(text[i+1:])
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	return d.with(whole+fraction, d.point+len(whole))
}

// with returns a number of d's sign, from digits that may have spare zeros.
func (d decimal) with(digits string, point int) decimal {
	trimmed := strings.TrimLeft(digits, "0")
	d.digits, d.point = strings.TrimRight(trimmed, "0"), point-(len(digits)-len(trimmed))
	if d.digits == "" {
		d.point = 0
	}
	return d
}

func (d decimal) finite() bool { return !d.nan && !d.infinite }
func (d decimal) zero() bool   { return d.digits == "" && d.finite() }

// magnitude is the power of ten of the first digit.
func (d decimal) magnitude() int {
	if d.digits == "" {
		return 0
	}
	return d.point - 1
}

// shift multiplies by 10^n.
func (d decimal) shift(n int) decimal { return d.with(d.digits, d.point+n) }

// times multiplies by a number up to 10,000.
func (d decimal) times(n int) decimal {
	const room = "00000"
	digits, carry := []byte(room+d.digits), 0
	for i := len(digits) - 1; i >= 0; i-- {
		carry += int(digits[i]-'0') * n
		digits[i], carry = byte('0'+carry%10), carry/10
	}
	return d.with(string(digits), d.point+len(room))
}

// round gives a multiple of 10^place.
func (d decimal) round(place int, mode string) decimal {
	keep := d.point - place
	if d.digits == "" || keep >= len(d.digits) {
		return d
	}
	kept, half := "0", -1 // half compares what is dropped with half a step
	if keep >= 0 {
		kept, half = "0"+d.digits[:keep], strings.Compare(d.digits[keep:], "5")
	}
	var up bool
	switch {
	case half != 0 && strings.HasPrefix(mode, "half"):
		up = half > 0
	case mode == "expand" || mode == "halfExpand":
		up = true
	case mode == "ceil" || mode == "halfCeil":
		up = !d.negative
	case mode == "floor" || mode == "halfFloor":
		up = d.negative
	case mode == "halfEven":
		up = kept[len(kept)-1]%2 == 1
	}
	point := place + len(kept)
	if up {
		digits := []byte(strings.TrimRight(kept, "9"))
		digits[len(digits)-1]++
		kept = string(digits)
	}
	return d.with(kept, point)
}

// split returns the digits on each side of the point, padded to the given lengths.
func (d decimal) split(minWhole, minFraction int) (whole, fraction string) {
	switch {
	case d.point <= 0:
		fraction = zeros(-d.point) + d.digits
	case d.point >= len(d.digits):
		whole = d.digits + zeros(d.point-len(d.digits))
	default:
		whole, fraction = d.digits[:d.point], d.digits[d.point:]
	}
	return zeros(minWhole-len(whole)) + whole, fraction + zeros(minFraction-len(fraction))
}

func zeros(n int) string { return strings.Repeat("0", max(n, 0)) }
