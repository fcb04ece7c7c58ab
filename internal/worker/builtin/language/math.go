package language

import (
	"math"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Math replaces Go's functions, which can be several units off in the last place,
// enough to print 1.05 ** 10 or Math.log10(1e15) differently from Node. Most of these
// work at twice the precision and round once. Special cases are left to Go.
var Math = realm.Amended("Math", amendMath)

func amendMath(r *realm.Realm, object *goja.Object) *goja.Object {
	for _, f := range []struct {
		name string
		of   func(float64) float64
	}{{"exp", exp}, {"log2", log2}, {"log10", log10}, {"sin", sin}, {"cos", cos}, {"tan", tan}} {
		r.Define(object, f.name, r.Function(f.name, 1, func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(f.of(call.Argument(0).ToNumber().ToFloat()))
		}))
	}
	r.Define(object, "pow", r.Function("pow", 2, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(Pow(call.Argument(0).ToNumber().ToFloat(), call.Argument(1).ToNumber().ToFloat()))
	}))
	return object
}

// A wide is a number held as the sum of two floats, the second a mere remainder.
// The conversions to float64 below keep the compiler from fusing operations.
type wide struct{ hi, lo float64 }

var (
	one    = wide{1, 0}
	ln2    = wide{math.Ln2, 2.3190468138462996e-17}
	halfPi = wide{math.Pi / 2, 6.123233995736766e-17}
)

func balance(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

func (a wide) add(b wide) wide {
	sum := a.hi + b.hi
	part := sum - a.hi
	return balance(sum, (a.hi-(sum-part))+(b.hi-part)+a.lo+b.lo)
}

func (a wide) mul(b wide) wide {
	product := float64(a.hi * b.hi)
	return balance(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

func (a wide) times(x float64) wide { return a.mul(wide{x, 0}) }

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	return balance(quotient, a.add(b.times(-quotient)).hi/b.hi)
}

// maxExponent keeps e to its power, and the remainder of that, among the normal floats.
const maxExponent = 708

func wideExp(x wide) wide {
	const halvings = 5
	k := math.Round(x.hi / math.Ln2)
	t := x.add(ln2.times(-k)).times(1.0 / (1 << halvings))
	// m is e**t - 1. Terms past the square are small enough for plain floats.
	h := t.hi
	tail := h * h * h * (1.0/6 + h*(1.0/24+h*(1.0/120+h*(1.0/720+h*(1.0/5040+h*(1.0/40320+h/362880))))))
	m := t.add(t.mul(t).times(0.5)).add(wide{tail, 0})
	for range halvings {
		m = m.mul(m.add(wide{2, 0}))
	}
	m = m.add(one)
	return wide{math.Ldexp(m.hi, int(k)), math.Ldexp(m.lo, int(k))}
}

// wideLog improves Go's logarithm by one step of Newton's method.
func wideLog(x float64) wide {
	fraction, k := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, k = fraction*2, k-1
	}
	guess := math.Log(fraction)
	step := wideExp(wide{-guess, 0}).times(fraction).add(wide{-1, 0})
	return ln2.times(float64(k)).add(step.add(wide{guess, 0}))
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func exp(x float64) float64 {
	if math.Abs(x) < maxExponent {
		return wideExp(wide{x, 0}).hi
	}
	return math.Exp(x)
}

func log2(x float64) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	return wideLog(x).div(ln2).hi
}

// log10 splits x as V8 does, so that the two round alike.
func log10(x float64) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	const log2Hi, log2Lo = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	fraction, k := math.Frexp(x)
	if k > 0 {
		fraction, k = fraction*2, k-1
	}
	return float64(float64(k)*log2Lo) + float64(math.Log10E*math.Log(fraction)) + float64(float64(k)*log2Hi)
}

// Pow is the ** operator on numbers.
func Pow(x, y float64) float64 {
	if math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0) {
		return math.NaN()
	}
	rough := math.Pow(x, y)
	size := math.Abs(rough)
	if y == 0 || y == 2 || y == 0.5 || math.Abs(x) == 1 || !positive(size) || size < 0x1p-1022 {
		return rough
	}
	if y != math.Trunc(y) || y < 0 || y > 64 || size < 0x1p-900 {
		return math.Copysign(wideExp(wideLog(math.Abs(x)).times(y)).hi, rough)
	}
	power, square := one, wide{x, 0}
	for n := int(y); n > 0; n, square = n>>1, square.mul(square) {
		if n&1 != 0 {
			power = power.mul(square)
		}
	}
	if math.IsNaN(power.hi) { // the last rounding overflowed
		return rough
	}
	return power.hi
}

// reducible reports whether halfPi has enough digits for x.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1e6 }

// wideSin gives the sine of x plus a number of quarter turns.
func wideSin(x float64, quarters int) wide {
	k := math.Round(x / halfPi.hi)
	const halfPiRest = -1.4973849048591698e-33
	t := wide{x, 0}.add(wide{halfPi.hi, 0}.times(-k)).add(wide{halfPi.lo, halfPiRest}.times(-k))
	quarters += int(k)
	term, n := t, 1.0
	if quarters&1 != 0 {
		term, n = one, 0
	}
	sum, square := term, t.mul(t)
	for ; math.Abs(term.hi) > 0x1p-70*math.Abs(sum.hi); n += 2 {
		term = term.mul(square).div(wide{-(n + 1) * (n + 2), 0})
		sum = sum.add(term)
	}
	if quarters&2 != 0 {
		return wide{-sum.hi, -sum.lo}
	}
	return sum
}

func sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return wideSin(x, 0).hi
}

func cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return wideSin(x, 1).hi
}

func tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return wideSin(x, 0).div(wideSin(x, 1)).hi
}
