package fdlibm

import (
	"math"
	"math/big"
	"sync"
)

// halfPiParts has π/2 to 33, 66 and 99 bits: the next bits, and all that is left after them.
var halfPiParts = [...][2]float64{
	{1.57079632673412561417e+00, 6.07710050650619224932e-11},
	{6.07710050630396597660e-11, 2.02226624879595063154e-21},
	{2.02226624871116645580e-21, 8.47842766036889956997e-32},
}

// reduce writes x, which is not negative, as n quarter turns and hi+lo, at most π/4 in size.
func reduce(x float64) (n int, hi, lo float64) {
	switch {
	case !finite(x):
		return 0, math.NaN(), 0
	case top(x) <= 0x3fe921fb:
		return 0, x, 0
	case top(x) > 0x413921fb:
		return reduceLarge(x)
	}
	k := math.Trunc(mul(x, 2/math.Pi) + 0.5)
	r, w := x-mul(k, halfPiParts[0][0]), mul(k, halfPiParts[0][1])
	if k >= 32 || top(x) == top(k*(math.Pi/2)) {
		for i, lost := range [...]int{16, 49} {
			if int(top(x)>>20)-int(top(r-w)>>20) <= lost {
				break
			}
			before, step := r, mul(k, halfPiParts[i+1][0])
			r -= step
			w = mul(k, halfPiParts[i+1][1]) - (before - r - step)
		}
	}
	return int(k), r - w, r - (r - w) - w
}

// piBits is enough to leave two floats' worth of the largest float's remainder.
const piBits = 1280

// longHalfPi is π/2 times 2^piBits, as the sum of k!/(2k+1)!!.
var longHalfPi = sync.OnceValue(func() *big.Int {
	sum, term := new(big.Int), new(big.Int).Lsh(big.NewInt(1), piBits)
	for k := int64(1); term.Sign() > 0; k++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewInt(k)), big.NewInt(2*k+1))
	}
	return sum
})

func reduceLarge(x float64) (n int, hi, lo float64) {
	scaled, _ := new(big.Float).SetMantExp(big.NewFloat(x), piBits).Int(nil)
	eighth := new(big.Int).Rsh(longHalfPi(), 1)
	turns, rest := scaled.QuoRem(scaled.Add(scaled, eighth), longHalfPi(), new(big.Int))
	exact := new(big.Float).SetInt(rest.Sub(rest, eighth))
	hi, _ = exact.SetMantExp(exact, -piBits).Float64()
	lo, _ = exact.Sub(exact, big.NewFloat(hi)).Float64()
	return int(2*turns.Bit(1) + turns.Bit(0)), hi, lo
}

// sine gives the sine of x, which is not negative, plus some quarter turns.
func sine(x float64, quarters int) float64 {
	n, x, y := reduce(x)
	z, sign := x*x, float64(1-(n+quarters)&2)
	if (n+quarters)&1 == 0 {
		const s1 = -1.66666666666666324348e-01
		v, r := z*x, poly(z, 8.33333333332248946124e-03, -1.98412698298579493134e-04,
			2.75573137070700676789e-06, -2.50507602534068634195e-08, 1.58969099521155010221e-10)
		if n == 0 && y == 0 {
			return sign * (x + mul(v, s1+mul(z, r)))
		}
		return sign * (x - (mul(z, mul(0.5, y)-mul(v, r)) - y - mul(v, s1)))
	}
	r := z * poly(z, 4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11)
	var q float64 // comes off both 1 and x²/2, exactly
	if top(x) > 0x3fe90000 {
		q = 0.28125
	} else if top(x) >= 0x3fd33333 {
		q = head(math.Abs(x) / 4)
	}
	return sign * (1 - q - (mul(0.5, z) - q - (mul(z, r) - mul(x, y))))
}

// Sin is the sine.
func Sin(x float64) float64 { return math.Copysign(1, x) * sine(math.Abs(x), 0) }

// Cos is the cosine.
func Cos(x float64) float64 { return sine(math.Abs(x), 1) }

// Tan is the tangent.
func Tan(angle float64) float64 {
	n, x, y := reduce(math.Abs(angle))
	sign, steep := math.Copysign(1, angle), top(x) >= 0x3fe59428
	if steep { // The series is then for the distance from π/4.
		if x < 0 {
			x, y, sign = -x, -y, -sign
		}
		x, y = math.Pi/4-x+(halfPiLo/2-y), 0
	}
	z := x * x
	s, w := z*x, z*z
	r := poly(w, 1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
		5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05) +
		mul(z, poly(w, 5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
			2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05))
	r = y + mul(z, mul(s, r)+y) + mul(3.33333333333334091986e-01, s)
	w = x + r
	switch {
	case steep:
		v := float64(1 - 2*(n&1))
		return sign * (v - mul(2, x-(w*w/(w+v)-r)))
	case n&1 == 0:
		return sign * w
	}
	// This is -1/(x+r), without the error of rounding that sum.
	a := -1 / w
	t := head(a)
	return sign * (t + mul(a, 1+mul(t, head(w))+mul(t, r-(head(w)-x))))
}
