package sandboxmcp

import (
	"errors"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

var inheritedVariables = []string{
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT", "PROCESSOR_ARCHITECTURE",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// A processGroup is a server and its descendants, as a job object.
type processGroup struct {
	leader *os.Process
	job    windows.Handle
}

func startGroup(cmd *exec.Cmd) (processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, err
	}
	if err := cmd.Start(); err != nil {
		return processGroup{}, errors.Join(err, windows.CloseHandle(job))
	}
	var assigned error
	err = cmd.Process.WithHandle(func(handle uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	if err = errors.Join(err, assigned); err != nil {
		return processGroup{}, errors.Join(err, cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(job))
	}
	return processGroup{cmd.Process, job}, nil
}

// Windows has no polite signal. Ending the leader leads to release.
func (g processGroup) terminate() { g.kill() }
func (g processGroup) kill()      { _ = g.leader.Kill() }

// release kills what the server left behind.
func (g processGroup) release() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = windows.CloseHandle(g.job)
}
