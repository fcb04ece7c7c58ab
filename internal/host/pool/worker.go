// Package pool starts workers, keeps some ready, and ends them.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/files"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// startTimeout allows for slow init functions in the host's other packages.
	startTimeout = 20 * time.Second
	// maxPreamble bounds what those functions may print to standard output.
	maxPreamble = 4 << 20
	maxHello    = 64 << 10
	// drainTime is how long the stream stays open after a kill, so that what the
	// script had printed can still be read.
	drainTime = 100 * time.Millisecond
)

var errSilent = errors.New("the worker did not answer within 20s")

var release = sync.OnceValue(wire.Release)

// Settings are the parts of a Worker that only the built-in backends set.
type Settings struct {
	Ready       func() error                  // called after the greeting
	LimitMemory func(int64) error             // called before the first job
	Unread      func() bool                   // whether the worker has left some of its input unread
	CPU         func() (time.Duration, error) // see watch.Config
	// Learn reports whether a start that ended in exit is worth trying again.
	Learn      func(ctx context.Context, exit error) bool
	Self       bool // the worker is the host's executable
	UID, GID   int
	Runs       int // how many jobs a worker may take
	Spares     int
	BestEffort bool
	Require    wire.Layers
	InProcess  bool
}

// A Backend starts a worker whose diagnostics go to stderr. It returns a new Worker
// with the fields down to Settings filled in.
type Backend func(ctx context.Context, stderr io.Writer) (*Worker, error)

// A Worker that a Pool hands out has confined itself and waits for a job.
type Worker struct {
	Conn  io.ReadWriteCloser
	Kill  func()
	Wait  func() error
	Meter func() (watch.Sample, error) // nil if the worker cannot be metered
	Pause func(bool) error             // nil if it cannot be paused
	Settings

	In    *wire.Reader
	Out   *wire.Writer
	Hello wire.Hello
	Born  watch.Sample // taken at its greeting
	Idle  watch.Sample // taken before the first job
	Last  watch.Sample // taken at the end of the previous job
	Jobs  int          // how many it has been given
	Clock watch.Clock
	// Sources and Vault belong to the realm of a Session or a plugin's instance.
	Sources *files.Sources
	Vault   *redact.Vault

	charging sync.Mutex
	modules  map[string]*heldModule // given to it while it was a spare
	groups   int                    // of them
	paid     int64                  // the memory of those that jobs have used

	guard    *guard // nil for a built-in backend
	tenant   *Tenant
	prepared bool
	stderr   *diagnostics
	killOnce sync.Once
	closer   *time.Timer
	endOnce  sync.Once
	exit     error
}

func start(ctx context.Context, backend Backend) (*Worker, error) {
	w, err := startOnce(ctx, backend)
	if failed, ok := errors.AsType[*StartError](err); ok && failed.learned {
		return startOnce(ctx, backend)
	}
	return w, err
}

func startOnce(ctx context.Context, backend Backend) (*Worker, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	stderr := new(diagnostics)
	w, err := backend(ctx, stderr)
	if err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	w.In, w.Out, w.stderr = wire.NewReader(w.Conn), wire.NewWriter(w.Conn), stderr
	stop := context.AfterFunc(ctx, w.Stop)
	err = w.greet()
	if !stop() {
		err = errSilent
	}
	if err != nil {
		text, exit := w.End()
		return nil, &StartError{Err: err, Exit: exit, Stderr: text, Self: w.Self, learned: w.Learn != nil && w.Learn(ctx, exit)}
	}
	if err := w.accept(); err != nil {
		_, _ = w.End()
		return nil, err
	}
	return w, nil
}

// A StartError is a worker that ended, or fell silent, before its greeting.
type StartError struct {
	Err    error
	Exit   error
	Stderr string
	Self   bool // it was the host's executable

	learned bool // the next one may fare better
}

func (e *StartError) Error() string {
	text := "the worker exited before it was ready"
	if e.Exit != nil {
		text += " (" + e.Exit.Error() + ")"
	}
	if errors.Is(e.Err, wire.ErrProtocol) || errors.Is(e.Err, errSilent) {
		text = e.Err.Error()
	}
	if stderr := strings.TrimSpace(e.Stderr); stderr != "" {
		text += fmt.Sprintf("; it printed %.500q", stderr)
	}
	return text
}

