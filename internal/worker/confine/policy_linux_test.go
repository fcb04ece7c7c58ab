//go:build amd64 || arm64

package confine

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	_ "time/tzdata"
	"unsafe"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/sys/unix"
)

// A rawCall is one that a confined worker must not get away with. Each is
// harmless if it does.
type rawCall struct {
	name  string
	call  uintptr
	args  [6]uintptr
	errno unix.Errno // 0: it kills the process
}

var rootPath = [2]byte{'/'}

func rawCalls() []rawCall {
	type args = [6]uintptr
	const (
		anonymous = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
		noFile    = ^uintptr(0)
	)
	root, parent := uintptr(unsafe.Pointer(&rootPath)), uintptr(host.parent)
	calls := []rawCall{
		{"openat", unix.SYS_OPENAT, args{0, root}, unix.ENOENT},
		{"ioctl", unix.SYS_IOCTL, args{2, unix.TIOCINQ}, unix.ENOTTY},
		{"become dumpable", unix.SYS_PRCTL, args{unix.PR_SET_DUMPABLE, 1}, unix.EINVAL},
		{"disarm the death signal", unix.SYS_PRCTL, args{unix.PR_SET_PDEATHSIG}, unix.EINVAL},
		{"page out", unix.SYS_MADVISE, args{0, 0, unix.MADV_PAGEOUT}, unix.EINVAL},
		{"openat2", unix.SYS_OPENAT2, args{0, root}, 0},
		{"unlinkat", unix.SYS_UNLINKAT, args{}, 0},
		{"socket", unix.SYS_SOCKET, args{unix.AF_INET, unix.SOCK_STREAM}, 0},
		{"execve", unix.SYS_EXECVE, args{root}, 0},
		{"execveat", unix.SYS_EXECVEAT, args{0, root}, 0},
		{"clone a process", unix.SYS_CLONE, args{uintptr(unix.SIGCHLD)}, 0},
		{"clone as vfork", unix.SYS_CLONE, args{unix.CLONE_VFORK | uintptr(unix.SIGCHLD)}, 0},
		{"clone into a namespace", unix.SYS_CLONE, args{threadFlags | unix.CLONE_NEWUSER}, 0},
		{"unshare", unix.SYS_UNSHARE, args{}, 0},
		{"ptrace", unix.SYS_PTRACE, args{unix.PTRACE_PEEKDATA, parent}, 0},
		{"process_vm_readv", unix.SYS_PROCESS_VM_READV, args{parent}, 0},
		{"kill the parent", unix.SYS_KILL, args{parent, 0}, 0},
		{"tgkill the parent", unix.SYS_TGKILL, args{parent, parent, 0}, 0},
		{"tkill the parent", unix.SYS_TKILL, args{parent, 0}, 0},
		{"the parent's CPU clock", unix.SYS_CLOCK_GETTIME, args{^parent<<3 | 2}, 0},
		{"the parent's limits", unix.SYS_PRLIMIT64, args{parent, unix.RLIMIT_AS}, 0},
		{"another limit", unix.SYS_PRLIMIT64, args{0, unix.RLIMIT_FSIZE}, 0},
		{"executable mmap", unix.SYS_MMAP, args{0, 4096, unix.PROT_READ | unix.PROT_EXEC, anonymous, noFile}, 0},
		{"shared mmap", unix.SYS_MMAP, args{0, 4096, unix.PROT_READ, unix.MAP_SHARED | unix.MAP_ANONYMOUS, noFile}, 0},
		{"file mmap", unix.SYS_MMAP, args{0, 4096, unix.PROT_READ, unix.MAP_PRIVATE, 0}, 0},
		{"executable mprotect", unix.SYS_MPROTECT, args{0, 0, unix.PROT_EXEC}, 0},
		{"priority futex", unix.SYS_FUTEX, args{0, 6}, 0},
		{"memfd_create", unix.SYS_MEMFD_CREATE, args{root}, 0},
		{"dup", unix.SYS_DUP, args{2}, 0},
		{"io_uring_setup", unix.SYS_IO_URING_SETUP, args{}, 0},
		{"bpf", unix.SYS_BPF, args{}, 0},
		{"setuid", unix.SYS_SETUID, args{}, 0},
	}
	if runtime.GOARCH == "amd64" {
		calls = append(calls,
			rawCall{"open", 2, args{root}, 0},
			rawCall{"fork", 57, args{}, 0},
			rawCall{"vfork", 58, args{}, 0},
			rawCall{"x32 getpid", x32Bit | unix.SYS_GETPID, args{}, 0},
		)
	}
	return calls
}

