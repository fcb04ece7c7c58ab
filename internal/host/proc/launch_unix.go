//go:build unix && !linux

package proc

import "os/exec"

// With no parent-death signal to look after, any thread may start a worker.

func launch(cmd *exec.Cmd) error { return cmd.Start() }

func landed() {}
