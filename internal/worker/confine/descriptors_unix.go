//go:build unix

package confine

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/unix"
)

// isPollDescriptor reports whether fd belongs to Go's poller, which nothing
// else can tell from another package's epoll instance. Go keeps this name and
// signature stable for runc, which has the same need (go.dev/issue/67401).
//
//go:linkname isPollDescriptor internal/poll.IsPollDescriptor
func isPollDescriptor(fd uintptr) bool

// maxDescriptors bounds a search by number. It is Linux's usual fs.nr_open.
const maxDescriptors = 1 << 20

// needed reports whether the worker cannot do without fd.
func needed(fd int) bool {
	return fd <= 2 || fd == host.inFD || fd == host.outFD || isPollDescriptor(uintptr(fd))
}

// overwriteDescriptors makes every descriptor that is not needed an inert one.
// The numbers stay taken, because their owners may still write to them or close
// them, and must not hit a file that is opened later.
func overwriteDescriptors() error {
	inert, err := openInert()
	if err != nil {
		return err
	}
	defer unix.Close(inert)
	for _, fd := range openDescriptors() {
		if fd == inert || needed(fd) || !isOpen(fd) {
			continue
		}
		if err := unix.Dup2(inert, fd); err != nil {
			return fmt.Errorf("descriptor %d: %w", fd, err)
		}
	}
	return nil
}

// openDescriptors lists the open descriptors, and perhaps some closed ones.
func openDescriptors() []int {
	var fds []int
	if names, err := namesIn(descriptorDirectory()); err == nil {
		for _, name := range names {
			if fd, err := strconv.Atoi(name); err == nil {
				fds = append(fds, fd)
			}
		}
		return fds
	}
	end := maxDescriptors
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Max < maxDescriptors {
		end = int(limit.Max)
	}
	for fd := range end {
		if isOpen(fd) {
			fds = append(fds, fd)
		}
	}
	return fds
}

// namesIn is not os.ReadDir, which on macOS also asks for the status of each entry
// of /dev/fd, and fails at the kqueue of Go's poller.
func namesIn(path string) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// descriptorDirectory is empty where the system has no listing that is known
// to be complete: FreeBSD's /dev/fd, for one, shows only the first three.
func descriptorDirectory() string {
	switch runtime.GOOS {
	case "linux":
		return "/proc/self/fd"
	case "darwin":
		return "/dev/fd"
	}
	return ""
}

func isOpen(fd int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil
}
