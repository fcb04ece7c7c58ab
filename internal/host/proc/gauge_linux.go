package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// CanMeter reports whether [Process.Meter] works on this system.
const CanMeter = true

// A gauge measures one process. It keeps /proc/PID/status open, which is cheap
// to read again and never comes to describe a later process with the same id.
// Neither of its system calls blocks, so they are raw, for the reason given at direct.
type gauge struct {
	pid int
	fd  int
	err error // why fd could not be opened
	buf []byte
}

func openGauge(pid int) gauge {
	path := "/proc/" + strconv.Itoa(pid) + "/status"
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		return gauge{pid: pid, fd: fd, buf: make([]byte, 2048)}
	}
	if errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
		return gauge{err: errExited}
	}
	return gauge{err: &os.PathError{Op: "open", Path: path, Err: err}}
}

func (g *gauge) close() {
	if g.err == nil {
		_ = unix.Close(g.fd)
		g.err = errExited
	}
}

// status returns the file's text, which is valid until the next call.
func (g *gauge) status() (status, error) {
	for g.err == nil {
		switch n, _, err := unix.RawSyscall6(unix.SYS_PREAD64, uintptr(g.fd), uintptr(unsafe.Pointer(&g.buf[0])), uintptr(len(g.buf)), 0, 0, 0); {
		case err == unix.EINTR:
		case err == unix.ESRCH:
			return nil, errExited
		case err != 0:
			return nil, fmt.Errorf("reading the status of process %d: %w", g.pid, err)
		case int(n) < len(g.buf):
			return g.buf[:n], nil
		default:
			g.buf = make([]byte, 2*len(g.buf))
		}
	}
	return nil, g.err
}

func (g *gauge) read() (watch.Sample, error) {
	// The clock goes by id, so it is read first: the status then shows that
	// the id was still this process's.
	cpu, clockErr := g.cpu()
	text, err := g.status()
	if err != nil {
		return watch.Sample{}, err
	}
	sample, err := text.memory()
	if err != nil {
		return watch.Sample{}, err
	}
	sample.CPU = cpu
	return sample, clockErr
}

func (g *gauge) cpu() (time.Duration, error) {
	const cpuClockSched = 2
	var cpu unix.Timespec
	if _, _, err := unix.RawSyscall(unix.SYS_CLOCK_GETTIME, uintptr(int32(^g.pid<<3|cpuClockSched)), uintptr(unsafe.Pointer(&cpu)), 0); err != 0 {
		return 0, fmt.Errorf("reading the CPU clock of process %d: %w", g.pid, err)
	}
	return time.Duration(cpu.Nano()), nil
}

// CPU returns the CPU time of a process that has no descendants, for far less than Meter costs.
func (p *Process) CPU() (cpu time.Duration, err error) {
	err = p.whileAlive(func(t *tree) (err error) {
		if len(t.descendants) > 0 {
			return errors.ErrUnsupported
		}
		cpu, err = t.root.gauge.cpu()
		return err
	})
	return cpu, err
}

func (g *gauge) parent() (int, error) {
	text, err := g.status()
	return int(text.number("\nPPid:")), err
}

// reaped reports whether the id may now be another process's.
func (g *gauge) reaped() bool {
	_, err := g.status()
	return errors.Is(err, errExited)
}

// ended reports whether nothing of an exited process still runs. One whose main
// thread alone has exited looks like a zombie, and cannot be metered.
func (g *gauge) ended() bool {
	text, err := g.status()
	return errors.Is(err, errExited) || err == nil && text.number("\nThreads:") <= 1
}

// A status is the text of /proc/PID/status. Keys are sought with the newline
// before them, which the kernel escapes in the one field that a process sets.
type status []byte

func (s status) memory() (watch.Sample, error) {
	const kiB = 1024
	resident := s.number("\nVmRSS:")
	if resident == 0 && s.number("\nVmSize:") == 0 {
		return watch.Sample{}, errExited // it has no address space left
	}
	// This is RssAnon + RssShmem, and errs high on kernels that give no parts.
	files := s.number("\nRssFile:")
	memory := resident - files + s.number("\nVmSwap:")
	// No rlimit bounds one process's threads, and native code can make them with no
	// stack. So each beyond what Go needs counts as a MiB, or they could use up the ids.
	const freeThreads = 32
	memory += max(0, s.number("\nThreads:")-freeThreads) * kiB
	return watch.Sample{Memory: memory * kiB, PeakMemory: max(memory, s.number("\nVmHWM:")-files) * kiB}, nil
}

// number returns the number after key, or 0 if there is none.
func (s status) number(key string) int64 {
	_, rest, _ := bytes.Cut(s, []byte(key))
	var n int64
	for _, c := range bytes.TrimLeft(rest, " \t") {
		if c < '0' || c > '9' {
			break
		}
		n = 10*n + int64(c-'0')
	}
	return n
}
