package confine

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// errNoLandlock means that the kernel cannot put every thread under Landlock.
var errNoLandlock = errors.New("not available")

// landlockAllThreadsABI is the first version with LANDLOCK_RESTRICT_SELF_TSYNC.
const landlockAllThreadsABI = 8

// landlockRights lists what each version of the ABI can refuse. A ruleset that
// handles them all and has no rule refuses everything.
var landlockRights = [...]struct {
	abi             int
	fs, net, scoped uint64
}{
	{abi: 1, fs: unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1}, // the first thirteen: execute, read, write, make, remove
	{abi: 2, fs: unix.LANDLOCK_ACCESS_FS_REFER},
	{abi: 3, fs: unix.LANDLOCK_ACCESS_FS_TRUNCATE},
	{abi: 4, net: unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP},
	{abi: 5, fs: unix.LANDLOCK_ACCESS_FS_IOCTL_DEV},
	{abi: 6, scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET},
	// Signals can be scoped from version 6. But threads restricted one by one
	// each get their own domain, and the runtime could then not preempt them.
	{abi: landlockAllThreadsABI, scoped: unix.LANDLOCK_SCOPE_SIGNAL},
	{abi: 9, fs: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX},
	{abi: 10, net: unix.LANDLOCK_ACCESS_NET_BIND_UDP | unix.LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP},
}

// landlockABI returns the kernel's version of Landlock, or 0 if it cannot be used.
func landlockABI() int {
	if isFatal(wire.LandlockCalls) {
		return 0
	}
	abi, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(abi)
}

// restrictWithLandlock refuses all that version abi can refuse, on every
// thread. The calling thread must have no_new_privs.
func restrictWithLandlock(abi int) error {
	if err := checkLandlock(abi); err != nil {
		return fmt.Errorf("%w: %w", errNoLandlock, err)
	}
	var attr unix.LandlockRulesetAttr
	for _, rights := range landlockRights {
		if rights.abi <= abi {
			attr.Handled_access_fs |= rights.fs
			attr.Handled_access_net |= rights.net
			attr.Scoped |= rights.scoped
		}
	}
	ruleset, _, errno := unix.RawSyscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))

	if abi >= landlockAllThreadsABI {
		_, _, errno = unix.RawSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, unix.LANDLOCK_RESTRICT_SELF_TSYNC, 0)
	} else {
		_, _, errno = syscall.AllThreadsSyscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	}
	if errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	if openRoot() == nil {
		return errors.New("the root directory can still be opened")
	}
	return nil
}

// checkLandlock says why version abi cannot cover every thread, if it cannot.
func checkLandlock(abi int) error {
	switch {
	case isFatal(wire.LandlockCalls):
		return errFatal
	case abi == 0:
		return errors.New("the kernel lacks it or has it switched off, or a system call filter around the host refuses it")
	case abi >= landlockAllThreadsABI:
		return nil
	}
	err := noNewPrivsOnAllThreads()
	if errors.Is(err, unix.ENOTSUP) {
		return fmt.Errorf("this kernel has version %d, and below %d it cannot cover the threads of a program that is linked with cgo; "+
			"build the worker with CGO_ENABLED=0", abi, landlockAllThreadsABI)
	}
	return os.NewSyscallError("no_new_privs", err)
}

// openRoot tries to open the one path that is sure to exist.
func openRoot() error {
	fd, err := unix.Open("/", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err
}
