//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "host" {
		if err := host(os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

func TestNoWorkerOutlivesAKilledHost(t *testing.T) {
	for _, state := range []string{"busy", "throttled", "spare", "session"} {
		t.Run(state, func(t *testing.T) {
			host := startHost(t, state)
			workers, err := children(host.Pid)
			if err != nil || len(workers) != 1 {
				t.Fatalf("the host's children are %v, %v; want one", workers, err)
			}
			for pid := range workers {
				pidfd, err := unix.PidfdOpen(pid, 0)
				if err != nil {
					t.Fatal(err)
				}
				defer unix.Close(pidfd)
				if exits(t, pidfd, 0) {
					t.Fatal("the worker ended before its host")
				}
				if err := host.Kill(); err != nil {
					t.Fatal(err)
				}
				if !exits(t, pidfd, 30*time.Second) {
					t.Error("the worker outlived its host")
					_ = unix.PidfdSendSignal(pidfd, unix.SIGKILL, nil, 0)
				}
			}
		})
	}
}

// startHost returns a process that has one worker, in the given state.
func startHost(t *testing.T, state string) *os.Process {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, "host", state)
	cmd.Stderr = os.Stderr
	_, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the host said %q, %v", line, err)
	}
	return cmd.Process
}

func exits(t *testing.T, pidfd int, within time.Duration) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, int(within.Milliseconds()))
		if err == nil {
			return n > 0
		}
		if !errors.Is(err, unix.EINTR) {
			t.Fatal(err)
		}
	}
}

// host brings one worker into a state, says so, and lives until its input ends.
func host(state string) error {
	ctx, started := context.Background(), make(chan struct{})
	cfg := sandbox.Config{
		Limits:    sandbox.Limits{Timeout: time.Hour, CPUPercent: 100},
		Isolation: sandbox.Process{Spares: sandbox.None},
		Validator: sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil }),
		Admission: sandbox.Admission{MemoryPressure: 100},
		Tools: []sandbox.Tool{sandbox.NewTool("started", "", func(context.Context, string) (bool, error) {
			close(started)
			return true, nil
		})},
	}
	loop := func() {
		_, err := sandbox.New(cfg).Run(ctx, `await tools.started(""); for (;;) {}`)
		log.Fatalf("the loop ended: %v", err)
	}
	var err error
	switch state {
	case "busy":
		go loop()
		<-started
	case "throttled":
		cfg.Limits.CPUPercent, cfg.Isolation = 1, neverResumed{sandbox.Process{Spares: sandbox.None}}
		go loop()
		<-started
		err = awaitStop()
	case "spare":
		cfg.Isolation = sandbox.Process{Spares: 1}
		err = sandbox.New(cfg).Start(ctx)
	case "session":
		var session *sandbox.Session
		if session, err = sandbox.New(cfg).NewSession(ctx); err != nil {
			return err
		}
		if _, err = session.Run(ctx, `let kept = 1`); err == nil {
			err = awaitStop()
		}
	}
	if err != nil {
		return err
	}
	fmt.Println("ready")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// awaitStop returns when a child has stopped. Such a worker cannot notice that its
// stream has closed, so only the kernel can end it.
func awaitStop() error {
	for {
		if err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WSTOPPED|unix.WNOWAIT, nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// neverResumed leaves a worker stopped once the throttle has stopped it.
type neverResumed struct{ sandbox.Process }

func (n neverResumed) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := n.Process.StartWorker(ctx, spec)
	if err != nil {
		return nil, err
	}
	pause := w.Pause
	w.Pause = func(stop bool) error {
		if !stop {
			return nil
		}
		return pause(true)
	}
	return w, nil
}
