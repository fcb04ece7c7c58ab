//go:build unix

package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// CanPause reports whether [Process.Pause] works on this system.
const CanPause = true

// maxDescendants bounds the processes that a wrapper may put around a worker.
const maxDescendants = 256

// A tree is a child process, which leads a session of its own, and the
// descendants that it had when the worker greeted.
type tree struct {
	root        *member
	descendants []*member // parents before their children
	unexplored  bool      // the root may have descendants that are not listed
}

// A member is one process of a tree.
type member struct {
	process *os.Process // holds a pidfd where there are any
	gauge   gauge
	last    watch.Sample
}

func startTree(cmd *exec.Cmd, custom bool) (*tree, error) {
	// In the host's session, Ctrl-C at its terminal would reach the workers.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := launch(cmd); err != nil {
		return nil, err
	}
	// Opened now, because a /proc mounted with hidepid hides a confined worker.
	root := &member{process: cmd.Process, gauge: openGauge(cmd.Process.Pid)}
	return &tree{root: root, unexplored: custom}, nil
}

func (t *tree) ready() error {
	if err := t.explore(); err != nil {
		return fmt.Errorf("finding the worker command's descendants: %w", err)
	}
	if err := t.signal(0); err != nil {
		return fmt.Errorf("the host cannot signal its worker: %w", err)
	}
	if _, err := t.meter(); errors.Is(err, errExited) {
		return err
	}
	return nil
}

// explore lists the descendants. Once is enough: a confined worker cannot add
// to them.
func (t *tree) explore() error {
	if !t.unexplored {
		return nil
	}
	t.unexplored = false
	if err := t.root.process.Signal(syscall.Signal(0)); errors.Is(err, os.ErrProcessDone) {
		return errExited
	}
	for queue := []int{t.root.process.Pid}; len(queue) > 0; queue = queue[1:] {
		pids, err := children(queue[0])
		if err != nil {
			return err
		}
		for _, pid := range pids {
			if len(t.descendants) == maxDescendants {
				return fmt.Errorf("there are more than %d", maxDescendants)
			}
			process, err := os.FindProcess(pid)
			if err != nil {
				return err
			}
			m := &member{process: process, gauge: openGauge(pid)}
			// Only now is the id pinned to one process; it may be a new one.
			if parent, err := m.gauge.parent(); err != nil || parent != queue[0] {
				m.release()
				if err != nil && !errors.Is(err, errExited) {
					return err
				}
				continue
			}
			t.descendants = append(t.descendants, m)
			queue = append(queue, pid)
		}
	}
	return nil
}

// signal sends sig to every member. Descendants that have gone are no error.
func (t *tree) signal(sig syscall.Signal) error {
	err := t.root.process.Signal(sig)
	if errors.Is(err, os.ErrProcessDone) {
		err = errExited
	}
	for _, m := range t.descendants {
		// Another process reaps these. With no pidfd, only the gauge can tell
		// that the id has not passed to a stranger.
		if m.gauge.reaped() {
			continue
		}
		if e := m.process.Signal(sig); e != nil && !errors.Is(e, os.ErrProcessDone) {
			err = errors.Join(err, e)
		}
	}
	return err
}

func (t *tree) pause(stop bool) error {
	if stop {
		return t.signal(syscall.SIGSTOP)
	}
	return t.signal(syscall.SIGCONT)
}

func (t *tree) meter() (watch.Sample, error) {
	total, err := t.root.gauge.read()
	if err != nil {
		return watch.Sample{}, err
	}
	for _, m := range t.descendants {
		switch sample, err := m.gauge.read(); {
		case err == nil:
			m.last = sample
		case errors.Is(err, errExited) && m.gauge.ended():
			m.last.Memory = 0 // its CPU time stays spent
		default:
			return watch.Sample{}, err
		}
		total.CPU += m.last.CPU
		total.Memory += m.last.Memory
		total.PeakMemory += m.last.PeakMemory
	}
	return total, nil
}

func (t *tree) limitMemory(int64) error { return nil }

func (t *tree) kill() {
	_ = t.explore() // for a wrapper that never got as far as a greeting
	// The root's id names its process group for as long as it is not reaped.
	// Wait has not done that, but a host that reaps all children may have.
	if err := t.root.process.Signal(syscall.Signal(0)); !errors.Is(err, os.ErrProcessDone) {
		_ = syscall.Kill(-t.root.process.Pid, syscall.SIGKILL)
	}
	_ = t.signal(syscall.SIGKILL)
}

// release follows the reaping of the root.
func (t *tree) release() {
	for _, m := range t.descendants {
		// A host that is process 1 or a subreaper inherits the orphans. For
		// any other, this fails at once.
		if !m.gauge.reaped() && m.process.Signal(syscall.SIGKILL) == nil {
			_, _ = m.process.Wait()
		}
		m.release()
	}
	t.root.gauge.close()
	landed()
}

func (m *member) release() {
	m.gauge.close()
	_ = m.process.Release()
}
