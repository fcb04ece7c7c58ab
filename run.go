package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/output"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// grace is how long a worker has, past its deadline, to say where the script
	// was; it is served nothing meanwhile. A writer has as long for the last output.
	grace = 40 * time.Millisecond
	// maxReusedMemory keeps a worker that has grown from idling at that size.
	maxReusedMemory = 48 * mib
	// maxDeadWorkers is how many workers may turn out to have died while idle,
	// beyond the spares, before a run gives up.
	maxDeadWorkers = 20
)

// errPressure is the cause of a run that Admission ends.
var errPressure = errors.New("memory pressure")

// A run takes one script from the caller to a worker, and its result back.
type run struct {
	sandbox     *Sandbox
	session     *Session // nil unless the run is in one
	code        string
	compileOnly bool
	accepted    bool // the Validator has accepted the code before

	options
	id         string
	logContext context.Context
	job        wire.Job
	ticket     *admit.Ticket
	worker     *pool.Worker
	queued     time.Duration
	watch      *watch.Watch
	relay      *output.Relay
	services   services
	findings   []Finding
	refusal    *Error // the Validator's
	result     Result
}

// do is the whole life of a run.
func (r *run) do(ctx context.Context, opts []RunOption) (*Result, error) {
	r.id, r.result.Value = newID(), json.RawMessage("null")
	err := r.configure(ctx, opts)
	ctx, cancel := context.WithCancelCause(r.withRunInfo(ctx))
	defer cancel(nil)
	defer r.sandbox.onClose(func() { cancel(closedError()) })()
	if err == nil {
		err = r.makeJob()
	}
	if err == nil {
		err = r.admitAndExecute(ctx)
	}
	r.closeServices()
	r.finishStreaming(ctx)
	r.redact(err)
	r.count(err)
	r.auditEnd(err)

	result := r.result // a copy, which does not keep the run alive
	if err != nil {
		return &result, err
	}
	return &result, nil
}

// configure applies opts to the Config, or to the Session's options.
func (r *run) configure(ctx context.Context, opts []RunOption) *Error {
	r.options = options{policy: r.sandbox.policy, limits: r.sandbox.policy.limits}
	if r.session != nil {
		r.options, r.result.vault = r.session.options, r.session.vault
	} else if r.policy.pii {
		r.result.vault = redact.NewVault()
	}
	if err := r.sandbox.invalid; err != nil {
		return err.clone()
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&r.options)
		}
	}
	if s := r.session; s != nil && (r.caller != s.options.caller || r.limits.Memory != s.options.limits.Memory) {
		r.problems.addf("a run cannot change its Session's caller or Limits.Memory; give them to NewSession")
	}
	if err := r.problems.err(); err != nil {
		return err
	}
	return r.sandbox.usable(ctx)
}

// makeJob refuses what can be refused without a worker.
func (r *run) makeJob() *Error {
	if int64(len(r.code)) > r.limits.CodeSize {
		return sizeError("the script", len(r.code), "CodeSize", r.limits.CodeSize)
	}
	input, err := r.encodeInput()
	if r.result.vault != nil && input != nil {
		input = r.result.vault.Tokenize(input)
	}
	r.job = wire.Job{
		Source: r.code, Input: input, Env: r.policy.env, Modules: r.policy.modules.names, Dir: r.policy.files.workingDir,
		Memory: r.limits.Memory, DataSize: r.limits.DataSize, OutputSize: r.limits.OutputSize, ClockStep: r.limits.ClockStep,
	}
	if rules, ok := r.policy.validator.(Rules); r.accepted {
		r.job.Review = wire.ReviewNever
	} else if ok && len(rules.Patterns) == 0 && !r.compileOnly {
		r.job.Review = wire.ReviewFindings
	}
	return err
}

func (r *run) admitAndExecute(ctx context.Context) *Error {
	memory, execute := r.limits.Memory, r.execute
	if s := r.session; s != nil {
		if err := s.takeTurn(ctx); err != nil {
			return err
		}
		defer s.endTurn()
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(s.life, func() { cancel(s.ended()) })()
		memory, execute = 0, func(ctx context.Context) *Error { return s.execute(ctx, r) } // its memory is reserved
	}
	arrived := time.Now()
	var err error
	r.ticket, err = r.sandbox.gate.Enter(ctx, r.caller, memory)
	r.queued = time.Since(arrived)
	if err != nil {
		return r.sandbox.admissionError(ctx, err)
	}
	defer r.ticket.Leave()
	return execute(ctx)
}

