//go:build linux

package main

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/sandbox/sandbox"
)

// marker starts each run's token, which ends with a semicolon and is in its script.
const marker = "soak-run-"

// A tracker is an Isolation that starts ordinary workers and can kill them behind
// the Sandbox's back. It uses only Worker.Kill, so it can reach no other process.
type tracker struct {
	process sandbox.Process

	mu                    sync.Mutex
	live                  map[*tracked]struct{}
	started, sparesKilled int
}

// A tracked is a worker's stream, which notes the run that is written to it.
type tracked struct {
	io.ReadWriteCloser
	kill func()

	mu    sync.Mutex
	ready bool   // it has been metered, which is the last step of its start
	token string // of its latest run
	dead  bool   // killSpare has killed it
}

func newTracker(reuse int) *tracker {
	return &tracker{process: sandbox.Process{Reuse: reuse}, live: map[*tracked]struct{}{}}
}

func (t *tracker) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := t.process.StartWorker(ctx, spec)
	if err != nil {
		return nil, err
	}
	conn, meter, wait := &tracked{ReadWriteCloser: w.Conn, kill: w.Kill}, w.Meter, w.Wait
	w.Conn = conn
	w.Meter = func() (sandbox.WorkerUsage, error) {
		conn.mu.Lock()
		defer conn.mu.Unlock()
		conn.ready = true
		return meter()
	}
	w.Wait = func() error {
		t.mu.Lock()
		delete(t.live, conn)
		t.mu.Unlock()
		return wait()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.live[conn] = struct{}{}
	t.started++
	return w, nil
}

func (c *tracked) Write(frame []byte) (int, error) {
	if _, rest, ok := bytes.Cut(frame, []byte("// "+marker)); ok {
		number, _, _ := bytes.Cut(rest, []byte(";"))
		c.mu.Lock()
		c.token = marker + string(number) + ";"
		c.mu.Unlock()
	}
	return c.ReadWriteCloser.Write(frame)
}

// kill kills the worker that has the run with this token.
func (t *tracker) kill(token string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.live {
		c.mu.Lock()
		if c.token == token {
			c.kill()
		}
		c.mu.Unlock()
	}
}

// killSpare kills one worker that is ready and has had no run, if there is one.
func (t *tracker) killSpare() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.live {
		if c.killIfSpare() {
			t.sparesKilled++
			return
		}
	}
}

// killIfSpare holds back any job until the worker is gone. One that died with a
// job in hand would be a killed run, which may fail, and not a dead spare.
func (c *tracked) killIfSpare() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ready || c.token != "" || c.dead {
		return false
	}
	c.dead = true
	c.kill()
	// The pipe fills, and the write then blocks until the worker's end has closed.
	for filler := make([]byte, 64*kib); ; {
		if _, err := c.ReadWriteCloser.Write(filler); err != nil {
			return true
		}
	}
}

func (t *tracker) counts() (started, sparesKilled int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.started, t.sparesKilled
}
