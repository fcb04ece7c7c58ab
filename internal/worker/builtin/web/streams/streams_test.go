package streams

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

// Behaviour is tested against Node's recorded output, in test/api/testdata/node/webstreams.

// An operation is one chunk through a source, a transform and a sink.
func BenchmarkPipe(b *testing.B) {
	r := realm.New(realm.NewCatalog(slices.Concat(repair.Libraries, Libraries)...))
	r.Begin(&wire.Job{}, loop.Host{})
	r.Dispatch(func() {
		_, err := realmtest.Run(r.VM, fmt.Sprintf(`var left = %d, written = 0;
			new ReadableStream({pull(c) { left-- ? c.enqueue(1) : c.close() }})
				.pipeThrough(new TransformStream()).pipeTo(new WritableStream({write() { written++ }}))`, b.N))
		if err != nil {
			b.Fatal(err)
		}
	})
	if written := r.VM.Get("written").ToInteger(); written != int64(b.N) {
		b.Fatalf("%d of %d chunks were written: %v", written, b.N, r.Ended())
	}
}
