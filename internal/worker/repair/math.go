package repair

import (
	"math"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/fdlibm"
)

// mathLibrary replaces Go's functions, which can be several units off in the last place,
// enough to print 1.05 ** 10 or Math.log10(1e15) differently from Node.
var mathLibrary = realm.Amended("Math", amendMath)

func amendMath(r *realm.Realm, object *goja.Object) *goja.Object {
	for _, f := range []struct {
		name string
		of   func(float64) float64
	}{
		{"exp", fdlibm.Exp}, {"expm1", fdlibm.Expm1}, {"log", fdlibm.Log}, {"log2", fdlibm.Log2}, {"log10", fdlibm.Log10}, {"cbrt", fdlibm.Cbrt},
		{"sin", fdlibm.Sin}, {"cos", fdlibm.Cos}, {"tan", fdlibm.Tan}, {"asin", fdlibm.Asin}, {"acos", fdlibm.Acos}, {"atan", fdlibm.Atan},
		{"sinh", fdlibm.Sinh}, {"cosh", fdlibm.Cosh}, {"tanh", fdlibm.Tanh}, {"asinh", fdlibm.Asinh}, {"acosh", fdlibm.Acosh},
	} {
		r.Define(object, f.name, r.Function(f.name, 1, func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(f.of(call.Argument(0).ToNumber().ToFloat()))
		}))
	}
	r.Define(object, "pow", r.Function("pow", 2, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(pow(call.Argument(0).ToNumber().ToFloat(), call.Argument(1).ToNumber().ToFloat()))
	}))
	r.Define(object, "atan2", r.Function("atan2", 2, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(fdlibm.Atan2(call.Argument(0).ToNumber().ToFloat(), call.Argument(1).ToNumber().ToFloat()))
	}))
	r.Define(object, "hypot", r.Function("hypot", 2, func(call goja.FunctionCall) goja.Value {
		sides := make([]float64, 0, 4)
		for _, v := range call.Arguments {
			sides = append(sides, math.Abs(v.ToNumber().ToFloat()))
		}
		return r.VM.ToValue(hypot(sides))
	}))
	return object
}

// hypot scales by the longest side and sums by Kahan's method, as Node does.
func hypot(sides []float64) float64 {
	var longest, sum, lost float64
	for _, side := range sides {
		longest = math.Max(longest, side) // Infinity wins over NaN.
	}
	if !positive(longest) {
		return longest
	}
	for _, side := range sides {
		term := float64(side/longest*(side/longest)) - lost
		sum, lost = sum+term, sum+term-sum-term
	}
	return math.Sqrt(sum) * longest
}

// A wide is a number held as the sum of two floats, the second a mere remainder.
// The conversions to float64 below keep the compiler from fusing operations.
type wide struct{ hi, lo float64 }

var (
	one = wide{1, 0}
	ln2 = wide{math.Ln2, 2.3190468138462996e-17}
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

// pow is the ** operator on numbers. Node's is the C library's, which nearly always gives
// the nearest float, so this works at twice the precision and rounds once.
func pow(x, y float64) float64 {
	if math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0) {
		return math.NaN()
	}
	rough := math.Pow(x, y)
	size := math.Abs(rough)
	if y == 0 || y == 2 || y == 0.5 || math.Abs(x) == 1 || !positive(size) {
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
