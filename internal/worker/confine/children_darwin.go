package confine

import (
	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// forbidChildren uses RLIMIT_NPROC, which on macOS does not count threads. It
// does not bind root.
func forbidChildren(r *report) {
	if r.layers&wire.Unprivileged != 0 {
		r.record(wire.NoChildProcesses, "process limit", unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{}))
	}
}
