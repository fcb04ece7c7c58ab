package clone

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/eventtarget"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// Behaviour is tested against Node's recorded output, in test/api/testdata/node/clone.

// The values are Node's.
func TestKindsThatOnlyTheEngineTellsApart(t *testing.T) {
	for code, want := range map[string]string{
		"structuredClone((s => s)`a${1}b`).join()":                                                            "a,b",
		`try { structuredClone((function () { "use strict"; return arguments })()) } catch (e) { e.message }`: "#<Object> could not be cloned.",
	} {
		if got, err := realmtest.Run(realm.New(realm.NewCatalog(Library, eventtarget.Library)).VM, code); err != nil || got.String() != want {
			t.Errorf("%s gave %v, %v; want %s", code, got, err, want)
		}
	}
}

func BenchmarkRecords(b *testing.B) {
	r := realm.New(realm.NewCatalog(Library))
	records, err := realmtest.Run(r.VM, `Array.from({length: 10000}, (_, id) => ({id, name: "n" + id, tags: ["a", "b"], at: {x: 1, y: 2}}))`)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r.Call(r.VM.Get("structuredClone"), goja.Undefined(), records)
	}
}
