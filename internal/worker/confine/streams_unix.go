//go:build unix

package confine

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// host is what Streams learns about the way to the host.
var host struct {
	in, out     *os.File // held so that no finalizer closes them
	inFD, outFD int      // File.Fd could make them blocking again
	parent      int
}

// Streams returns the stream to the host, and must be a worker's first call.
// It moves standard input and output to private descriptors and leaves inert
// ones in their place, so that other packages' prints cannot corrupt the
// stream. Standard error stays, for the runtime's crash text.
//
// On Linux, a process that holds capabilities which Apply could not take from
// all of its threads executes itself again without them, before any input is
// read.
func Streams() (in io.Reader, out io.Writer, err error) {
	begin()
	host.parent = unix.Getppid()
	if host.inFD, err = privateCopy(0); err != nil {
		return nil, nil, fmt.Errorf("moving standard input: %w", err)
	}
	if host.outFD, err = privateCopy(1); err != nil {
		return nil, nil, fmt.Errorf("moving standard output: %w", err)
	}
	inert, err := openInert()
	if err != nil {
		return nil, nil, fmt.Errorf("opening a stand-in for standard output: %w", err)
	}
	defer unix.Close(inert)
	for fd := range 2 {
		if err := unix.Dup2(inert, fd); err != nil {
			return nil, nil, fmt.Errorf("replacing descriptor %d: %w", fd, err)
		}
	}
	host.in = os.NewFile(uintptr(host.inFD), "host input")
	host.out = os.NewFile(uintptr(host.outFD), "host output")
	return host.in, host.out, nil
}

// privateCopy duplicates fd and makes it non-blocking, so that Go's poller
// serves it and a waiting read holds no thread.
func privateCopy(fd int) (int, error) {
	private, err := unix.Dup(fd)
	if err != nil {
		return 0, err
	}
	unix.CloseOnExec(private)
	return private, unix.SetNonblock(private, true)
}

// openInert returns a descriptor that leads nowhere.
func openInert() (int, error) {
	if fd, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		var info unix.Stat_t
		if unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFCHR {
			return fd, nil
		}
		_ = unix.Close(fd)
	}
	// In an empty root, the read end of a pipe with no writer does as well:
	// reads see the end, and writes fail with EBADF, which raises no SIGPIPE.
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return 0, err
	}
	return ends[0], unix.Close(ends[1])
}
