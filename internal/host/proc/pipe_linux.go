package proc

import (
	"io"
	"os"
	"syscall"
	"unsafe"
)

// direct returns a reader and writer for f, which must be a non-blocking pipe.
//
// os.File tells the scheduler of each system call, in case it blocks. In a process
// that was idle, that wakes the runtime's monitor thread, which costs as much as the
// exchange itself. The monitor is what preempts a busy goroutine, so the process
// must have a timer running, which wakes it too.
func direct(f *os.File) io.ReadWriter {
	conn, err := f.SyscallConn()
	if err != nil {
		return f
	}
	return pipe{conn}
}

type pipe struct{ conn syscall.RawConn }

func (p pipe) Read(b []byte) (int, error) {
	n, err := transfer(p.conn.Read, syscall.SYS_READ, b)
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (p pipe) Write(b []byte) (written int, err error) {
	for n := 0; written < len(b) && err == nil; written += n {
		n, err = transfer(p.conn.Write, syscall.SYS_WRITE, b[written:])
	}
	return written, err
}

func transfer(whenReady func(func(uintptr) bool) error, call uintptr, b []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
		}
		return errno != syscall.EAGAIN
	})
	if err != nil {
		return 0, os.ErrClosed // no deadline is ever set
	} else if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
