package language

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/dop251/goja"
)

func TestPowRoundsCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x, n := 0.5+random.Float64(), random.IntN(400)
		exact := big.NewFloat(1).SetPrec(300)
		for range n {
			exact.Mul(exact, big.NewFloat(x))
		}
		if want, _ := exact.Float64(); Pow(x, float64(n)) != want {
			t.Errorf("Pow(%v, %d) = %v, want %v", x, n, Pow(x, float64(n)), want)
		}
	}
}

func TestLog10OfPowersOfTen(t *testing.T) {
	for n := -22; n <= 22; n++ {
		if got := log10(math.Pow10(n)); got != float64(n) {
			t.Errorf("log10(1e%d) = %v", n, got)
		}
	}
}

func TestSearchableConvertsOnce(t *testing.T) {
	vm := goja.New()
	text, err := vm.RunString(`"é".repeat(2000)`)
	if err != nil {
		t.Fatal(err)
	}
	searchable, call := Searchable(vm), goja.FunctionCall{Arguments: []goja.Value{text}}
	if first := searchable(call); !first.StrictEquals(text) || searchable(call) != first {
		t.Error("the second search does not get the first one's string")
	}
}
