//go:build amd64 || arm64

package confine

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	_ "os/user" // links the C library whenever cgo is enabled
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// Confinement cannot be undone, so each test starts this executable again with
// workerName as argv[0] and the name of a scenario as argv[1].
const (
	workerName = "confine-test-worker"
	nobody     = 65534
)

// A scenario runs on the main thread, in the worker.
type scenario func(args []string)

func init() {
	if os.Args[0] != workerName {
		return
	}
	map[string]scenario{
		"idle": idle, "attempt": attempt, "work": work, "memory": allocate,
		"decoys": decoys, "landlock": landlockAlone, "parent": parent,
		"empty-root": emptyRoot, "without": without, "rival-filter": rivalFilter,
		"stay-root": stayRoot, "orphan": orphan,
	}[os.Args[1]](os.Args[2:])
	select {}
}

var (
	fromTest io.Reader
	toTest   io.Writer
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func openStreams() {
	var err error
	fromTest, toTest, err = Streams()
	must(err)
}

func say(values ...any) { fmt.Fprintln(toTest, values...) }

func applyAndGreet(uid int) {
	layers, problems, _ := Apply(uid, nobody)
	say(int(layers), strings.Join(problems, "; "))
}

// confineThen confines the worker as a real one does, runs do on another
// goroutine, and exits at the end of the input.
func confineThen(do func()) {
	openStreams()
	applyAndGreet(nobody)
	go func() {
		do()
		_, _ = io.Copy(io.Discard, fromTest)
		syscall.Exit(0)
	}()
}

func idle([]string) { confineThen(func() {}) }

// onOwnThread parks a new goroutine on a thread, and returns that thread's id
// and a way to run a function there.
func onOwnThread() (tid int, run func(func())) {
	tids, jobs, done := make(chan int), make(chan func()), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		tids <- unix.Gettid()
		for job := range jobs {
			job()
			done <- struct{}{}
		}
	}()
	return <-tids, func(job func()) { jobs <- job; <-done }
}

// A worker is the test's view of a scenario.
type worker struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func workerCommand(args ...string) *exec.Cmd {
	return &exec.Cmd{
		Path: "/proc/self/exe",
		Args: append([]string{workerName}, args...),
		Env:  []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1", "GORACE=atexit_sleep_ms=0"},
	}
}

func start(t *testing.T, cmd *exec.Cmd) *worker {
	t.Helper()
	w := &worker{t: t, cmd: cmd}
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	w.in, w.out, cmd.Stderr, cmd.WaitDelay = in, bufio.NewReader(out), &w.stderr, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return w
}

func (w *worker) line() string {
	w.t.Helper()
	line, err := w.out.ReadString('\n')
	if err != nil {
		w.t.Fatalf("the worker ended early: %v\n%s", w.cmd.Wait(), &w.stderr)
	}
	return strings.TrimSpace(line)
}

func (w *worker) expect(want string) {
	w.t.Helper()
	if got := w.line(); got != want {
		w.t.Fatalf("the worker said %q, want %q", got, want)
	}
}

func (w *worker) greeting() (layers wire.Layers, problems string) {
	w.t.Helper()
	number, problems, _ := strings.Cut(w.line(), " ")
	if _, err := fmt.Sscan(number, &layers); err != nil {
		w.t.Fatalf("greeting %q: %v", number, err)
	}
	return layers, problems
}

// expectConfined requires every layer that this kernel can give.
func (w *worker) expectConfined() {
	w.t.Helper()
	want := wire.DiesWithHost<<1 - 1
	if abi := landlockABI(); abi == 0 || abi < landlockAllThreadsABI && cgoEnabled {
		want &^= wire.Landlock
	}
	if layers, problems := w.greeting(); layers != want || problems != "" {
		w.t.Fatalf("layers %011b, want %011b; problems: %s", layers, want, problems)
	}
}

func (w *worker) expectCleanExit() {
	w.t.Helper()
	_ = w.in.Close()
	if err := w.cmd.Wait(); err != nil {
		w.t.Fatalf("%v\n%s", err, &w.stderr)
	}
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
}

// statusField returns one field of a process's or thread's status, or "".
func statusField(dir, key string) string {
	text, _ := os.ReadFile(dir + "/status")
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Join(strings.Fields(value), " ")
}

func procDir(pid int) string { return fmt.Sprint("/proc/", pid) }

// await polls for a state of another process that raises no event.
func await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !reached(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func stop(t *testing.T, pid int) {
	t.Helper()
	if err := unix.Kill(pid, unix.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	await(t, "the worker to stop", func() bool { return strings.HasPrefix(statusField(procDir(pid), "State"), "T") })
}
