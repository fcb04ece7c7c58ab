package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/sandbox/sandbox/internal/wire"
)

// fatalCalls has the value of wire.AvoidVariable for each command whose workers an outer
// system call filter has killed. Such a filter is never lifted.
var fatalCalls sync.Map

func commandKey(command []string) string { return strings.Join(command, "\x00") }

// avoidance returns the environment that tells a worker of its fatal calls, if it has any.
func avoidance(command []string) []string {
	if calls, ok := fatalCalls.Load(commandKey(command)); ok {
		return []string{wire.AvoidVariable + "=" + calls.(string)}
	}
	return nil
}

// KilledByFilter reports whether exit, from Wait, is death by a forbidden system call.
func KilledByFilter(exit error) bool {
	e, ok := errors.AsType[*exec.ExitError](exit)
	if !ok {
		return false
	}
	const signalled = 128 // a wrapper's way to pass a signal on
	status := e.Sys().(syscall.WaitStatus)
	return status.Signal() == syscall.SIGSYS || status.ExitStatus() == signalled+int(syscall.SIGSYS)
}

// Learn is for a worker that exited before its greeting, and so before it saw a script.
// If a system call killed it, Learn finds out which, so that later workers report the
// layer as missing instead. It reports whether another start is worth trying.
func (p *Process) Learn(ctx context.Context, exit error) bool {
	if p.avoids || !KilledByFilter(exit) {
		return false
	}
	var fatal []string
	for _, calls := range []string{wire.CloseRangeCalls, wire.LandlockCalls, wire.SeccompCalls} {
		trial, err := startWith(Spec{Command: p.command}, []string{wire.TryVariable + "=" + calls})
		if err != nil {
			return false
		}
		stop := context.AfterFunc(ctx, func() { _ = trial.Close() })
		_, _ = io.Copy(io.Discard, trial) // until it exits
		stop()
		if KilledByFilter(trial.Wait()) {
			fatal = append(fatal, calls)
		}
	}
	if len(fatal) == 0 || ctx.Err() != nil {
		return false
	}
	fatalCalls.Store(commandKey(p.command), strings.Join(fatal, ","))
	return true
}
