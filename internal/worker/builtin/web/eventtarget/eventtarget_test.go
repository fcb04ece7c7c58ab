package eventtarget

import (
	"errors"
	"testing"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// The rest is tested against Node's recorded output, in test/api/testdata/node/eventtarget.

func TestFailingListenerEndsTheRunAfterTheOthers(t *testing.T) {
	for _, listener := range []string{`() => { throw "boom" }`, `async () => { throw "boom" }`} {
		r := realm.New(realm.NewCatalog(Library))
		r.Begin(&wire.Job{ClockStep: time.Millisecond}, loop.Host{})
		r.Dispatch(func() {
			got, err := realmtest.Run(r.VM, `
				const target = new EventTarget();
				let ran = false;
				target.addEventListener("a", `+listener+`);
				target.addEventListener("a", () => { ran = true });
				target.dispatchEvent(new Event("a")) && ran`)
			if err != nil || !got.ToBoolean() {
				t.Errorf("%s: dispatch gave %v, %v", listener, got, err)
			}
		})
		var uncaught *realm.Uncaught
		if !errors.As(r.Ended(), &uncaught) || uncaught.Value.String() != "boom" {
			t.Errorf("%s: the run ended with %v", listener, r.Ended())
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	r := realm.New(realm.NewCatalog())
	for b.Loop() {
		source = realm.Source{Name: source.Name, Text: text}
		load(r)
	}
}
