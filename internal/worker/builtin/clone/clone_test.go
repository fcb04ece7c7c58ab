package clone

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Behaviour is tested against Node's recorded output, in testdata/node/clone at the module's root.

func BenchmarkRecords(b *testing.B) {
	r := realm.New(realm.NewCatalog(Library))
	records, err := r.VM.RunString(`Array.from({length: 10000}, (_, id) => ({id, name: "n" + id, tags: ["a", "b"], at: {x: 1, y: 2}}))`)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r.Call(r.VM.Get("structuredClone"), goja.Undefined(), records)
	}
}
