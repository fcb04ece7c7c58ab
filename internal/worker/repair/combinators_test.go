package repair_test

import (
	"runtime"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

func TestPromiseAllHoldsLessThanInGoja(t *testing.T) {
	held := func(vm *goja.Runtime) int64 {
		run := func(source string) int64 {
			if _, err := vm.RunProgram(goja.MustCompile("", source, false)); err != nil {
				t.Fatal(err)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc)
		}
		defer runtime.KeepAlive(vm)
		before := run(`var list = Array.from({length: 5000}, () => new Promise(() => {}))`)
		return run(`Promise.all(list)`) - before
	}
	if alone, ours := held(goja.New()), held(realm.New(realm.NewCatalog(repair.Libraries...)).VM); alone < 3*ours {
		t.Errorf("goja holds %d bytes, and we %d: delete the repair", alone, ours)
	}
}
