//go:build amd64 || arm64

package api

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox"
)

const cgroupMemory = 256 << 20

// inCgroup makes attr start a process in a new cgroup, which it returns. If group is 1, the kernel kills
// all of its processes together, as the kubelet asks it to.
func inCgroup(t *testing.T, attr *syscall.SysProcAttr, group string) string {
	parent := os.Getenv("SANDBOX_TEST_CGROUP")
	if parent == "" {
		t.Skip("needs a cgroup v2 of its own, which go run ./test/platforms arm64 provides")
	}
	dir, err := os.MkdirTemp(parent, "test")
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"memory.max": "256M", "memory.oom.group": group} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(value), 0); err != nil {
			t.Fatal(err)
		}
	}
	if attr.CgroupFD, err = unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		t.Fatal(err)
	}
	attr.UseCgroupFD = true
	t.Cleanup(func() { _ = unix.Close(attr.CgroupFD); _ = os.Remove(dir) })
	return dir
}

// grow would fill the cgroup long before it reached its own limit.
const grow = `for (const kept = [];;) { kept.push(new Uint8Array(1 << 20).fill(1)); await new Promise(r => setTimeout(r, 20)) }`

func underPressure(t *testing.T, percent int) *sandbox.Sandbox {
	cfg := roomy()
	cfg.Admission = sandbox.Admission{MemoryPressure: percent, MaxMemory: 4 << 30, MaxWait: time.Second}
	return open(t, cfg)
}

// wantRecovery allows for one refusal, since the last reading of the pressure stands for a while.
func wantRecovery(t *testing.T, sb *sandbox.Sandbox) {
	t.Helper()
	_, err := sb.Run(t.Context(), `1`)
	if e, ok := errors.AsType[*sandbox.Error](err); ok && e.Kind == sandbox.ErrBusy {
		time.Sleep(e.RetryAfter)
	}
	wantValue(t, sb, `1`, `1`)
}

func TestInACgroup(t *testing.T) {
	for _, c := range []struct {
		name, group string
		event       string // a line of memory.events afterwards
		hostDies    bool
		host        func(*testing.T)
	}{
		{"the largest run is ended first", "1", "oom_kill 0", false, func(t *testing.T) {
			waiting, ended, small := make(chan struct{}), make(chan struct{}), make(chan struct{})
			cfg := roomy()
			cfg.Tools = []sandbox.Tool{sandbox.NewTool("wait", "", func(context.Context, struct{}) (int, error) { close(waiting); <-ended; return 7, nil })}
			cfg.Admission.MaxMemory = 4 << 30
			sb := open(t, cfg)
			go func() { defer close(small); wantValue(t, sb, `await tools.wait()`, `7`) }()
			<-waiting
			if _, err := sb.Run(t.Context(), grow); !errors.Is(err, sandbox.ErrMemory) || !strings.Contains(err.Error(), "short of memory") {
				t.Errorf("got %v", err)
			}
			close(ended)
			<-small
			wantRecovery(t, sb)
		}},
		{"nothing is admitted until memory is free", "1", "oom_kill 0", false, func(t *testing.T) {
			held, err := unix.Mmap(-1, 0, cgroupMemory*8/10, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
			if err != nil {
				t.Fatal(err)
			}
			sb := underPressure(t, 80)
			wantError(t, sb, `1`, sandbox.ErrBusy)
			if err := unix.Munmap(held); err != nil {
				t.Fatal(err)
			}
			wantRecovery(t, sb)
		}},
		{"unwatched the kernel picks the worker", "0", "oom_kill 1", false, func(t *testing.T) {
			sb := underPressure(t, 100)
			wantError(t, sb, grow, sandbox.ErrInternal)
			wantValue(t, sb, `1`, `1`)
		}},
		{"unwatched a group kill takes the host", "1", "oom_group_kill 1", true, func(t *testing.T) {
			_, _ = underPressure(t, 100).Run(t.Context(), grow)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			host := ownHost(t)
			if host == nil {
				c.host(t)
				return
			}
			host.SysProcAttr = new(syscall.SysProcAttr)
			dir := inCgroup(t, host.SysProcAttr, c.group)
			if !c.hostDies {
				wantPass(t, host)
			} else if err := host.Run(); err == nil || err.Error() != "signal: killed" {
				t.Errorf("the host ended with %v", err)
			}
			if events := readFile(t, dir+"/memory.events"); !strings.Contains(events, "\n"+c.event+"\n") {
				t.Errorf("want %s in\n%s", c.event, events)
			}
		})
	}
}