// attempt makes the named call on a thread made before or after Apply.
func attempt(args []string) {
	_, run := onOwnThread()
	old, err := os.ReadDir("/proc/self/task")
	must(err)
	confineThen(func() {
		for isOld := args[1] == "after"; isOld; {
			var tid int
			tid, run = onOwnThread()
			isOld = slices.ContainsFunc(old, func(e os.DirEntry) bool { return e.Name() == strconv.Itoa(tid) })
		}
		calls := rawCalls()
		c := calls[slices.IndexFunc(calls, func(c rawCall) bool { return c.name == args[0] })]
		run(func() {
			say("calling")
			_, _, errno := unix.RawSyscall6(c.call, c.args[0], c.args[1], c.args[2], c.args[3], c.args[4], c.args[5])
			say(int(errno))
			syscall.Exit(0)
		})
	})
}

func TestRawCallsFail(t *testing.T) {
	for _, c := range rawCalls() {
		for _, thread := range []string{"before", "after"} {
			t.Run(c.name+"/"+thread, func(t *testing.T) {
				w := start(t, workerCommand("attempt", c.name, thread))
				w.expectConfined()
				w.expect("calling")
				if c.errno != 0 {
					w.expect(fmt.Sprint(int(c.errno)))
					return
				}
				rest, _ := io.ReadAll(w.out)
				if err := w.cmd.Wait(); err == nil || err.Error() != "signal: bad system call" || len(rest) > 0 {
					t.Errorf("the call gave %q, and the worker ended with %v", rest, err)
				}
			})
		}
	}
}

// work does all that a real worker does, once for each byte of input.
func work([]string) {
	confineThen(func() {
		must(LimitMemory(64 << 20))
		debug.SetMemoryLimit(48 << 20)
		for {
			if _, err := fromTest.Read(make([]byte, 1)); err != nil {
				return
			}
			zone, err := time.LoadLocation("Asia/Tokyo")
			must(err)
			_ = time.Now().Local().String()
			code := api.Transform("let n: number = 1", api.TransformOptions{Loader: api.LoaderTS}).Code
			var garbage [8][]byte
			for i := range 64 {
				garbage[i%len(garbage)] = make([]byte, 1<<20)
			}
			debug.FreeOSMemory()
			onOwnThread()
			// On one processor, this timer fires only if a signal preempts the loop.
			var fired atomic.Bool
			time.AfterFunc(time.Millisecond, func() { fired.Store(true) })
			for !fired.Load() {
				continue
			}
			say(zone, len(rand.Text()), strings.TrimSpace(string(code)))
		}
	})
}

func TestOrdinaryWorkSurvives(t *testing.T) {
	w := start(t, workerCommand("work"))
	w.expectConfined()
	for range 3 {
		if _, err := w.in.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		stop(t, w.cmd.Process.Pid)
		if err := w.cmd.Process.Signal(unix.SIGCONT); err != nil {
			t.Fatal(err)
		}
		w.expect("Asia/Tokyo 26 let n = 1;")
	}
	w.expectCleanExit()
}

// allocate touches none of the memory that it asks for, so that it is harmless
// if the limits fail.
func allocate([]string) {
	confineThen(func() {
		const budget = 32 << 20
		must(LimitMemory(budget))
		must(LimitMemory(100 * budget)) // keeps the lower limit
		refused := func(size, protection int) bool {
			_, err := unix.Mmap(-1, 0, size, protection, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
			return errors.Is(err, unix.ENOMEM)
		}
		unlimited := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
		say("data", refused(int(4*budget+laterThreads*(8<<20)), unix.PROT_WRITE), "addresses", refused(1<<30, unix.PROT_NONE),
			"budget", refused(budget, unix.PROT_WRITE), unix.Prlimit(0, unix.RLIMIT_AS, &unlimited, nil))
		runtime.KeepAlive(make([]byte, 1<<30))
		say("allocated")
	})
}

func TestLimitMemory(t *testing.T) {
	if LimitMemory(0) == nil {
		t.Error("a budget of 0 was accepted")
	}
	if raceEnabled {
		t.Skip("there are no limits under the race detector")
	}
	w := start(t, workerCommand("memory"))
	w.expectConfined()
	w.expect("data true addresses true budget false operation not permitted")
	_ = w.in.Close()
	if err := w.cmd.Wait(); err == nil || !strings.Contains(w.stderr.String(), "out of memory") {
		t.Errorf("%v\n%s", err, &w.stderr)
	}
}
