package repair_test

import (
	"fmt"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

// The engine grows its result step by step, and the repair allocates once.
func TestAHugeConcatIsLeftToTheEngine(t *testing.T) {
	vm := realm.New(realm.NewCatalog(repair.Libraries...)).VM
	run := func(program *goja.Program) {
		if _, err := vm.RunProgram(program); err != nil {
			t.Fatal(err)
		}
	}
	run(goja.MustCompile("", `var half = Array.from({length: 1 << 19}, () => 0)`, false))
	allocations := func(last string) float64 {
		program := goja.MustCompile("", fmt.Sprintf("half.concat(half, %s)", last), false)
		return testing.AllocsPerRun(1, func() { run(program) })
	}
	if within, beyond := allocations("[]"), allocations("[0]"); beyond < within+10 {
		t.Errorf("%v allocations at the bound, and %v beyond it", within, beyond)
	}
}
