package repair_test

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

func TestPromiseResolveAllocatesLessThanInGoja(t *testing.T) {
	program := goja.MustCompile("", `Promise.resolve(1)`, false)
	allocations := func(vm *goja.Runtime) float64 {
		return testing.AllocsPerRun(10, func() {
			if _, err := vm.RunProgram(program); err != nil {
				t.Fatal(err)
			}
		})
	}
	if alone, ours := allocations(goja.New()), allocations(realm.New(realm.NewCatalog(repair.Libraries...)).VM); alone < 2*ours {
		t.Errorf("goja allocates %v times, and we %v: delete the repair", alone, ours)
	}
}
