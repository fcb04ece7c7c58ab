package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// shedVariable marks a worker that has executed itself again, so that it does
// so only once.
const shedVariable = "SANDBOX_WORKER_SHED"

// errShed is set when only the main thread lost its capabilities, so that
// asking it would give a false all-clear.
var errShed error

// capabilitySets is the argument of capget and capset, in version 3.
type capabilitySets [2]unix.CapUserData

func capabilityHeader() *unix.CapUserHeader {
	return &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
}

// permittedCapabilities returns the calling thread's permitted set. The
// effective and ambient sets lie within it, and the inheritable set means
// nothing to a process that cannot execute a program.
func permittedCapabilities() (uint64, error) {
	var sets capabilitySets
	err := unix.Capget(capabilityHeader(), &sets[0])
	return uint64(sets[1].Permitted)<<32 | uint64(sets[0].Permitted), err
}

// shedCapabilities gets rid of ambient and file capabilities. Each thread has
// its own, and under cgo there is no way to reach them all. But execve leaves
// only the caller, and no_new_privs keeps it from getting them back.
func shedCapabilities() {
	held, err := permittedCapabilities()
	if err != nil || held == 0 || os.Getenv(shedVariable) != "" {
		return
	}
	if (unix.Getuid() == 0 || unix.Geteuid() == 0) && held&(1<<unix.CAP_SETUID) != 0 {
		return // root needs them to change user, which then clears them
	}
	if clearCapabilitiesOnAllThreads() == nil {
		return
	}
	var none capabilitySets
	err = errors.Join(unix.Capset(capabilityHeader(), &none[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if err == nil {
		env := append(os.Environ(), shedVariable+"=1")
		err = syscall.Exec("/proc/self/exe", os.Args, env)
		if len(os.Args) > 0 && strings.HasPrefix(os.Args[0], "/") {
			err = syscall.Exec(os.Args[0], os.Args, env) // there may be no /proc
		}
	}
	errShed = fmt.Errorf("starting again without them: %w", err)
}

// clearCapabilitiesOnAllThreads fails with ENOTSUP in a program linked with cgo.
func clearCapabilitiesOnAllThreads() error {
	var none capabilitySets
	_, _, errno := syscall.AllThreadsSyscall(unix.SYS_CAPSET,
		uintptr(unsafe.Pointer(capabilityHeader())), uintptr(unsafe.Pointer(&none)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// dropCapabilities checks that none is left. Some are if the change of user
// failed, or if securebits told the kernel to keep them.
func dropCapabilities() error {
	if errShed != nil {
		return errShed
	}
	held, err := permittedCapabilities()
	if err != nil || held == 0 {
		return err
	}
	if err := clearCapabilitiesOnAllThreads(); err != nil {
		return fmt.Errorf("the set %#x could not be taken from every thread: %w", held, err)
	}
	return nil
}
