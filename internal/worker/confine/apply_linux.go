package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// begin comes before a worker has read any input.
func begin() {
	learnOfOuterFilter()
	shedCapabilities()
}

func apply(r *report, uid, gid int) {
	// A wrapper may have dropped the variable. Unless the number is fixed, the
	// runtime polls cgroup files, which the filter forbids.
	runtime.GOMAXPROCS(1)

	// These two need /proc/self, which the next steps put out of reach.
	measureBaseline()
	preferForOOMKill()

	closeLast := canCloseRanges()
	if !closeLast {
		r.record(wire.NoInheritedFiles, "inherited descriptors", overwriteDescriptors())
	}
	r.record(0, "working directory", unix.Chdir("/"))
	r.record(wire.Unprivileged, "unprivileged user", dropRoot(uid, gid))
	r.record(wire.NoCapabilities, "capabilities", dropCapabilities())

	// A change of user resets these two, so they come after it.
	r.record(wire.DiesWithHost, "parent-death signal", dieWithParent())
	r.record(wire.NoCoreDumps, "core dumps", forbidCoreDumps())

	sizeLimited := r.record(0, "file size limit", unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{}))
	noNewPrivs := r.record(0, "no_new_privs", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if err := restrictWithLandlock(landlockABI()); errors.Is(err, errNoLandlock) {
		r.notes = append(r.notes, "Landlock: "+err.Error())
	} else {
		r.record(wire.Landlock, "Landlock", err)
	}

	filtered := r.record(wire.Seccomp|wire.NoChildProcesses, "seccomp", installFilter())
	// Installing a filter on every thread copies no_new_privs to them as well.
	if noNewPrivs && (filtered || noNewPrivsOnAllThreads() == nil) {
		r.layers |= wire.NoNewPrivileges
	}
	// The size limit alone would still let a file be emptied or removed.
	if sizeLimited && filtered {
		r.layers |= wire.NoFileWrites
	}
	if closeLast {
		r.record(wire.NoInheritedFiles, "inherited descriptors", closeDescriptors())
	}
}

func setIdentity(uid, gid int) error {
	if err := syscall.Setresgid(gid, gid, gid); err != nil {
		return err
	}
	return syscall.Setresuid(uid, uid, uid)
}

// noNewPrivsOnAllThreads fails with ENOTSUP in a program linked with cgo.
func noNewPrivsOnAllThreads() error {
	if _, _, errno := syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// dieWithParent arms the signal on the calling thread, which must never end.
func dieWithParent() error {
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return fmt.Errorf("this system refuses PR_SET_PDEATHSIG, so a paused worker would outlive a host that is killed: %w", err)
	}
	if unix.Getppid() != host.parent {
		return errors.New("the parent process has already gone")
	}
	return nil
}

// forbidCoreDumps needs both steps: a core_pattern that is a pipe ignores the
// limit. Not being dumpable also keeps the user's other processes from tracing
// this one or reading its memory.
func forbidCoreDumps() error {
	return errors.Join(
		os.NewSyscallError("setrlimit", unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})),
		os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)),
	)
}

// preferForOOMKill asks a machine that is out of memory to kill this process
// before the host. No guarantee rests on it, so it may fail.
func preferForOOMKill() {
	fd, err := unix.Open("/proc/self/oom_score_adj", unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	_, _ = unix.Write(fd, []byte("1000"))
	_ = unix.Close(fd)
}
