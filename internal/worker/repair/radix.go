package repair

import (
	"math"
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// The language leaves open which digits toString gives in a radix other than ten.
// goja's differ from Node's for fractions, and for integers too large to be exact.

func patchRadix(r *realm.Realm) {
	prototype := goja.NaN().ToObject(r.VM).Prototype()
	r.Define(prototype, "toString", r.Function("toString", 1, func(call goja.FunctionCall) goja.Value {
		v, radix := call.This, int64(10)
		// The engine's valueOf would put v in its error, by calling toString, which may be this one.
		if v == goja.Value(prototype) {
			v = r.VM.ToValue(0)
		} else if peek.KindOf(v) == peek.Boxed {
			v = peek.Unbox(v.(*goja.Object))
		}
		if !goja.IsNumber(v) {
			panic(r.NewError("TypeError", "", "Number.prototype.toString requires that 'this' be a Number"))
		}
		if given := call.Argument(0); !goja.IsUndefined(given) {
			radix = given.ToNumber().ToInteger()
		}
		switch x := v.ToFloat(); {
		case radix < 2 || radix > 36:
			panic(r.NewError("RangeError", "", "toString() radix argument must be between 2 and 36"))
		case radix == 10 || math.IsNaN(x) || math.IsInf(x, 0):
			return r.VM.ToValue(v.String())
		case x < 0:
			return r.VM.ToValue("-" + inRadix(-x, int(radix)))
		default:
			return r.VM.ToValue(inRadix(x, int(radix)))
		}
	}))
}

func inRadix(x float64, radix int) string {
	base := float64(radix)
	whole, fraction := math.Modf(x)
	var digits []byte
	// Digits are given until they tell x from its neighbours, which lie twice slack away.
	slack := max((math.Nextafter(x, math.Inf(1))-x)/2, math.SmallestNonzeroFloat64)
	for fraction >= slack {
		var digit float64
		digit, fraction = math.Modf(float64(fraction * base))
		digits, slack = append(digits, byte(digit)), float64(slack*base)
		if (fraction > 0.5 || fraction == 0.5 && int(digit)%2 == 1) && fraction+slack > 1 {
			for len(digits) > 0 && int(digits[len(digits)-1]) == radix-1 {
				digits = digits[:len(digits)-1]
			}
			if len(digits) == 0 {
				whole++
			} else {
				digits[len(digits)-1]++
			}
			break
		}
	}
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	var text []byte
	for ; whole/base >= 1<<53; whole /= base { // Node writes zeros where a float has no bits.
		text = append(text, '0')
	}
	for whole >= 1<<53 {
		digit := math.Mod(whole, base)
		text, whole = append(text, alphabet[int(digit)]), (whole-digit)/base
	}
	slices.Reverse(text)
	text = append(strconv.AppendInt(nil, int64(whole), radix), text...)
	if len(digits) > 0 {
		text = append(text, '.')
	}
	for _, digit := range digits {
		text = append(text, alphabet[digit])
	}
	return string(text)
}
