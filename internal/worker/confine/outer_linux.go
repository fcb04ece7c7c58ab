package confine

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// A worker inherits any system call filter that is around its host. No process can find
// out whether a call is fatal and survive, so the host spends other workers on asking.

const allowThem = "under systemd, add SystemCallFilter=seccomp landlock_create_ruleset landlock_restrict_self"

var errFatal = errors.New("a system call filter around the host kills a process that uses it; " + allowThem)

// fatal is what the host has found out.
var fatal []string

func isFatal(calls string) bool { return slices.Contains(fatal, calls) }

// learnOfOuterFilter does not return in a worker that was started to try some calls.
// Their arguments are such that they have no effect.
func learnOfOuterFilter() {
	fatal = strings.Split(os.Getenv(wire.AvoidVariable), ",")
	calls := os.Getenv(wire.TryVariable)
	if calls == "" {
		return
	}
	_ = forbidCoreDumps()
	switch calls {
	case wire.CloseRangeCalls:
		canCloseRanges()
	case wire.LandlockCalls:
		landlockABI()
		_, _, _ = unix.RawSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, math.MaxInt32, 0, 0)
	case wire.SeccompCalls:
		_, _, _ = unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, 0)
	}
	syscall.Exit(0)
}
