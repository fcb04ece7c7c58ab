//go:build linux

// Package testserver starts real servers for tests, and stops them when the test ends.
package testserver

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Program returns the path of a program in the folder that SANDBOX_SERVERS names. Only if that
// is unset is the test skipped.
func Program(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("SANDBOX_SERVERS")
	if dir == "" {
		why := "set SANDBOX_SERVERS to a folder that has " + name
		fmt.Printf("skipping %s: %s\n", t.Name(), why) // Skip alone is silent without -v
		t.Skip(why)
	}
	return filepath.Join(dir, name)
}

// Start runs cmd until the test ends, and then sends it stop. The channel is closed once it
// has exited. Its output is shown if the test fails.
func Start(t *testing.T, cmd *exec.Cmd, stop syscall.Signal) <-chan struct{} {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = stop // a test that times out does not clean up
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(stop) // it may have exited
		if <-exited; t.Failed() {
			t.Logf("%s:\n%s", cmd, &output)
		}
	})
	return exited
}

// Await polls for what another process does not announce. It fails the test after two
// minutes, or once exited is closed.
func Await(t *testing.T, exited <-chan struct{}, try func() error) {
	t.Helper()
	deadline := time.After(2 * time.Minute)
	for err := try(); err != nil; err = try() {
		select {
		case <-exited:
			t.Fatalf("the server has exited: %v", err)
		case <-deadline:
			t.Fatalf("still waiting: %v", err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Postgres starts an empty PostgreSQL, and returns its URL. It listens only on a Unix socket in
// a private folder.
func Postgres(t *testing.T) string {
	t.Helper()
	initdb := Program(t, "initdb")
	dir, err := os.MkdirTemp("", "pg") // t.TempDir is too long for a socket, and closed to other users
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var user *syscall.Credential
	if os.Getuid() == 0 { // PostgreSQL refuses root
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	command := func(path string, args ...string) *exec.Cmd {
		cmd := exec.Command(path, args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	if out, err := command(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	exited := Start(t, command(Program(t, "postgres"), "-D", "data", "-k", dir, "-c", "listen_addresses=", "-c", "fsync=off"), syscall.SIGQUIT)
	address := "postgres:///postgres?user=postgres&port=5432&host=" + url.QueryEscape(dir)
	Await(t, exited, func() error { return command(Program(t, "pg_isready"), "-d", address).Run() })
	return address
}
