package api

import (
	"context"
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

// tracked is a Process that records its workers.
type tracked struct {
	sandbox.Process
	mu      sync.Mutex
	workers []*sandbox.Worker
	reaped  int
}

func (i *tracked) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := i.Process.StartWorker(ctx, spec)
	if err != nil {
		return nil, err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.workers = append(i.workers, w)
	wait := w.Wait
	w.Wait = func() error {
		err := wait()
		i.mu.Lock()
		defer i.mu.Unlock()
		i.reaped++
		return err
	}
	return w, nil
}

func (i *tracked) want(t *testing.T, started, reaped int) {
	t.Helper()
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.workers) != started || reaped >= 0 && i.reaped != reaped {
		t.Errorf("%d workers started and %d reaped; want %d and %d", len(i.workers), i.reaped, started, reaped)
	}
}

func track(t *testing.T, p sandbox.Process) (*sandbox.Sandbox, *tracked) {
	cfg, isolation := roomy(), &tracked{Process: p}
	cfg.Isolation = isolation
	return open(t, cfg), isolation
}

func TestOneShotLeavesNothing(t *testing.T) {
	sb, workers := track(t, sandbox.Process{})
	workers.want(t, 0, 0)
	wantValue(t, sb, `1`, `1`)
	workers.want(t, 1, 1)
}

func TestStartReadiesSpares(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Spares: 3})
	for range 2 {
		if err := sb.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		workers.want(t, 3, 0)
	}
	sb.Close()
	workers.want(t, 3, 3)
}

func TestADeadSpareIsReplaced(t *testing.T) {
	withDeadSpares := func() *sandbox.Sandbox {
		sb, workers := track(t, sandbox.Process{})
		if err := sb.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, w := range workers.workers {
			w.Kill()
			_, _ = w.Conn.Read(make([]byte, 1)) // returns when the process is gone
		}
		return sb
	}
	wantValue(t, withDeadSpares(), `1`, `1`)

	session, err := withDeadSpares().NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, session, `const a = 1; a`, `1`)
	wantValue(t, session, `a + 1`, `2`)
}

func TestReuse(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Reuse: 3, Spares: sandbox.None})
	for range 4 {
		wantValue(t, sb, `1`, `1`)
	}
	workers.want(t, 2, -1)
	wantValue(t, sb, `1`, `1`, sandbox.WithLimits(sandbox.Limits{Timeout: time.Minute}))
	workers.want(t, 3, -1) // not across limits
	wantError(t, sb, `throw 1`, sandbox.ErrException)
	wantValue(t, sb, `1`, `1`)
	workers.want(t, 4, -1) // nor after a failure
}

func TestCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// The shell stays as the worker's parent, so the limits must reach through it.
	sb, _ := track(t, sandbox.Process{Command: []string{"/bin/sh", "-c", `echo noise; "$0" serve-worker; exit`, self}})
	wantValue(t, sb, `1`, `1`)
	wantError(t, sb, `new Uint8Array(48 << 20).fill(1).length`, sandbox.ErrMemory, sandbox.WithLimits(sandbox.Limits{Memory: 32 << 20}))
	wantError(t, sb, `for (;;);`, sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{CPUTime: 50 * time.Millisecond}))

	sb, _ = track(t, sandbox.Process{Command: []string{"/bin/sh", "-c", "echo DATABASE_URL is not set >&2; exit 3"}})
	_, e := wantError(t, sb, `1`, sandbox.ErrIsolation)
	if !strings.Contains(e.Message, "exit status 3") || !strings.Contains(e.Message, "DATABASE_URL") || !strings.Contains(e.Hint, "Process.Command") {
		t.Errorf("got %v", e)
	}
	sb, _ = track(t, sandbox.Process{Command: []string{"no-such-worker"}})
	if err := sb.Start(t.Context()); !errors.Is(err, sandbox.ErrIsolation) {
		t.Errorf("got %v", err)
	}
}

func TestProtections(t *testing.T) {
	p, err := open(t, sandbox.Config{Isolation: sandbox.InProcess{}}).Protections(t.Context())
	if err != nil || !reflect.ValueOf(p).IsZero() {
		t.Errorf("InProcess claims %+v, %v", p, err)
	}
	if runtime.GOOS != "linux" {
		return
	}
	p, err = open(t, sandbox.Config{Isolation: sandbox.Process{RequireSyscallFilter: true}}).Protections(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for field, v := range reflect.ValueOf(p).Fields() {
		if v.Kind() == reflect.Bool && !v.Bool() && field.Name != "Landlock" {
			t.Errorf("%s does not hold", field.Name)
		}
	}
}

// blinded is a Process whose meter fails after the given number of readings.
type blinded struct {
	sandbox.Process
	readings int64
}

func (b blinded) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := b.Process.StartWorker(ctx, spec)
	if err != nil {
		return nil, err
	}
	var taken atomic.Int64
	meter := w.Meter
	w.Meter = func() (sandbox.WorkerUsage, error) {
		if taken.Add(1) > b.readings {
			return sandbox.WorkerUsage{}, errors.New("no meter")
		}
		return meter()
	}
	return w, nil
}

func TestAnUnmeteredWorkerFailsClosed(t *testing.T) {
	with := func(isolation blinded) *sandbox.Sandbox {
		cfg := roomy()
		cfg.Isolation = isolation
		return open(t, cfg)
	}
	wantError(t, with(blinded{readings: 2}), `for (;;);`, sandbox.ErrInternal)
	wantError(t, with(blinded{readings: 2}), `1`, sandbox.ErrInternal)
	if _, e := wantError(t, with(blinded{}), `1`, sandbox.ErrIsolation); !strings.Contains(e.Hint, "BestEffort") {
		t.Errorf("got %v", e)
	}
	lenient := with(blinded{Process: sandbox.Process{BestEffort: true}})
	wantValue(t, lenient, `1`, `1`)
	if p, err := lenient.Protections(t.Context()); err != nil || p.MemoryLimit || len(p.Problems) != 1 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAProcessServesOneTenant(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Reuse: 10, Spares: sandbox.None})
	for range 2 {
		wantValue(t, sb, `1`, `1`, sandbox.WithCaller("a"))
	}
	wantValue(t, sb, `1`, `1`, sandbox.WithCaller("b"))
	wantValue(t, sb.Derive(roomy()), `1`, `1`, sandbox.WithCaller("a"))
	workers.want(t, 3, -1)
}
