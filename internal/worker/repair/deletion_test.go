package repair

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/dop251/goja/unistring"
)

func TestDeletionInAnyOrderStopsSearching(t *testing.T) {
	names := make([]unistring.String, 5000)
	for i := range names {
		names[i] = unistring.String("k" + strconv.Itoa(i))
	}
	var f nameFinder
	random := rand.New(rand.NewPCG(1, 2))
	for len(names) > 0 {
		want := random.IntN(len(names))
		if got := f.find(names, names[want]); got != want {
			t.Fatalf("found %d, want %d", got, want)
		}
		names = slices.Delete(names, want, want+1)
		if len(names) < 4000 && (f.searched != 0 || len(f.numbers) != len(names)) {
			t.Fatalf("with %d names left, it has searched %d and holds %d numbers", len(names), f.searched, len(f.numbers))
		}
	}
}
