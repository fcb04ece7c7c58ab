package worker

import (
	"slices"
	"testing"

	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// Every run pays for this, so a Library's Patch shows up here.
func BenchmarkNewRealm(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		realm.New(builtin.Catalog())
	}
}

// Preloading comes before there is a job, so no library may need one to load.
func TestPreloadedRealm(t *testing.T) {
	r := realm.New(builtin.Catalog())
	r.Preload(slices.Concat(commonGlobals, libraryGlobals)...)
	if v, err := realmtest.Run(r.VM, `Buffer.from(JSON.stringify([new Date(0)])).length`); err != nil || v.ToInteger() != 28 {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestRehearsalsSucceed(t *testing.T) {
	for _, source := range []string{typeScriptRehearsal, libraryRehearsal, plainRehearsal} {
		if done := rehearse(source); len(done.Value) == 0 {
			t.Errorf("%s: %+v", source, done)
		}
	}
}