// execute finds a worker for the job, and gives it back afterwards.
func (r *run) execute(ctx context.Context) *Error {
	workers, key := r.sandbox.workers, reuseKey{r.policy, r.caller, r.limits}
	for attempt := 0; ; attempt++ {
		w, err := workers.Take(ctx, key, r.sandbox.policy.modules.sources)
		if err != nil {
			return r.sandbox.startError(ctx, err)
		}
		r.job.Last = w.Jobs+1 >= w.Runs
		end := r.converse(ctx, w)
		if end.undelivered() && attempt < w.Spares+maxDeadWorkers {
			workers.Discard(w)
			continue
		}
		failure := r.judge(ctx, w, end)
		if failure == nil && !r.job.Last && !end.Unanswered && end.usage.Memory < min(maxReusedMemory, r.limits.Memory/2) {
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
	stopped error // why the host stopped the worker, if it did
	breach  watch.Breach
	usage   watch.Usage
}

// undelivered reports that the worker had died before it was given the job.
func (e ending) undelivered() bool {
	return errors.Is(e.err, broker.ErrNotDelivered) && e.stopped == nil
}

// converse runs the job on w, under the watch.
func (r *run) converse(ctx context.Context, w *pool.Worker) (end ending) {
	if err := w.Begin(r.limits.Memory); err != nil {
		return ending{err: errors.Join(broker.ErrNotDelivered, err)}
	}
	r.worker = w
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	disarm := context.AfterFunc(ctx, func() { stopWorker(w, context.Cause(ctx)) })

	if r.stdout != nil || r.stderr != nil {
		r.relay = output.NewRelay(r.stdout, r.stderr)
	}
	printed := output.NewCollector(r.limits.OutputSize, r.policy.redactor, r.relay)
	r.watch = watch.Start(watch.Config{
		Timeout: r.limits.Timeout, CPUTime: r.limits.cpuTime(), CPUPercent: r.limits.CPUPercent, Memory: r.limits.Memory,
		Meter: w.Meter, Pause: w.Pause, Idle: w.Idle, Start: w.Last, Clock: &w.Clock,
		Breached: func(b watch.Breach) { cancel(b) },
	})
	r.ticket.Watch(r.watch.Memory, func() { cancel(errPressure) })
	end.Ending, end.err = broker.Run(ctx, w.In, w.Out, &r.job, broker.Handler{
		Review: func(a *wire.Analysis) bool { return r.review(ctx, a) },
		Output: printed.Add,
		Call:   r.call,
	})
	end.usage, end.breach = r.watch.Stop()
	if !disarm() {
		end.stopped = context.Cause(ctx)
	}
	w.Last = end.usage.Last
	// Nothing but the job has been sent, so what is unread is part of it.
	if end.Silent && end.stopped == nil && w.Jobs == 1 && w.Unread != nil && w.Unread() {
		end.err = errors.Join(broker.ErrNotDelivered, end.err)
	}

	text := printed.Finish(end.stopped != nil || end.err != nil)
	r.result.Stdout, r.result.Stderr, r.result.Truncated, r.result.Redactions = text.Stdout, text.Stderr, text.Truncated, text.Redactions
	r.result.Usage = Usage{Wall: end.usage.Wall, CPU: end.usage.CPU, PeakMemory: end.usage.PeakMemory}
	return end
}

// stopWorker kills w. A script that is out of time is first asked where it was.
func stopWorker(w *pool.Worker, cause error) {
	if errors.Is(cause, watch.Timeout) || errors.Is(cause, watch.CPUTime) {
		time.AfterFunc(grace, w.Stop)
		_ = w.Out.Write(&wire.Interrupt{}) // the kill follows either way
		return
	}
	w.Stop()
}

// review asks the Validator, and reports whether the script may run.
func (r *run) review(ctx context.Context, analysis *wire.Analysis) bool {
	script := newScript(r.code, analysis)
	r.findings = append(r.findings, script.Findings...)
	err := hook.Call(ctx, func() error { return r.policy.validator.Validate(ctx, script) })
	if err != nil {
		r.refusal = rejection(err, r.findings)
	}
	return err == nil && !r.compileOnly
}

// finishStreaming gives the caller's writers what is left of the run's time.
func (r *run) finishStreaming(ctx context.Context) {
	if r.relay == nil {
		return
	}
	waiting, cancel := context.WithTimeout(context.Background(), max(r.limits.Timeout-r.result.Usage.Wall, grace))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	r.relay.Close(waiting)
}
