//go:build unix

package sandboxmcp

import (
	"os/exec"
	"syscall"
)

var inheritedVariables = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}

// A processGroup is a server and its descendants.
type processGroup struct{ id int }

// startGroup gives cmd a session of its own, which also keeps it from our terminal.
func startGroup(cmd *exec.Cmd) (processGroup, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return processGroup{}, err
	}
	return processGroup{cmd.Process.Pid}, nil
}

// A signal fails only if nothing is left to receive it.
func (g processGroup) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
func (g processGroup) kill()      { _ = syscall.Kill(-g.id, syscall.SIGKILL) }

// release kills what the server left behind.
func (g processGroup) release() { g.kill() }
