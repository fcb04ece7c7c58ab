package repair_test

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"weak"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Go counts a cleanup only when it falls due, so this waits for those of a whole collection.
func TestAWeakCollectionHasOneCleanup(t *testing.T) {
	const entries = 2000
	due := func(run func()) uint64 {
		sample := []metrics.Sample{{Name: "/gc/cleanups/queued:cleanups"}}
		runtime.GC()
		metrics.Read(sample)
		before := sample[0].Value.Uint64()
		run()
		runtime.GC()
		runtime.GC()
		metrics.Read(sample)
		return sample[0].Value.Uint64() - before
	}
	for _, add := range []string{`m.set(k, 1)`, `m.getOrInsert(k, 1)`, `m.getOrInsertComputed(k, () => 1)`, `s.add(k)`} {
		source := fmt.Sprintf(`const m = new WeakMap(), s = new WeakSet(); for (let i = 0; i < %d; i++) { const k = {}; %s }`, entries, add)
		if n := due(func() { bare(source) }); n < entries {
			t.Errorf("%s: goja has %d cleanups: delete the repair", add, n)
		}
		if n := due(func() { repaired(t, sandbox.InProcess{}, source, false) }); n > entries/2 {
			t.Errorf("%s: %d cleanups", add, n)
		}
	}
}

func TestALivingKeyLetsGoOfADeadMapsValue(t *testing.T) {
	vm := goja.New()
	key := vm.NewObject()
	value := func() weak.Pointer[goja.Object] {
		m, _ := vm.New(vm.Get("WeakMap"))
		value := vm.NewObject()
		peek.ReserveEntry(vm, peek.WeakMap, m, key)
		m.Get("set").Export().(peek.Native)(goja.FunctionCall{This: m, Arguments: []goja.Value{key, value}})
		return weak.Make(value)
	}()
	for tries := 0; value.Value() != nil; tries++ {
		if runtime.GC(); tries == 1000 {
			t.Fatal("the value is still held")
		}
	}
	runtime.KeepAlive(key)
}
