package worker

import (
	"testing"

	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Every run pays for this, so a Library's Patch shows up here.
func BenchmarkNewRealm(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		realm.New(builtin.Catalog())
	}
}

func TestRehearsalsSucceed(t *testing.T) {
	for _, source := range []string{typeScriptRehearsal, libraryRehearsal, plainRehearsal} {
		if done := rehearse(source); len(done.Value) == 0 {
			t.Errorf("%s: %+v", source, done)
		}
	}
}
