package api

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

// A turnstile is a tool at which runs wait until the test lets them through.
type turnstile struct {
	arrived chan string // the caller of each run that reaches it
	pass    chan struct{}
}

const atTurnstile = `await tools.wait()`

func newTurnstile(cfg *sandbox.Config) turnstile {
	s := turnstile{make(chan string, 100), make(chan struct{}, 100)}
	tool := sandbox.NewTool("wait", "", func(ctx context.Context, _ struct{}) (int, error) { return 1, s.wait(ctx) })
	tool.ReadOnly = true
	cfg.Tools, cfg.Limits.Memory = append(cfg.Tools, tool), 128<<20
	return s
}

func (s turnstile) wait(ctx context.Context) error {
	info, _ := sandbox.RunInfoFrom(ctx)
	s.arrived <- info.Caller
	select {
	case <-s.pass:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitStats returns once the gauges, which raise no event, are as wanted.
func awaitStats(sb *sandbox.Sandbox, wanted func(sandbox.Stats) bool) {
	for !wanted(sb.Stats()) {
		runtime.Gosched()
	}
}

func TestAFloodDoesNotStarveAnotherCaller(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Admission = sandbox.Admission{MaxConcurrent: 1, MaxQueue: 20}
	sb := open(t, cfg)
	var wg sync.WaitGroup
	refused := make(chan error, 30)
	for range 21 {
		wg.Go(func() {
			if _, err := sb.Run(t.Context(), atTurnstile, sandbox.WithCaller("flood")); err != nil {
				refused <- err
			}
		})
	}
	<-gate.arrived
	awaitStats(sb, func(s sandbox.Stats) bool { return s.Queued == 20 })
	if _, e := wantError(t, sb, `1`, sandbox.ErrBusy, sandbox.WithCaller("flood")); e.RetryAfter <= 0 {
		t.Errorf("%v has no time to retry", e)
	}
	wg.Go(func() { wantValue(t, sb, atTurnstile, `1`, sandbox.WithCaller("quiet")) })
	if err := <-refused; !errors.Is(err, sandbox.ErrBusy) { // the flood gives up a place
		t.Errorf("got %v", err)
	}
	gate.pass <- struct{}{}
	gate.pass <- struct{}{}
	if first, second := <-gate.arrived, <-gate.arrived; first != "quiet" && second != "quiet" {
		t.Error("the quiet caller waits behind the flood")
	}
	close(gate.pass)
	wg.Wait()
}

func TestTheQueueHonoursTheContextAndClose(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Admission.MaxMemory = 200 << 20 // room for one
	sb := open(t, cfg)
	ctx, cancel := context.WithCancel(t.Context())
	results := make(chan error)
	start := func(ctx context.Context) {
		go func() { _, err := sb.Derive(cfg).Run(ctx, atTurnstile); results <- err }()
	}
	start(t.Context())
	<-gate.arrived
	start(ctx)
	start(t.Context())
	awaitStats(sb, func(s sandbox.Stats) bool { return s.Queued == 2 })
	cancel()
	if err := <-results; !errors.Is(err, sandbox.ErrCanceled) {
		t.Errorf("got %v", err)
	}
	sb.Close()
	for range 2 {
		if err := <-results; !errors.Is(err, sandbox.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
	if s := sb.Stats(); s.Workers != 0 || s.ReservedMemory != 0 || s.Runs["closed"] != 2 || s.Runs["canceled"] != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestRate(t *testing.T) {
	cfg := roomy()
	cfg.Admission = sandbox.Admission{Rate: 0.001, Burst: 2}
	sb := open(t, cfg)
	for _, caller := range []string{"a", "a", "b"} {
		wantValue(t, sb, `1`, `1`, sandbox.WithCaller(caller))
	}
	if _, e := wantError(t, sb, `1`, sandbox.ErrBusy, sandbox.WithCaller("a")); e.RetryAfter < time.Minute {
		t.Errorf("retry after %v", e.RetryAfter)
	}
}

func TestApprovalsDoNotStarveOtherRuns(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	cfg.Tools = append(cfg.Tools, sandbox.NewTool("pay", "", func(context.Context, struct{}) (int, error) { return 2, nil }))
	cfg.Approve = func(ctx context.Context, _ sandbox.ToolCall) error { return gate.wait(ctx) }
	cfg.Admission = sandbox.Admission{MaxConcurrent: 1, MaxApprovals: 1}
	sb := open(t, cfg)
	var wg sync.WaitGroup
	wg.Go(func() { wantValue(t, sb, `await tools.pay()`, `2`) })
	<-gate.arrived
	wantValue(t, sb, `1`, `1`)
	wantError(t, sb, `await tools.pay()`, sandbox.ErrDenied)
	close(gate.pass)
	wg.Wait()

	cfg.Approve = func(context.Context, sandbox.ToolCall) error { <-t.Context().Done(); return nil }
	cfg.Admission.ApprovalWait = time.Millisecond
	wantError(t, open(t, cfg), `await tools.pay()`, sandbox.ErrDenied)
}

func TestDerive(t *testing.T) {
	parent, workers := track(t, sandbox.Process{Reuse: 10, Spares: sandbox.None})
	tenant := func(name string) *sandbox.Sandbox {
		cfg := roomy()
		cfg.Env = map[string]string{"NAME": name}
		return parent.Derive(cfg)
	}
	a, b := tenant("a"), tenant("b")
	wantValue(t, a, `process.env.NAME`, `"a"`)
	wantValue(t, a, `1`, `1`)
	wantValue(t, b, `process.env.NAME`, `"b"`)
	wantValue(t, b, `1`, `1`, sandbox.WithCaller("other"))
	workers.want(t, 3, -1) // no process crosses tenants or callers
	a.Close()
	wantError(t, a, `1`, sandbox.ErrClosed)
	wantValue(t, b, `1`, `1`)
	for _, cfg := range []sandbox.Config{
		{Isolation: sandbox.InProcess{}}, {Admission: sandbox.Admission{MaxConcurrent: 99}}, {Limits: sandbox.Limits{Memory: 4 << 30}},
	} {
		wantError(t, parent.Derive(cfg), `1`, sandbox.ErrConfig)
	}
	parent.Close()
	wantError(t, b, `1`, sandbox.ErrClosed)
}

func TestAdmissionConfig(t *testing.T) {
	for _, a := range []sandbox.Admission{{MaxConcurrent: -1}, {Rate: -1}, {Burst: 1}, {MaxQueue: -2}, {MaxSessions: -1}, {MemoryPressure: 101}, {MaxMemory: 1 << 20}} {
		if err := (sandbox.Config{Admission: a}).Validate(); !errors.Is(err, sandbox.ErrConfig) {
			t.Errorf("%+v: got %v", a, err)
		}
	}
}

func ExampleSandbox_Derive() {
	service := sandbox.New(sandbox.Config{Admission: sandbox.Admission{MaxConcurrent: 8, MaxPerCaller: 2}})
	defer service.Close()

	cfg := sandbox.Restrictive()
	cfg.Env = map[string]string{"PLAN": "free"}
	res, err := service.Derive(cfg).Run(context.Background(), `process.env.PLAN`, sandbox.WithCaller("acme"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value), service.Stats().Runs)
	// Output: "free" map[ok:1]
}
