// Package fdlibm computes elementary functions by the methods and coefficients of
// Sun's fdlibm, which Node uses. Its results are not always the nearest float, so to
// agree with it every operation must round as it does there: do not reorder them.
package fdlibm

import "math"

// mul keeps the compiler from fusing a product with a sum.
func mul(a, b float64) float64 { return float64(a * b) }

// poly evaluates a polynomial, whose constant term comes first.
func poly(x float64, terms ...float64) float64 {
	sum := terms[len(terms)-1]
	for i := len(terms) - 2; i >= 0; i-- {
		sum = terms[i] + mul(x, sum)
	}
	return sum
}

// top is the upper half of the bits of |x|, by which the methods choose a range.
func top(x float64) uint64 { return math.Float64bits(x) >> 32 & 0x7fffffff }

// head is x without the lower half of its bits.
func head(x float64) float64 { return math.Float64frombits(math.Float64bits(x) >> 32 << 32) }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Cbrt is the cube root.
func Cbrt(x float64) float64 {
	if x == 0 || !finite(x) {
		return x
	}
	guess := top(x)/3 + 715094163
	if math.Abs(x) < 0x1p-1022 {
		guess = top(x*0x1p54)/3 + 696219795
	}
	t := math.Copysign(math.Float64frombits(guess<<32), x)
	r := t * t * (t / x)
	t *= poly(r, 1.87595182427177009643, -1.88497979543377169875, 1.621429720105354466140) +
		mul(r*r*r, poly(r, -0.758397934778766047437, 0.145996192886612446982))
	// With only 23 bits its square is exact, and one step of Halley's method ends the job.
	t = math.Float64frombits((math.Float64bits(t) + 1<<31) >> 30 << 30)
	r = x / (t * t)
	return t + mul(t, (r-t)/(t+t+r))
}
