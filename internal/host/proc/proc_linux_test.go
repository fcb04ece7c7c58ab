package proc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(wire.WorkerVariable) != "":
		serve()
	case os.Args[0] == "proc-test-host":
		host()
	default:
		goleak.VerifyTestMain(m)
	}
}

// serve is a worker that greets with its id and answers each command in a line.
func serve() {
	fmt.Println(os.Getpid())
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		switch in.Text() {
		case "describe":
			session, _ := unix.Getsid(0)
			env := slices.DeleteFunc(os.Environ(), func(v string) bool { return raceEnabled && strings.HasPrefix(v, "GORACE=") })
			fmt.Println(os.Args, env, session == os.Getpid())
		case "use":
			memory, _ := unix.Mmap(-1, 0, 32<<20, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
			for i := 0; i < len(memory); i += 4096 {
				memory[i] = 1
			}
			for used := (unix.Timespec{}); used.Nano() < int64(50*time.Millisecond); {
				_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used)
			}
			fmt.Println("used")
			in.Scan()
			fmt.Println(unix.Munmap(memory))
		case "hang":
			fmt.Println("hanging")
			time.Sleep(time.Minute)
		case "fail":
			fmt.Fprint(os.Stderr, "last words")
			os.Exit(3)
		}
	}
}

// host starts a worker that ignores its input, and passes on its id.
func host() {
	p, err := Start(Spec{})
	if err != nil {
		panic(err)
	}
	fmt.Fprintln(p, "hang")
	_, _ = io.Copy(os.Stdout, p)
}

type worker struct {
	*Process
	t   *testing.T
	out *bufio.Reader
	pid int // of the process that greeted
}

func start(t *testing.T, spec Spec) *worker {
	t.Helper()
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	w := &worker{Process: p, t: t, out: bufio.NewReader(p)}
	if _, err := fmt.Fscanln(w.out, &w.pid); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *worker) ask(command string) string {
	w.t.Helper()
	fmt.Fprintln(w, command)
	line, err := w.out.ReadString('\n')
	check(w.t, err)
	return strings.TrimSpace(line)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitState polls until the process is in one of the states; X is "gone".
func awaitState(t *testing.T, pid int, states string) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
		state := "X"
		if text, err := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat")); err == nil {
			state = string(text[bytes.LastIndexByte(text, ')')+2])
		}
		if strings.Contains(states, state) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("process %d is in state %s, want one of %s", pid, state, states)
		}
	}
}

// shell runs a script in which $0 is this executable.
func shell(t *testing.T, script string) []string {
	self, err := os.Executable()
	check(t, err)
	return []string{"/bin/sh", "-c", script, self}
}

func TestWorkerStartsBare(t *testing.T) {
	t.Setenv("DECOY", "secret")
	defer func(paths []string) { libraryPaths = paths }(libraryPaths)
	libraryPaths = nil // whatever this machine has
	const want = "[sandbox-worker] [SANDBOX_WORKER=1 GOMAXPROCS=1 MALLOC_ARENA_MAX=1] true"
	if got := start(t, Spec{}).ask("describe"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStderrFileIsNotHandedOver(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/log")
	check(t, err)
	defer file.Close()
	w := start(t, Spec{Stderr: file})
	if target, err := os.Readlink(fmt.Sprint("/proc/", w.pid, "/fd/2")); !strings.HasPrefix(target, "pipe:") {
		t.Errorf("standard error is %s, %v", target, err)
	}
}

func TestMeterPauseAndKillCoverTheTree(t *testing.T) {
	for name, command := range map[string][]string{
		"direct":      nil,
		"wrapped":     shell(t, `sh -c '"$0"; true' "$0"; true`),
		"own session": shell(t, `setsid "$0"; true`),
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("setsid"); err != nil && name == "own session" {
				t.Skip(err)
			}
			w := start(t, Spec{Command: command})
			check(t, w.Ready())
			check(t, w.LimitMemory(1<<20))
			meter := func() watch.Sample {
				sample, err := w.Meter()
				check(t, err)
				return sample
			}
			idle := meter()
			w.ask("use")
			busy := meter()
			w.ask("free")
			freed := meter()
			const most = 28 << 20
			if busy.CPU < 40*time.Millisecond || busy.Memory-idle.Memory < most ||
				busy.Memory-freed.Memory < most || freed.PeakMemory-freed.Memory < most {
				t.Errorf("idle %+v, busy %+v, freed %+v", idle, busy, freed)
			}

			check(t, w.Pause(true))
			awaitState(t, w.pid, "T")
			check(t, w.Pause(false))
			w.ask("hang")
			check(t, w.Pause(true))
			awaitState(t, w.pid, "T")
			w.Kill()
			awaitState(t, w.pid, "ZX")
			if err := w.Wait(); err == nil || err.Error() != "signal: killed" {
				t.Errorf("Wait: %v", err)
			}
		})
	}
}