func (e *StartError) Unwrap() error { return e.Err }

func (w *Worker) greet() error {
	if err := w.Out.Write(&wire.Setup{Version: wire.Version, UID: w.UID, GID: w.GID}); err != nil {
		return err
	}
	if err := w.In.SkipToMagic(maxPreamble); err != nil {
		return err
	}
	m, err := w.In.Read(maxHello)
	if err != nil {
		return err
	}
	hello, ok := m.(*wire.Hello)
	if !ok {
		return fmt.Errorf("%w: the worker's first message is not a greeting", wire.ErrProtocol)
	}
	w.Hello = *hello
	return nil
}

// A ConfinementError lists the protections that a worker could not set up.
type ConfinementError struct{ Problems []string }

func (e *ConfinementError) Error() string {
	return "the worker could not be confined: " + strings.Join(e.Problems, "; ")
}

// accept decides whether a worker that has greeted may be given a job.
func (w *Worker) accept() error {
	if err := w.Hello.CheckRelease(release()); err != nil {
		return err
	}
	switch {
	case w.Hello.Unsupported != "":
		return fmt.Errorf("the worker cannot run scripts: %.2000s", strings.ToValidUTF8(w.Hello.Unsupported, "?"))
	case w.Hello.Layers&w.Require != w.Require:
		return errors.New(strings.Join(append([]string{"the worker has no system call filter, and Process.RequireSyscallFilter is set"}, w.Hello.Problems...), "; "))
	case len(w.Hello.Problems) > 0 && !w.BestEffort:
		return &ConfinementError{w.Hello.Problems}
	}
	if w.Ready != nil {
		if err := w.Ready(); err != nil {
			return fmt.Errorf("the host cannot control the worker: %w", err)
		}
	}
	if w.Meter == nil {
		return nil
	}
	var err error
	if w.Born, err = w.Meter(); err != nil {
		if fault := w.Fault(); fault != nil {
			return fault
		}
		problem := "metering: " + err.Error()
		if !w.BestEffort {
			return &ConfinementError{[]string{problem}}
		}
		w.Meter, w.Hello.Problems = nil, append(w.Hello.Problems, problem)
	}
	return nil
}

// Begin counts a job with the given memory budget. It may fail if a spare has died.
func (w *Worker) Begin(memory int64) (err error) {
	if w.Jobs++; w.Jobs > 1 {
		return nil
	}
	if w.LimitMemory != nil {
		err = w.LimitMemory(memory)
	}
	// A prepared spare has been measured, and Unread will tell if it had died.
	if w.Meter != nil && err == nil && (!w.prepared || w.Unread == nil) {
		w.Idle, err = w.Meter()
	}
	w.Last = w.Idle
	return err
}

// Holds returns the memory that the worker's jobs have left, or limit if it has no Meter.
func (w *Worker) Holds(limit int64) int64 {
	if w.Meter == nil {
		return limit
	}
	return max(0, w.Last.Memory-w.Baseline().Memory)
}

// Stop kills the worker. Reads and writes on its stream fail soon afterwards,
// whatever the backend does. It may be called at any time, from any goroutine.
func (w *Worker) Stop() {
	w.killOnce.Do(func() {
		w.closer = time.AfterFunc(drainTime, func() { _ = w.Conn.Close() })
		w.Kill()
	})
}

// End kills the worker and waits for it. It returns the start of what the worker
// wrote to standard error, and how it exited.
func (w *Worker) End() (stderr string, exit error) {
	w.endOnce.Do(func() {
		w.Stop()
		if w.closer.Stop() {
			_ = w.Conn.Close()
		}
		w.exit = w.Wait()
	})
	return w.stderr.String(), cmp.Or(w.Fault(), w.exit)
}

// diagnostics keeps the start of a worker's standard error, where Go says why a
// process crashed.
type diagnostics struct {
	mu   sync.Mutex
	text []byte
}

func (d *diagnostics) Write(p []byte) (int, error) {
	const limit = 32 << 10
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text = append(d.text, p[:min(len(p), limit-len(d.text))]...)
	return len(p), nil
}

func (d *diagnostics) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return string(d.text)
}
