package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"
)

// Tests run in a child process, with InProcess isolation, so that thousands share one
// start. A child that hangs or crashes costs the test that it was running, and is replaced.

const (
	childVariable = "SANDBOX_CONFORMANCE_CHILD"
	childMemory   = 1 << 30
)

// A job is one test in one mode. The reply is why it failed, or "".
type job struct {
	Root, Mode   string
	Test         *test
	Strict, Eval bool
}

func serveIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	debug.SetMaxStack(256 << 20)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(childMemory / 2)
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for range time.Tick(50 * time.Millisecond) {
			if metrics.Read(heap); heap[0].Value.Uint64() > childMemory {
				fmt.Fprintln(os.Stderr, "out of memory")
				os.Exit(1)
			}
		}
	}()
	in, out, e := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout), newExecutor()
	for {
		var j job
		if in.Decode(&j) != nil || out.Encode(e.run(j)) != nil {
			os.Exit(0)
		}
	}
}

// A child starts its process when it is first needed.
type child struct {
	timeout time.Duration
	cmd     *exec.Cmd
	in      io.Writer
	out     *json.Decoder
	stderr  strings.Builder
}

func (c *child) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	c.stderr.Reset()
	// With one processor, the two sides of a run hand over without waking a thread.
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"=1", "GOMAXPROCS=1", "TZ=UTC"), &c.stderr
	if c.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd, c.out = cmd, json.NewDecoder(out)
	return nil
}

func (c *child) stop() {
	if c.cmd != nil {
		_ = c.cmd.Process.Kill() // it may be dead already
		_ = c.cmd.Wait()
		c.cmd = nil
	}
}

func (c *child) run(j job) (failure string) {
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return "no process: " + err.Error()
		}
	}
	process := c.cmd.Process
	timer := time.AfterFunc(c.timeout, func() { _ = process.Kill() })
	err := json.NewEncoder(c.in).Encode(j)
	if err == nil {
		err = c.out.Decode(&failure)
	}
	switch {
	case !timer.Stop():
		c.stop()
		return "timeout"
	case err != nil:
		c.stop()
		line, _, _ := strings.Cut(c.stderr.String(), "\n")
		return "crash: " + line
	}
	return failure
}
