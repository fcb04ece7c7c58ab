//go:build amd64 || arm64

package api

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox"
)

// ownHost returns a command that runs t again in a new process, and nil in that process.
func ownHost(t *testing.T) *exec.Cmd {
	const variable = "SANDBOX_TEST_OWN_HOST"
	if os.Getenv(variable) != "" {
		return nil
	}
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), variable+"=1")
	return cmd
}

func wantPass(t *testing.T, host *exec.Cmd) {
	t.Helper()
	if out, err := host.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	}
}

// An outerRule is part of a filter that a host inherits. A zero option matches any first argument.
type outerRule struct{ call, option, action uint32 }

func killsFor(call uint32) outerRule {
	return outerRule{call: call, action: unix.SECCOMP_RET_KILL_PROCESS}
}

func refuses(call, option uint32, errno unix.Errno) outerRule {
	return outerRule{call, option, unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// underFilter runs test in a process of its own, which allows every call that no rule matches.
func underFilter(t *testing.T, name string, rules []outerRule, test func(*testing.T)) {
	const (
		load, equal, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		call, option      = 0, 16 // offsets in struct seccomp_data
	)
	t.Run(name, func(t *testing.T) {
		if host := ownHost(t); host != nil {
			wantPass(t, host)
			return
		}
		var program []unix.SockFilter
		for _, r := range rules {
			program = append(program, unix.SockFilter{Code: load, K: call}, unix.SockFilter{Code: equal, K: r.call, Jf: 3},
				unix.SockFilter{Code: load, K: option}, unix.SockFilter{Code: equal, K: r.option, Jf: uint8(min(r.option, 1))},
				unix.SockFilter{Code: give, K: r.action})
		}
		program = append(program, unix.SockFilter{Code: give, K: unix.SECCOMP_RET_ALLOW})
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			t.Fatal(err)
		}
		header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
		if thread, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&header))); thread != 0 {
			t.Fatal(thread, errno)
		}
		test(t)
	})
}

func isolatedBy(t *testing.T, p sandbox.Process) *sandbox.Sandbox {
	cfg := roomy()
	cfg.Isolation = p
	return open(t, cfg)
}

// wantProtections also expects that a script runs.
func wantProtections(t *testing.T, process sandbox.Process) sandbox.Protections {
	t.Helper()
	sb := isolatedBy(t, process)
	wantValue(t, sb, `6 * 7`, `42`)
	p, err := sb.Protections(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantRefusal(t *testing.T, process sandbox.Process, message, hint string) {
	t.Helper()
	_, e := wantError(t, isolatedBy(t, process), `1`, sandbox.ErrIsolation)
	if !strings.Contains(e.Message, message) || !strings.Contains(e.Hint, hint) || strings.Contains(e.Hint, "init") {
		t.Errorf("got %q with the hint %q; want %q and %q", e.Message, e.Hint, message, hint)
	}
}

func TestUnderAnOuterFilter(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	wrapped := []string{"/bin/sh", "-c", `"$0" serve-worker; exit`, self}

	underFilter(t, "no death signal", []outerRule{refuses(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, unix.EPERM)}, func(t *testing.T) {
		wantRefusal(t, sandbox.Process{}, "PR_SET_PDEATHSIG", "BestEffort")
		if p := wantProtections(t, sandbox.Process{BestEffort: true}); p.DiesWithHost || !p.Seccomp || len(p.Problems) != 1 {
			t.Errorf("got %+v", p)
		}
	})
	for name, call := range map[string]uint32{"probe": unix.SYS_LANDLOCK_CREATE_RULESET, "restriction": unix.SYS_LANDLOCK_RESTRICT_SELF} {
		underFilter(t, "a fatal Landlock "+name, []outerRule{killsFor(call), killsFor(unix.SYS_CLOSE_RANGE)}, func(t *testing.T) {
			for _, command := range [][]string{nil, wrapped} {
				p := wantProtections(t, sandbox.Process{Command: command})
				if p.Landlock || !p.Seccomp || !p.NoInheritedFiles || len(p.Notes) != 1 || !strings.Contains(p.Notes[0], "SystemCallFilter") {
					t.Errorf("got %+v", p)
				}
			}
		})
	}
	// In systemd 252, @system-service has none of these.
	underFilter(t, "systemd", []outerRule{killsFor(unix.SYS_LANDLOCK_CREATE_RULESET), killsFor(unix.SYS_LANDLOCK_RESTRICT_SELF), killsFor(unix.SYS_SECCOMP)}, func(t *testing.T) {
		wantRefusal(t, sandbox.Process{}, "SystemCallFilter=seccomp", "BestEffort")
		wantRefusal(t, sandbox.Process{BestEffort: true, RequireSyscallFilter: true}, "SystemCallFilter=seccomp", "")
		if p := wantProtections(t, sandbox.Process{BestEffort: true}); p.Seccomp || p.Landlock || p.NoChildProcesses || len(p.Problems) != 1 {
			t.Errorf("got %+v", p)
		}
	})
	underFilter(t, "seccomp refused", []outerRule{refuses(unix.SYS_SECCOMP, 0, unix.EPERM)}, func(t *testing.T) {
		wantRefusal(t, sandbox.Process{}, "SystemCallFilter=seccomp", "BestEffort")
	})
	underFilter(t, "an emulator", []outerRule{refuses(unix.SYS_SECCOMP, 0, unix.ENOSYS)}, func(t *testing.T) {
		wantRefusal(t, sandbox.Process{}, "--platform linux/arm64", "BestEffort")
	})
	underFilter(t, "another fatal call", []outerRule{killsFor(unix.SYS_CHDIR)}, func(t *testing.T) {
		wantRefusal(t, sandbox.Process{BestEffort: true}, "bad system call", "system call filter")
	})
}

func TestAFailedStartGetsTheHintForItsCause(t *testing.T) {
	for stderr, hint := range map[string]string{
		"w: error while loading shared libraries: libx.so: cannot open shared object file": "shared library",
		"runtime: failed to create new OS thread (have 2 already; errno=11)":               "limits on processes",
		"usage: w [flags]": "ServeWorker",
	} {
		wantRefusal(t, sandbox.Process{Command: []string{"/bin/sh", "-c", `echo "$0" >&2; exit 1`, stderr}}, stderr, hint)
	}
}

func TestStartCPUCountsWhatRanBeforeTheWorker(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// The shell spins until the kernel has counted 10 ticks of 10 ms.
	const spin = `until read -r _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ </proc/$$/stat && [ $((user + system)) -ge 10 ]; do :; done`
	slow := wantProtections(t, sandbox.Process{Command: []string{"/bin/sh", "-c", spin + `; exec "$0" serve-worker`, self}, Spares: sandbox.None})
	if plain := wantProtections(t, sandbox.Process{}); plain.StartCPU <= 0 || slow.StartCPU < 100*time.Millisecond {
		t.Errorf("got %v, and %v after 100 ms of other work", plain.StartCPU, slow.StartCPU)
	}
}
