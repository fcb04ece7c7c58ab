package process

import (
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// The rest is tested in test/api/process_test.go and test/api/testdata/node/process.

func TestEachRunHasItsOwnJobAndExitCode(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	for _, dir := range []string{"/a", "/b"} {
		r.Begin(&wire.Job{Dir: dir}, loop.Host{})
		got, err := realmtest.Run(r.VM, `var seen = process.cwd() + " " + process.exitCode; process.exitCode = 1; seen`)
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

// The catalog has no streams, so to load them would throw.
func TestWritingNeedsNoStreams(t *testing.T) {
	r, printed := realm.New(realm.NewCatalog(Library)), ""
	r.Begin(&wire.Job{OutputSize: 10}, loop.Host{Send: func(m wire.Message) { printed += string(m.(*wire.Output).Text) }})
	if _, err := realmtest.Run(r.VM, `process.stdout.isTTY || process.stdout.write("89ff", "hex")`); err != nil || printed != "\x89\xff" {
		t.Errorf("got %q, %v", printed, err)
	}
}

func TestUmaskIsFixed(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	r.Begin(&wire.Job{}, loop.Host{})
	got, err := realmtest.Run(r.VM, `try { process.umask(0) } catch (e) { e.code + " " + process.umask().toString(8) }`)
	if want := "ERR_NOT_SUPPORTED 22"; err != nil || got.String() != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
