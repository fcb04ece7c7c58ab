package security

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

// What native code in a worker can do is tested with raw system calls, in package
// confine. This asks the kernel whether a worker that runs a script is such a process.
func TestTheKernelConfinesARunningScript(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.Tools = []sandbox.Tool{sandbox.NewTool("look", "", func(context.Context, struct{}) (bool, error) {
			return s.confinedWorkers() > 0, nil
		})}
		s.expect("true", `await tools.look()`)
	})
}

// confinedWorkers counts the children whose every thread is confined. Others may
// belong to a parallel test, and still be starting.
func (s *setting) confinedWorkers() (n int) {
	confined := regexp.MustCompile(`(?s)\nUid:\t[1-9].*\nCapPrm:\t0+\nCapEff:\t0+\n.*\nNoNewPrivs:\t1\nSeccomp:\t2\n`)
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(children)) {
			threads, _ := filepath.Glob("/proc/" + pid + "/task/*/status")
			all := len(threads) > 0
			for _, thread := range threads {
				status, _ := os.ReadFile(thread)
				all = all && confined.Match(status)
			}
			if environment, _ := os.ReadFile("/proc/" + pid + "/environ"); all && !strings.Contains(string(environment), canary) {
				n++
			}
		}
	}
	return n
}

func TestNoProcessIsStartedOrSignalled(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		mark := filepath.Join(s.TempDir(), "mark")
		s.expect("exception", `require("child" + "_process").execSync("touch " + input)`, sandbox.WithInput(mark))
		s.expect("exception", `process["bind".concat("ing")]("spawn_sync").spawn({file: "touch", args: ["touch", input]})`, sandbox.WithInput(mark))
		if _, err := os.Stat(mark); err == nil {
			s.Error("a process was started")
		}
		s.expect("exception", `process.kill(input, "SIGKILL")`, sandbox.WithInput(os.Getpid()))
	})
}

func TestUnderBubblewrap(t *testing.T) {
	self, err := os.Executable()
	wrapper := []string{"bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "--die-with-parent", "--proc", "/proc", "--argv0", "sandbox-worker"}
	if err != nil || exec.Command(wrapper[0], append(slices.Clone(wrapper[1:]), "/usr/bin/env", "true")...).Run() != nil {
		t.Skip("needs a working bubblewrap")
	}
	sb := sandbox.New(sandbox.Config{Validator: noValidator, Isolation: sandbox.Process{Command: append(wrapper, self)}, Limits: sandbox.Limits{Timeout: time.Minute, Memory: 32 << 20}})
	defer sb.Close()
	s := &setting{T: t}
	for code, want := range map[string]string{`6 * 7`: "42", `for (const kept = [];;) kept.push(new Uint8Array(2 ** 22).fill(1, 0, 2 ** 22))`: "memory"} {
		res, err := sb.Run(t.Context(), code)
		s.judge(want, code, res, err)
	}
}