func TestKillBeforeReadyCoversTheTree(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	w := start(t, Spec{Command: shell(t, `setsid "$0"; true`)})
	w.ask("hang")
	w.Kill()
	awaitState(t, w.pid, "ZX")
}

func TestHostReapsTheOrphansThatItInherits(t *testing.T) {
	check(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	defer func() { check(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)) }()
	w := start(t, Spec{Command: shell(t, `sh -c '"$0"; true' "$0"; true`)})
	check(t, w.Ready())
	_ = w.Wait()
	if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
		t.Errorf("a child is left: %v", err)
	}
}

func TestScanFindsChildren(t *testing.T) {
	w := start(t, Spec{})
	if pids, err := scanForChildren(os.Getpid()); err != nil || !slices.Equal(pids, []int{w.pid}) {
		t.Errorf("got %v, %v; want %d", pids, err, w.pid)
	}
}

func TestExitedProcessKeepsItsStatus(t *testing.T) {
	var stderr bytes.Buffer
	w := start(t, Spec{Stderr: &stderr})
	fmt.Fprintln(w, "fail")
	awaitState(t, w.pid, "Z")
	if _, err := w.Meter(); !errors.Is(err, errExited) {
		t.Errorf("Meter of a zombie: %v", err)
	}
	if w.Ready() == nil {
		t.Error("a zombie is ready")
	}
	w.Kill()
	if err := w.Wait(); err == nil || err.Error() != "exit status 3" || stderr.String() != "last words" {
		t.Errorf("Wait: %v, with %q", err, &stderr)
	}
	w.Kill()
	if _, err := w.Meter(); err == nil || w.Pause(true) == nil {
		t.Error("a reaped process can be metered or paused")
	}
}

func TestWaitOutlastsNoStranger(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	// The subshell exits, which leaves the worker outside the tree.
	w := start(t, Spec{Command: shell(t, `exec 3<&0; (setsid "$0" <&3 &); exec sleep 60`)})
	stranger, _ := os.FindProcess(w.pid)
	defer func() { _ = stranger.Kill(); _ = stranger.Release() }()
	w.ask("hang")
	w.Kill()
	if err := w.Wait(); err == nil {
		t.Error("Wait gave no status")
	}
}

func TestCloseUnblocksTheStream(t *testing.T) {
	w := start(t, Spec{})
	w.ask("hang")
	errs := make(chan error)
	go func() { _, err := w.Read(make([]byte, 1)); errs <- err }()
	go func() { _, err := w.Write(make([]byte, 4<<20)); errs <- err }()
	for queued := 0; queued == 0; runtime.Gosched() {
		raw, err := w.stdin.SyscallConn()
		check(t, err)
		check(t, raw.Control(func(fd uintptr) { queued, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) }))
	}
	check(t, w.Close())
	check(t, w.Close())
	for range 2 {
		if err := <-errs; !errors.Is(err, os.ErrClosed) {
			t.Error(err)
		}
	}
}

