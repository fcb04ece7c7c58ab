package fdlibm

import "math"

// The two parts of ln 2. A small multiple of the first is exact.
const ln2Hi, ln2Lo = 6.93147180369123816490e-01, 1.90821492927058770002e-10

// Exp is e to the power x.
func Exp(x float64) float64 {
	switch {
	case x == 1:
		return math.E
	case math.Abs(x) < 0x1p-28:
		return 1 + x
	case !(math.Abs(x) < 746):
		return math.Exp(x)
	}
	var k float64
	if top(x) > 0x3fd62e42 {
		k = math.Trunc(mul(math.Log2E, x) + math.Copysign(0.5, x))
		if top(x) < 0x3ff0a2b2 {
			k = math.Copysign(1, x)
		}
	}
	hi, lo := x-mul(k, ln2Hi), mul(k, ln2Lo)
	r := hi - lo
	c := r - mul(r*r, poly(r*r, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
		6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08))
	return math.Ldexp(1-(lo-r*c/(2-c)-hi), int(k))
}

// logSeries writes x as 2^k (1+f), where ln(1+f) is f - f²/2 + s(f²/2 + r).
func logSeries(x float64) (k, f, s, r float64) {
	m, e := math.Frexp(x)
	if top(m) < 0x3fe6a09c { // about √½
		m, e = m*2, e-1
	}
	f = m - 1
	s = f / (2 + f)
	z := s * s
	w := z * z
	r = mul(z, poly(w, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)) +
		mul(w, poly(w, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01))
	return float64(e), f, s, r
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	k, f, s, r := logSeries(x)
	hi, lo := mul(k, ln2Hi), mul(k, ln2Lo)
	switch fraction := top(1+f) & 0xfffff; {
	case (fraction+2)&0xfffff < 3:
		return hi - (mul(f*f, 0.5-mul(1.0/3, f)) - lo - f)
	case fraction >= 0x6147a && fraction <= 0x6b851:
		half := mul(0.5*f, f)
		return hi - (half - (mul(s, half+r) + lo) - f)
	}
	return hi - (mul(s, f-r) - lo - f)
}

// Log2 is the binary logarithm.
func Log2(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	const log2eHi, log2eLo = 1.44269504072144627571e+00, 1.67517131648865118353e-10
	k, f, s, r := logSeries(x)
	half := mul(0.5*f, f)
	hi := head(f - half)
	lo := f - hi - half + mul(s, half+r)
	large, small := mul(hi, log2eHi), mul(lo+hi, log2eLo)+mul(lo, log2eHi)
	sum := k + large
	return small + (k - sum + large) + sum
}

// Log10 is the decimal logarithm.
func Log10(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x)
	}
	const log2Hi, log2Lo = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	m, k := math.Frexp(x)
	if k > 0 {
		m, k = m*2, k-1
	}
	return mul(float64(k), log2Lo) + mul(math.Log10E, Log(m)) + mul(float64(k), log2Hi)
}

// Expm1 is Exp(x) - 1. Go's follows fdlibm, as its Log1p and Atanh do, but overflows too soon.
func Expm1(x float64) float64 {
	if x > 709 {
		return Exp(x)
	}
	return math.Expm1(x)
}

// halfExp is e to the power x over 2, for a large x. It overflows only if that does.
func halfExp(x float64) float64 {
	if top(x) < 0x40862e42 {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 {
	switch a := math.Abs(x); {
	case a < 0x1p-28:
		return x
	case a < 1:
		t := math.Expm1(a)
		return math.Copysign(0.5, x) * (t + t - t*t/(t+1))
	case a < 22:
		t := math.Expm1(a)
		return math.Copysign(0.5, x) * (t + t/(t+1))
	default:
		return math.Copysign(halfExp(a), x)
	}
}

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 {
	switch a := math.Abs(x); {
	case top(a) < 0x3fd62e43:
		t := math.Expm1(a)
		return 1 + t*t/(2*(1+t))
	case a < 22:
		t := Exp(a)
		return mul(0.5, t) + 0.5/t
	default:
		return halfExp(a)
	}
}

// Tanh is the hyperbolic tangent.
func Tanh(x float64) float64 {
	switch a := math.Abs(x); {
	case a < 0x1p-28:
		return x
	case a < 1:
		t := math.Expm1(-2 * a)
		return math.Copysign(t/(t+2), x)
	default:
		return math.Copysign(1-2/(math.Expm1(2*a)+2), x)
	}
}

// Asinh is the inverse of Sinh.
func Asinh(x float64) float64 {
	switch a, square := math.Abs(x), mul(x, x); {
	case a < 0x1p-28:
		return x
	case top(a) > 0x41b00000:
		return math.Copysign(Log(a)+math.Ln2, x)
	case top(a) > 0x40000000:
		return math.Copysign(Log(a+a+1/(math.Sqrt(square+1)+a)), x)
	default:
		return math.Copysign(math.Log1p(a+square/(1+math.Sqrt(1+square))), x)
	}
}

// Acosh is the inverse of Cosh.
func Acosh(x float64) float64 {
	switch t := x - 1; {
	case x < 1:
		return math.NaN()
	case x >= 0x1p28:
		return Log(x) + math.Ln2
	case top(x) > 0x40000000:
		return Log(x + x - 1/(x+math.Sqrt(mul(x, x)-1)))
	default:
		return math.Log1p(t + math.Sqrt(t+t+mul(t, t)))
	}
}
