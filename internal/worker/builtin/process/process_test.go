package process

import (
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// The rest is tested in process_test.go and testdata/node/process at the module's root.

func TestEachRunHasItsOwnJobAndExitCode(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	for _, dir := range []string{"/a", "/b"} {
		r.Begin(&wire.Job{Dir: dir}, loop.Host{})
		got, err := r.VM.RunString(`var seen = process.cwd() + " " + process.exitCode; process.exitCode = 1; seen`)
		if want := dir + " undefined"; err != nil || got.String() != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	r := realm.New(realm.NewCatalog())
	r.Begin(&wire.Job{}, loop.Host{})
	for b.Loop() {
		load(r).Get("process")
	}
}