func TestWorkerDiesWithHost(t *testing.T) {
	for _, stopped := range []bool{false, true} {
		t.Run(fmt.Sprint("stopped=", stopped), func(t *testing.T) {
			cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{"proc-test-host"}}
			out, err := cmd.StdoutPipe()
			check(t, err)
			check(t, cmd.Start())
			defer func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }()
			var pid int
			_, err = fmt.Fscanf(out, "%d\nhanging\n", &pid)
			check(t, err)
			process, _ := os.FindProcess(pid)
			defer func() { _ = process.Kill(); _ = process.Release() }()
			if stopped {
				check(t, process.Signal(syscall.SIGSTOP))
				awaitState(t, pid, "T")
			}
			check(t, cmd.Process.Kill())
			awaitState(t, pid, "ZX")
		})
	}
}

func TestWorkerOutlivesTheCallingThread(t *testing.T) {
	var p *Process
	var err error
	tids := make(chan int)
	var startAndEndThread func()
	startAndEndThread = func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // Go never ends the main thread
			defer runtime.UnlockOSThread()
			done := make(chan struct{})
			go func() { defer close(done); startAndEndThread() }()
			<-done
			return
		}
		p, err = Start(Spec{})
		tids <- unix.Gettid()
	}
	go startAndEndThread()
	awaitState(t, <-tids, "X")
	check(t, err)
	defer func() { _ = p.Wait() }()
	w := &worker{Process: p, t: t, out: bufio.NewReader(p)}
	w.ask("")
	w.ask("describe")
}

func TestNothingIsLeftBehind(t *testing.T) {
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		check(t, err)
		return len(entries)
	}
	_ = start(t, Spec{}).Wait() // the runtime opens its poller
	before := descriptors()
	var group sync.WaitGroup
	for _, command := range [][]string{nil, nil, nil, shell(t, `"$0"; true`), {"/no/such/program"}} {
		group.Go(func() {
			for range 5 {
				p, err := Start(Spec{Command: command})
				if err != nil {
					if len(command) != 1 || !strings.Contains(err.Error(), command[0]) {
						t.Error(err)
					}
					continue
				}
				_, _ = p.Read(make([]byte, 1))
				group.Go(func() { _ = p.Ready(); _, _ = p.Meter(); _ = p.Pause(true); p.Kill() })
				p.Kill()
				_ = p.Wait()
			}
		})
	}
	group.Wait()
	if after := descriptors(); after != before {
		t.Errorf("%d descriptors, from %d", after, before)
	}
	if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
		t.Errorf("a child is left: %v", err)
	}
	goleak.VerifyNone(t)
}

func TestStatusMemory(t *testing.T) {
	for text, want := range map[string]watch.Sample{
		"Name:\tVmRSS: 9\nVmSize:\t 99 kB\nVmHWM:\t 50 kB\nVmRSS:\t 30 kB\nRssFile:\t 10 kB\nVmSwap:\t 5 kB\n": {Memory: 25 << 10, PeakMemory: 40 << 10},
		"Name:\tno parts\nVmSize:\t99 kB\nVmRSS:\t30 kB\n":                                                     {Memory: 30 << 10, PeakMemory: 30 << 10},
		"Name:\tthreads\nVmSize:\t99 kB\nVmRSS:\t8 kB\nThreads:\t34\n":                                         {Memory: 2<<20 + 8<<10, PeakMemory: 2<<20 + 8<<10},
		"Name:\tall swapped\nVmSize:\t99 kB\nVmRSS:\t0 kB\nVmSwap:\t7 kB\n":                                    {Memory: 7 << 10, PeakMemory: 7 << 10},
	} {
		if got, err := status(text).memory(); got != want || err != nil {
			t.Errorf("%q: %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func FuzzStatus(f *testing.F) {
	f.Add("Name:\tx\nVmSize:\t99 kB\nVmHWM:\t50 kB\nVmRSS:\t30 kB\n", uint32(7))
	f.Add("\nVmRSS:", uint32(0))
	f.Fuzz(func(t *testing.T, text string, n uint32) {
		_, _ = status(text).memory()
		if got := status(fmt.Sprintf("\nKey:\t %d kB%s", n, text)).number("\nKey:"); got != int64(n) {
			t.Errorf("got %d, want %d", got, n)
		}
	})
}

func BenchmarkMeter(b *testing.B) {
	p, err := Start(Spec{})
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = p.Wait() }()
	for b.Loop() {
		if _, err := p.Meter(); err != nil {
			b.Fatal(err)
		}
	}
}
