package repair

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sandbox/sandbox/internal/worker/repair/fdlibm"
)

func TestPowRoundsCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x, n := 0.5+random.Float64(), random.IntN(400)
		exact := big.NewFloat(1).SetPrec(300)
		for range n {
			exact.Mul(exact, big.NewFloat(x))
		}
		if want, _ := exact.Float64(); pow(x, float64(n)) != want {
			t.Errorf("pow(%v, %d) = %v, want %v", x, n, pow(x, float64(n)), want)
		}
	}
}

func TestLog10OfPowersOfTen(t *testing.T) {
	for n := -22; n <= 22; n++ {
		if got := fdlibm.Log10(math.Pow10(n)); got != float64(n) {
			t.Errorf("log10(1e%d) = %v", n, got)
		}
	}
}
