package confine

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// canCloseRanges reports whether close_range works: it needs Linux 5.9, and a
// container runtime that knows of it.
func canCloseRanges() bool {
	return !isFatal(wire.CloseRangeCalls) && unix.CloseRange(math.MaxInt32, math.MaxInt32, 0) == nil
}

// closeDescriptors closes every descriptor that is not needed. It runs under
// the filter, which lets no call create one. So another package's goroutine
// cannot open a file behind its back, and a number is never used again: an
// owner that writes to it or closes it later just gets EBADF.
func closeDescriptors() error {
	const pollDescriptors = 2 // an epoll instance and an eventfd
	last, found := max(host.inFD, host.outFD), 0
	for fd := 0; found < pollDescriptors; fd++ {
		if fd == maxDescriptors {
			return errors.New("the Go runtime's own descriptors were not found")
		}
		if isPollDescriptor(uintptr(fd)) {
			last = max(last, fd)
			found++
		}
	}
	for fd := range last {
		if !needed(fd) {
			_ = unix.Close(fd) // Linux frees the number whatever it returns
		}
	}
	return os.NewSyscallError("close_range", unix.CloseRange(uint(last+1), math.MaxInt32, 0))
}
