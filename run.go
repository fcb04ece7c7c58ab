package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/output"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// interruptGrace is how long a worker has, past its deadline, to say where the
	// script was. It is served nothing meanwhile.
	interruptGrace = 40 * time.Millisecond
	// maxReusedMemory keeps a worker that has grown from idling at that size.
	maxReusedMemory = 48 * mib
	// maxDeadWorkers is how many workers may turn out to have died while idle,
	// beyond the spares, before a run gives up.
	maxDeadWorkers = 20
)

// A run takes one script from the caller to a worker, and its result back.
type run struct {
	sandbox     *Sandbox
	code        string
	compileOnly bool
	accepted    bool // the Validator has accepted the code before

	options
	id       string
	job      wire.Job
	watch    *watch.Watch
	services services
	result   Result
	output   *output.Collector
	refusal  *Error // the Validator's
}

func (r *run) do(ctx context.Context, opts []RunOption) (*Result, error) {
	r.id, r.result.Value = newRunID(), json.RawMessage("null")
	err := r.prepare(ctx, opts)
	if err == nil {
		err = r.execute(context.WithValue(ctx, runInfoKey{}, RunInfo{ID: r.id, Caller: r.caller}))
	}
	result := r.result // a copy, which does not keep the run alive
	if err != nil {
		return &result, err
	}
	return &result, nil
}

// prepare refuses what can be refused without a worker, and makes the job.
func (r *run) prepare(ctx context.Context, opts []RunOption) *Error {
	if err := r.sandbox.usable(ctx); err != nil {
		return err
	}
	policy := r.sandbox.policy
	r.policy, r.limits = policy, policy.limits
	if err := r.apply(opts); err != nil {
		return err
	}
	if int64(len(r.code)) > r.limits.CodeSize {
		return sizeError("the script", len(r.code), "CodeSize", r.limits.CodeSize)
	}
	input, err := r.encodeInput()
	r.job = wire.Job{
		Source: r.code, Input: input, Env: policy.env, Modules: policy.modules.names, Dir: policy.files.workingDir,
		Memory: r.limits.Memory, DataSize: r.limits.DataSize, OutputSize: r.limits.OutputSize, ClockStep: r.limits.ClockStep,
	}
	if rules, ok := policy.validator.(Rules); r.accepted {
		r.job.Review = wire.ReviewNever
	} else if ok && len(rules.Patterns) == 0 && !r.compileOnly {
		r.job.Review = wire.ReviewFindings
	}
	return err
}

// execute finds a worker for the job, and gives it back afterwards.
func (r *run) execute(ctx context.Context) *Error {
	workers, key := r.sandbox.workers, reuseKey{r.policy, r.caller, r.limits}
	for attempt := 0; ; attempt++ {
		w, err := workers.Take(ctx, key)
		if err != nil {
			return r.sandbox.startError(ctx, err)
		}
		r.job.Last = w.Jobs+1 >= w.Runs
		end := r.converse(ctx, w)
		if errors.Is(end.err, broker.ErrNotDelivered) && !end.stopped && attempt < w.Spares+maxDeadWorkers {
			workers.Discard(w)
			continue
		}
		r.closeServices()
		failure := r.judge(ctx, w, end)
		if failure == nil && !r.job.Last && !end.stopped && !end.Unanswered && end.usage.Memory < min(maxReusedMemory, r.limits.Memory/2) {
			workers.Release(w, key)
		} else {
			workers.Discard(w)
		}
		return failure
	}
}

// An ending is all that the host knows of how a job ended.
type ending struct {
	broker.Ending
	err     error // the stream failed, or the worker broke the protocol
	breach  watch.Breach
	stopped bool // the host stopped the worker
	usage   watch.Usage
}

// converse runs the job on w, under the watch.
func (r *run) converse(ctx context.Context, w *pool.Worker) (end ending) {
	if err := w.Begin(r.limits.Memory); err != nil {
		return ending{err: errors.Join(broker.ErrNotDelivered, err)}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.sandbox.life, func() { cancel(ErrClosed) })()
	disarm := context.AfterFunc(ctx, func() { stopWorker(w, context.Cause(ctx)) })

	r.output = output.NewCollector(r.limits.OutputSize)
	r.watch = watch.Start(watch.Config{
		Timeout: r.limits.Timeout, CPUTime: r.limits.cpuTime(), CPUPercent: r.limits.CPUPercent, Memory: r.limits.Memory,
		Meter: w.Meter, Pause: w.Pause, Idle: w.Idle, Start: w.Last,
		Breached: func(b watch.Breach) { cancel(b) },
	})
	end.Ending, end.err = broker.Run(ctx, w.In, w.Out, &r.job, broker.Handler{
		Review: func(a *wire.Analysis) bool { return r.review(ctx, a) },
		Output: r.output.Add,
		Call:   r.call,
	})
	end.usage, end.breach = r.watch.Stop()
	end.stopped = !disarm()
	w.Last = end.usage.Last

	r.result.Stdout, r.result.Stderr, r.result.Truncated = r.output.Finish()
	r.result.Usage = Usage{Wall: end.usage.Wall, CPU: end.usage.CPU, PeakMemory: end.usage.PeakMemory}
	return end
}

// stopWorker kills w. A script that is out of time is first asked where it was.
func stopWorker(w *pool.Worker, cause error) {
	if errors.Is(cause, watch.Timeout) || errors.Is(cause, watch.CPUTime) {
		time.AfterFunc(interruptGrace, w.Stop)
		_ = w.Out.Write(&wire.Interrupt{}) // the kill follows either way
		return
	}
	w.Stop()
}

// review asks the Validator, and reports whether the script may run.
func (r *run) review(ctx context.Context, analysis *wire.Analysis) bool {
	script := newScript(r.code, analysis)
	err := hook.Call(ctx, func() error { return r.sandbox.policy.validator.Validate(ctx, script) })
	if err != nil {
		r.refusal = rejection(err, script)
	}
	return err == nil && !r.compileOnly
}
