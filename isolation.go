package sandbox

import (
	"cmp"
	"context"
	"io"
	"net"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/proc"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker"
)

// Isolation starts workers. An implementation starts, in whatever surroundings
// it provides, a program whose main calls [ServeWorker].
type Isolation interface {
	// StartWorker may be called concurrently. The context bounds the start, and
	// not the worker's life. One that wraps [Process] should pass on both arguments.
	StartWorker(context.Context, WorkerSpec) (*Worker, error)
}

// WorkerSpec is what the host asks of a new worker.
type WorkerSpec struct {
	// Stderr takes the worker's standard error, which explains a crash.
	Stderr io.Writer
}

// A Worker is a started worker, and the means to control it. Its functions must
// be safe for concurrent use. If one of them panics or ends its goroutine, or if
// Meter, Pause, Kill or Conn.Close takes over a second, or Wait over five, the host
// gives the worker up, and a run that is still going fails.
type Worker struct {
	// Conn writes to the worker's standard input and reads its standard output.
	// Close must unblock both.
	Conn io.ReadWriteCloser
	// Kill ends the worker, even if it is paused or gone, and does not wait.
	Kill func()
	// Wait is called once, after Kill. It releases everything, and says how the
	// worker exited.
	Wait func() error
	// Meter is called every 5 ms during a run. If it is nil, Memory, CPUTime and
	// CPUPercent are not enforced, and Protections says so.
	Meter func() (WorkerUsage, error)
	// Pause stops the worker, or lets it continue. If it is nil, CPUPercent is
	// not enforced, and Protections says so.
	Pause func(stop bool) error

	settings *pool.Settings
}

// WorkerUsage is what a worker has used since it started.
type WorkerUsage struct {
	CPU time.Duration
	// Memory is what the worker holds now, in bytes. PeakMemory is the most that
	// it has held, or zero if that is unknown.
	Memory, PeakMemory int64
}

// ServeWorker is the whole main of a separate worker executable; see
// [Process.Command]. It confines the process, serves the host on standard input
// and output, and never returns.
func ServeWorker() { worker.Main() }

// Process is the default [Isolation]: a confined process for each run, started
// ahead of time.
type Process struct {
	// Command is a separate worker executable, with its arguments, or one wrapped
	// in bwrap, runsc or the like. It must be built from the host's release.
	//
	// Nil means this executable. The init functions of its other packages then
	// run in each worker, before it is confined, and what they load stays in its
	// memory. A multi-tenant service should set Command.
	Command []string
	// Reuse is how many runs a process may serve, each in a new runtime. Zero
	// means 1. A process is never reused across callers, derived sandboxes or
	// limits, nor after a failure. A script that escapes from the engine can see
	// the later runs of its process.
	Reuse int
	// Spares is how many workers are kept ready. Zero means 2, and None none.
	Spares int
	// UID and GID are whom the worker of a root host becomes. Zero means 65534.
	UID, GID int
	// BestEffort runs scripts even if a protection that this platform normally has
	// cannot be set up. Protections lists what failed.
	BestEffort bool
	// RequireSyscallFilter refuses to run without seccomp, which rules out macOS
	// and Windows.
	RequireSyscallFilter bool
}

const (
	nobody        = 65534
	defaultSpares = 2
	maxSpares     = 1024
)

// StartWorker implements [Isolation].
func (p Process) StartWorker(ctx context.Context, spec WorkerSpec) (*Worker, error) {
	child, err := proc.Start(proc.Spec{Command: p.Command, Stderr: spec.Stderr})
	if err != nil {
		return nil, err
	}
	w := &Worker{Conn: child, Kill: child.Kill, Wait: child.Wait, settings: p.settings()}
	w.settings.Ready, w.settings.LimitMemory, w.settings.CPU = child.Ready, child.LimitMemory, child.CPU
	w.settings.Learn, w.settings.Self = child.Learn, len(p.Command) == 0
	if proc.CanPause {
		w.Pause = child.Pause
	}
	if proc.CanSeeUnread {
		w.settings.Unread = child.Unread
	}
	if proc.CanMeter {
		w.Meter = func() (WorkerUsage, error) {
			sample, err := child.Meter()
			return WorkerUsage(sample), err
		}
	}
	return announce(ctx, spec, w), nil
}

func (p Process) settings() *pool.Settings {
	s := &pool.Settings{
		UID: cmp.Or(p.UID, nobody), GID: cmp.Or(p.GID, nobody), BestEffort: p.BestEffort,
		Runs: max(p.Reuse, 1), Spares: max(cmp.Or(p.Spares, defaultSpares), 0),
	}
	if p.RequireSyscallFilter {
		s.Require = wire.Seccomp
	}
	return s
}

func (p Process) check(problems *problems) {
	if p.Command != nil && (len(p.Command) == 0 || p.Command[0] == "") {
		problems.addf("Process.Command names no program")
	}
	if p.Reuse < 0 {
		problems.addf("Process.Reuse is %d; the least is 0", p.Reuse)
	}
	if p.Spares < None || p.Spares > maxSpares {
		problems.addf("Process.Spares is %d; it must be None or 0 to %d", p.Spares, maxSpares)
	}
	checkID("Process.UID", p.UID, problems)
	checkID("Process.GID", p.GID, problems)
}

// InProcess is an [Isolation] for trusted code only. The script runs in the
// host's process: nothing confines it, Memory, CPUTime and CPUPercent are not
// enforced, and one line can crash the host or keep a core busy after Run has
// returned. Dates are in the host's time zone.
type InProcess struct{}

// StartWorker implements [Isolation].
func (InProcess) StartWorker(ctx context.Context, spec WorkerSpec) (*Worker, error) {
	host, guest := net.Pipe()
	go worker.ServeInProcess(guest)
	return announce(ctx, spec, &Worker{
		Conn:     host,
		Kill:     func() { _ = host.Close() },
		Wait:     func() error { return nil },
		settings: &pool.Settings{Runs: 1, InProcess: true},
	}), nil
}

// compileIsolation checks and copies the built-in backend. Others are taken as given.
func compileIsolation(isolation Isolation, problems *problems) Isolation {
	switch p := isolation.(type) {
	case nil:
		return Process{}
	case *Process:
		if p == nil {
			return Process{}
		}
		return compileIsolation(*p, problems)
	case Process:
		p.check(problems)
		p.Command = slices.Clone(p.Command)
		return p
	}
	return isolation
}
