//go:build unix && !linux

package confine

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

func apply(r *report, uid, gid int) {
	r.record(wire.NoInheritedFiles, "inherited descriptors", overwriteDescriptors())
	r.record(0, "working directory", unix.Chdir("/"))
	r.record(wire.Unprivileged, "unprivileged user", dropRoot(uid, gid))
	r.record(wire.NoCoreDumps, "core dumps", unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}))
	// This is not NoFileWrites: a file can still be emptied or removed.
	r.record(0, "file size limit", unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{}))
	forbidChildren(r)
	go exitWithParent()
}

// begin has nothing to do: only Linux has capabilities and system call filters.
func begin() {}

func setIdentity(uid, gid int) error {
	if err := syscall.Setgid(gid); err != nil {
		return err
	}
	return syscall.Setuid(uid)
}

// exitWithParent ends a worker that is still busy when its host has died. This
// is not DiesWithHost: a stopped or subverted worker would not get here.
func exitWithParent() {
	for unix.Getppid() == host.parent {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}
