// Isolation is a backend of its own, written against exported names only. It
// starts each worker with os/exec; a real one might start a microVM.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"

	"github.com/sandbox/sandbox"
)

// command runs a program whose main calls sandbox.ServeWorker.
type command []string

func (c command) StartWorker(_ context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Env, cmd.Stderr = []string{"GOMAXPROCS=1"}, spec.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// With no Meter, the host enforces neither memory nor CPU time.
	return &sandbox.Worker{Conn: pipes{stdout, stdin}, Kill: func() { _ = cmd.Process.Kill() }, Wait: cmd.Wait}, nil
}

type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return errors.Join(p.ReadCloser.Close(), p.WriteCloser.Close()) }

func main() {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		sandbox.ServeWorker()
	}
	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	sb := sandbox.New(sandbox.Config{Isolation: command{self, "worker"}})
	defer sb.Close()

	res, err := sb.Run(ctx, `6 * 7`)
	if err != nil {
		log.Fatal(err)
	}
	p, err := sb.Protections(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("value: %s, deadline: %t, memory limit: %t\n", res.Value, p.Deadline, p.MemoryLimit)
}
