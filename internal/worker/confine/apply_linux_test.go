//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

func TestEveryThreadIsConfined(t *testing.T) {
	const user = 12345
	ordinary := &syscall.Credential{Uid: user, Gid: user}
	for _, tt := range []struct {
		name string
		attr *syscall.SysProcAttr
		id   int
	}{
		{"the test's user", nil, os.Getuid()},
		{"root with groups", &syscall.SysProcAttr{Credential: &syscall.Credential{Groups: []uint32{0, 4}}}, nobody},
		{"ordinary user", &syscall.SysProcAttr{Credential: ordinary}, user},
		{"ambient capability", &syscall.SysProcAttr{Credential: ordinary, AmbientCaps: []uintptr{unix.CAP_NET_BIND_SERVICE}}, user},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if tt.attr != nil {
				needRoot(t)
			}
			cmd := workerCommand("idle")
			cmd.SysProcAttr = tt.attr
			w := start(t, cmd)
			w.expectConfined()

			const none = "0000000000000000"
			id := tt.id
			if id == 0 {
				id = nobody
			}
			ids := fmt.Sprint(id, id, id, id)
			want := map[string]string{"Seccomp": "2", "NoNewPrivs": "1", "CapPrm": none, "CapEff": none, "CapAmb": none, "Uid": ids}
			if os.Geteuid() == 0 {
				want["Gid"], want["Groups"] = ids, ""
			}
			dir := procDir(cmd.Process.Pid)
			threads, _ := filepath.Glob(dir + "/task/*")
			if len(threads) < 2 {
				t.Fatalf("threads: %v", threads)
			}
			for _, thread := range threads {
				for key, value := range want {
					if got := statusField(thread, key); got != value {
						t.Errorf("%s: %s is %q, want %q", thread, key, got, value)
					}
				}
			}
			for file, pattern := range map[string]string{"limits": `(?s)Max file size +0 +0 .*Max core file size +0 +0 `, "oom_score_adj": `^1000\n`} {
				if text, _ := os.ReadFile(dir + "/" + file); !regexp.MustCompile(pattern).Match(text) {
					t.Errorf("%s:\n%s", file, text)
				}
			}
			// The files of a process that is not dumpable belong to root.
			var info unix.Stat_t
			if err := unix.Stat(dir+"/status", &info); err != nil || int(info.Uid) == id {
				t.Errorf("still dumpable: owner %d, %v", info.Uid, err)
			}
			if cwd, err := os.Readlink(dir + "/cwd"); err == nil && cwd != "/" {
				t.Errorf("working directory %s", cwd)
			}
			w.expectCleanExit()
		})
	}
}

// pretendMissing makes system calls fail as on a kernel that lacks them.
func pretendMissing(calls []string) {
	var rules []rule
	for _, call := range calls {
		number, err := strconv.Atoi(call)
		must(err)
		rules = append(rules, refuse(uint32(number), unix.ENOSYS))
	}
	must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	must(load(allowingTheRest(rules)))
}

func allowingTheRest(rules []rule) []unix.SockFilter {
	program := assemble(nativeArch(), rules)
	program[len(program)-1].K = unix.SECCOMP_RET_ALLOW
	return program
}

// decoys holds a file as an inherited descriptor, as one that an init function
// opened and as a high one, and tries them all once it is confined.
func decoys(args []string) {
	opened, err := os.OpenFile(args[0], os.O_RDWR, 0)
	must(err)
	must(unix.Dup2(int(opened.Fd()), 900))
	foreignPoller, err := unix.EpollCreate1(0)
	must(err)
	pretendMissing(args[1:])
	confineThen(func() {
		fmt.Println("a stray print")
		read := 0
		for _, fd := range []int{0, 3, int(opened.Fd()), 900} {
			n, _ := unix.Read(fd, make([]byte, 8))
			read += max(n, 0)
		}
		err := unix.EpollCtl(foreignPoller, unix.EPOLL_CTL_ADD, host.inFD, &unix.EpollEvent{})
		_ = opened.Close()
		time.Sleep(time.Millisecond) // needs Go's own poller
		say("read", read, "poller", err == nil, "environment", len(os.Environ()))
	})
}

func decoyFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "decoy")
	if err := os.WriteFile(path, []byte(strings.Repeat("decoy", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNothingIsInherited(t *testing.T) {
	for name, missing := range map[string][]string{"closed": nil, "overwritten": {fmt.Sprint(unix.SYS_CLOSE_RANGE)}} {
		t.Run(name, func(t *testing.T) {
			path := decoyFile(t)
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			cmd := workerCommand(append([]string{"decoys", path}, missing...)...)
			cmd.ExtraFiles = []*os.File{file}
			w := start(t, cmd)
			w.expectConfined()
			w.expect("read 0 poller false environment 0")
			w.expectCleanExit()
		})
	}
}

func emptyRoot(args []string) {
	must(unix.Chroot(args[0]))
	confineThen(func() {
		fmt.Println("a stray print")
		n, err := os.Stdin.Read(make([]byte, 1))
		say(n, err, LimitMemory(16<<20), len(make([]byte, 16<<20+n)))
	})
}

func TestEmptyRoot(t *testing.T) {
	needRoot(t)
	root := t.TempDir()
	if err := os.Chmod(root, 0o555); err != nil {
		t.Fatal(err)
	}
	w := start(t, workerCommand("empty-root", root))
	w.expectConfined()
	w.expect("0 EOF <nil> 16777216")
	w.expectCleanExit()
}

func without(calls []string) {
	pretendMissing(calls)
	idle(nil)
}

// rivalFilter gives one thread a filter of its own, which defeats TSYNC.
func rivalFilter([]string) {
	_, run := onOwnThread()
	run(func() {
		program := allowingTheRest(nil)
		must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
		if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&header))); errno != 0 {
			panic(errno)
		}
	})
	idle(nil)
}

