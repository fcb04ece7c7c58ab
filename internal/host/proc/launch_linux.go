package proc

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// timerSlack is how late a worker's sleeps may end. Go's monitor thread naps for
// 20 µs at a time whenever a worker is busy, and each wake-up costs about as much.
const timerSlack = 500 * time.Microsecond

// launcher is the one thread that starts every worker. The kernel sends the
// parent-death signal when the thread that started a child ends, and Go ends
// any thread whose goroutine exits while locked to it. So a goroutine holds
// this one, for as long as there are workers.
var launcher struct {
	sync.Mutex
	workers  int
	requests chan func()
}

// launch starts cmd. If it succeeds, landed must follow the reaping of cmd.
func launch(cmd *exec.Cmd) error {
	launcher.Lock()
	if launcher.workers++; launcher.workers == 1 {
		launcher.requests = make(chan func())
		go serveLaunches(launcher.requests)
	}
	requests := launcher.requests
	launcher.Unlock()

	result := make(chan error, 1)
	requests <- func() {
		// Where it is refused, Start would fail. The worker reports the missing layer.
		if canSetDeathSignal() {
			cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
		}
		result <- cmd.Start()
	}
	err := <-result
	if err != nil {
		landed()
	}
	return err
}

// canSetDeathSignal sets that of the calling thread, which is locked, to what it is.
func canSetDeathSignal() bool {
	var signal int32
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_GET_PDEATHSIG, uintptr(unsafe.Pointer(&signal)), 0)
	_, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(signal), 0)
	return errno == 0
}

func landed() {
	launcher.Lock()
	defer launcher.Unlock()
	if launcher.workers--; launcher.workers == 0 {
		close(launcher.requests)
	}
}

func serveLaunches(requests <-chan func()) {
	runtime.LockOSThread()
	// The thread must outlive this goroutine: the host's other children may
	// have been started from it.
	defer runtime.UnlockOSThread()
	// Workers inherit this. Zero brings back the thread's default.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0)
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }()
	for start := range requests {
		start()
	}
}
