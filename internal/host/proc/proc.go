// Package proc starts, meters, pauses and kills worker processes. It knows
// nothing of what they say, and the worker confines itself.
package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// stderrGrace bounds the wait for the end of standard error, which a process
// that left the worker's tree could hold open for ever.
const stderrGrace = 250 * time.Millisecond

// errExited is the error for a process that is no longer running.
var errExited = errors.New("the worker process has exited")

// Spec says what to start.
type Spec struct {
	// Command is a worker executable, or a wrapper that keeps the worker among
	// its descendants. Nil means this executable.
	Command []string
	// Stderr receives the process's standard error, and must not block. Nil
	// discards it.
	Stderr io.Writer
}

// A Process is a running worker and the stream to it. Its methods are safe for
// concurrent use. Its owner must call Kill and then Wait.
type Process struct {
	command       []string // of its Spec
	avoids        bool     // it was told of calls that would kill it
	cmd           *exec.Cmd
	stdin, stdout *os.File
	io.Reader     // the worker's standard output
	io.Writer     // its standard input

	mu     sync.Mutex
	tree   *tree // nil once Wait has begun: after that the ids may be recycled
	killed bool
}

// Start starts a worker with an all but empty environment. On Linux and Windows
// the system kills it if this process dies.
func Start(spec Spec) (*Process, error) { return startWith(spec, avoidance(spec.Command)) }

// startWith adds env to the worker's environment.
func startWith(spec Spec, env []string) (*Process, error) {
	cmd, err := command(spec.Command)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, env...)
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		_ = stdin.Close()
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	defer childOut.Close()

	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, io.Discard
	if spec.Stderr != nil {
		// Given an *os.File, exec would hand the worker the file itself.
		cmd.Stderr = struct{ io.Writer }{spec.Stderr}
	}
	cmd.WaitDelay = stderrGrace

	p := &Process{command: spec.Command, avoids: len(env) > 0, cmd: cmd, stdin: stdin, stdout: stdout, Reader: direct(stdout), Writer: direct(stdin)}
	if p.tree, err = startTree(cmd, len(spec.Command) > 0); err != nil {
		_ = p.Close()
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	return p, nil
}

// Close closes the stream, which unblocks Read and Write. It may be called more
// than once, and does not kill the process.
func (p *Process) Close() error {
	var errs []error
	for _, end := range []*os.File{p.stdin, p.stdout} {
		if err := end.Close(); !errors.Is(err, os.ErrClosed) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Ready is called once, after the worker's greeting. It finds the descendants
// of a Command, so that the other methods cover them, and checks that the host
// can signal them all.
func (p *Process) Ready() error {
	return p.whileAlive((*tree).ready)
}

// LimitMemory has Windows refuse memory well beyond budget bytes on top of
// present use, to back up the meter. It does nothing on other systems.
func (p *Process) LimitMemory(budget int64) error {
	return p.whileAlive(func(t *tree) error { return t.limitMemory(budget) })
}

// Meter measures the process and its descendants. It fails if the process has
// exited, and wherever CanMeter is false.
func (p *Process) Meter() (sample watch.Sample, err error) {
	err = p.whileAlive(func(t *tree) (err error) {
		sample, err = t.meter()
		return err
	})
	return sample, err
}

// Pause stops the process and its descendants, or lets them continue. It fails
// wherever CanPause is false.
func (p *Process) Pause(stop bool) error {
	return p.whileAlive(func(t *tree) error { return t.pause(stop) })
}

func (p *Process) whileAlive(do func(*tree) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tree == nil {
		return errExited
	}
	return do(p.tree)
}

// Kill kills the process and its descendants, stopped or not. It does not wait
// for them, and may be called at any time and more than once.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.killed {
		p.killed = true
		p.tree.kill()
	}
}

// Wait is called once, after Kill. It closes the stream, reaps the process,
// finishes copying standard error and releases everything. The error describes
// the exit, and is nil for status 0. A process that died before Kill keeps its
// own status.
func (p *Process) Wait() error {
	p.Kill()
	p.mu.Lock()
	t := p.tree
	p.tree = nil
	p.mu.Unlock()
	if t == nil {
		return errors.New("the worker process has already been waited for")
	}
	defer t.release()

	// This also ends a worker that the host turned out unable to signal.
	_ = p.Close()
	if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}
