package fdlibm

import "math"

// halfPiLo is what the float nearest to π/2 lacks.
const halfPiLo = 6.12323399573676603587e-17

// asinRest is asin(x)/x - 1, for z = x².
func asinRest(z float64) float64 {
	return z * poly(z, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05) /
		poly(z, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01, 7.70381505559019352791e-02)
}

// rootRest is what head(s) lacks of the square root of z, for s = √z.
func rootRest(z, s float64) float64 { return (z - mul(head(s), head(s))) / (s + head(s)) }

// Asin is the inverse of Sin.
func Asin(x float64) float64 {
	if math.Abs(x) < 0.5 {
		return x + mul(x, asinRest(x*x))
	}
	z := mul(1-math.Abs(x), 0.5)
	s, r := math.Sqrt(z), asinRest(z)
	if top(x) >= 0x3fef3333 {
		return math.Copysign(math.Pi/2-(mul(2, s+mul(s, r))-halfPiLo), x)
	}
	p, q := mul(2*s, r)-(halfPiLo-mul(2, rootRest(z, s))), math.Pi/4-mul(2, head(s))
	return math.Copysign(math.Pi/4-(p-q), x)
}

// Acos is the inverse of Cos.
func Acos(x float64) float64 {
	switch {
	case x == 1:
		return 0
	case math.Abs(x) < 0.5:
		return math.Pi/2 - (x - (halfPiLo - mul(x, asinRest(x*x))))
	}
	z := mul(1-math.Abs(x), 0.5)
	s := math.Sqrt(z)
	if x < 0 {
		return math.Pi - mul(2, s+(mul(asinRest(z), s)-halfPiLo))
	}
	return 2 * (head(s) + (mul(asinRest(z), s) + rootRest(z, s)))
}

// Atan is the inverse of Tan.
func Atan(x float64) float64 {
	// The result is the angle hi+lo plus the arctangent of a small t.
	var t, hi, lo float64
	switch a := math.Abs(x); {
	case a < 7.0/16:
		t = a
	case a < 11.0/16:
		t, hi, lo = (a+a-1)/(2+a), 4.63647609000806093515e-01, 2.26987774529616870924e-17
	case a < 19.0/16:
		t, hi, lo = (a-1)/(a+1), math.Pi/4, halfPiLo/2
	case a < 39.0/16:
		t, hi, lo = (a-1.5)/(1+mul(1.5, a)), 9.82793723247329054082e-01, 1.39033110312309984516e-17
	default:
		t, hi, lo = -1/a, math.Pi/2, halfPiLo
	}
	z := t * t
	w := z * z
	s := mul(z, poly(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)) +
		mul(w, poly(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
			-5.83357013379057348645e-02, -3.65315727442169155270e-02))
	return math.Copysign(hi-(mul(t, s)-lo-t), x)
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if x == 0 || y == 0 || !finite(x) || !finite(y) {
		return math.Atan2(y, x)
	}
	z := Atan(math.Abs(y / x))
	if x < 0 && (int(top(y))-int(top(x)))>>20 <= 60 {
		z = math.Pi - (z - 2*halfPiLo)
	}
	return math.Copysign(z, y)
}
