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
