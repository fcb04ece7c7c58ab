package repair_test

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Insertion allocates nothing, so the fault can only be timed: see the benchmark's scale rows.
func TestNumericKeysAreSortedBeforeGojaListsThem(t *testing.T) {
	v, err := goja.New().RunString(`const o = {a: 1}; for (let i = 99; i >= 0; i--) o[i] = i; o`)
	if err != nil {
		t.Fatal(err)
	}
	if p, _ := peek.Plain(v.(*goja.Object)); p.Names[0] != "0" || p.Names[99] != "99" || p.Names[100] != "a" {
		t.Errorf("the names are %v", p.Names)
	}
}