func stayRoot([]string) {
	openStreams()
	applyAndGreet(0)
}

func orphan([]string) {
	openStreams()
	host.parent++
	applyAndGreet(nobody)
}

func TestFailuresAreReported(t *testing.T) {
	const filterLayers = wire.Seccomp | wire.NoChildProcesses | wire.NoFileWrites
	for _, tt := range []struct {
		name    string
		args    []string
		root    bool
		absent  wire.Layers
		problem string
	}{
		{"no seccomp", []string{"without", fmt.Sprint(unix.SYS_SECCOMP)}, false, filterLayers, "seccomp: "},
		{"a thread is left out", []string{"rival-filter"}, false, filterLayers, "has a filter of its own"},
		{"no Landlock", []string{"without", fmt.Sprint(unix.SYS_LANDLOCK_CREATE_RULESET)}, false, wire.Landlock, ""},
		{"the parent has gone", []string{"orphan"}, false, wire.DiesWithHost, "already gone"},
		{"asked to stay root", []string{"stay-root"}, true, wire.Unprivileged, "not an unprivileged identity"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if tt.root {
				needRoot(t)
			}
			layers, problems := start(t, workerCommand(tt.args...)).greeting()
			if layers&tt.absent != 0 || !strings.Contains(problems, tt.problem) || (problems == "") != (tt.problem == "") {
				t.Errorf("layers %011b, problems %q; want none of %011b, and %q", layers, problems, tt.absent, tt.problem)
			}
		})
	}
}

func landlockAlone(args []string) {
	abi, err := strconv.Atoi(args[1])
	must(err)
	openStreams()
	_, onOldThread := onOwnThread()
	_, err = os.ReadFile(args[0])
	must(err)
	must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	say(restrictWithLandlock(abi))
	onOldThread(func() {
		_, err := os.ReadFile(args[0])
		say(errors.Is(err, unix.EACCES), errors.Is(os.Remove(args[0]), unix.EACCES))
	})
	_, _ = io.Copy(io.Discard, fromTest)
}

func TestLandlockAlone(t *testing.T) {
	if landlockABI() == 0 {
		t.Skip("the kernel has no Landlock")
	}
	for abi := 1; abi <= landlockABI(); abi++ {
		t.Run(fmt.Sprint("ABI ", abi), func(t *testing.T) {
			w := start(t, workerCommand("landlock", decoyFile(t), fmt.Sprint(abi)))
			if abi < landlockAllThreadsABI && cgoEnabled {
				if got := w.line(); !strings.HasPrefix(got, errNoLandlock.Error()) || !strings.Contains(got, "CGO_ENABLED=0") {
					t.Errorf("got %q", got)
				}
				return
			}
			w.expect("<nil>")
			w.expect("true true")
		})
	}
}

// parent starts a worker on its own stream, with no parent-death signal, and
// passes on its id.
func parent([]string) {
	cmd := workerCommand("idle")
	input, keepOpen, err := os.Pipe()
	must(err)
	defer keepOpen.Close()
	cmd.Stdin = input
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	_, err = out.Read(make([]byte, 1))
	must(err)
	fmt.Println(cmd.Process.Pid)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// The worker is stopped, so that only the kernel can end it.
func TestDiesWithParent(t *testing.T) {
	w := start(t, workerCommand("parent"))
	pid, err := strconv.Atoi(w.line())
	if err != nil {
		t.Fatal(err)
	}
	child, _ := os.FindProcess(pid)
	t.Cleanup(func() { _ = child.Kill() })
	stop(t, pid)
	if err := w.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	await(t, "the worker to die", func() bool {
		state := statusField(procDir(pid), "State")
		return state == "" || state[0] == 'Z'
	})
}

// With this securebit, root's capabilities outlast the change of user.
func TestKeptCapabilitiesAreDroppedOrReported(t *testing.T) {
	const noSetuidFixup = 1 << 2
	needRoot(t)
	runtime.LockOSThread() // the bit belongs to this thread, and its children
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0); err != nil {
		t.Skip(err)
	}
	defer func() { _ = unix.Prctl(unix.PR_SET_SECUREBITS, 0, 0, 0, 0) }()
	cmd := workerCommand("idle")
	layers, problems := start(t, cmd).greeting()
	none := statusField(procDir(cmd.Process.Pid), "CapPrm") == "0000000000000000"
	if claimed := layers&wire.NoCapabilities != 0; claimed != none || !none && !strings.Contains(problems, "capabilities") {
		t.Errorf("it has none: %t; it claims so: %t; problems: %q", none, claimed, problems)
	}
}
