package sandbox

// This file is the life of a run, from top to bottom. It is in this package because it
// speaks the API's types. What needs none of them is under internal/host.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/files"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/journal"
	"github.com/sandbox/sandbox/internal/host/lint"
	"github.com/sandbox/sandbox/internal/host/network"
	"github.com/sandbox/sandbox/internal/host/output"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/host/stdin"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// grace is how long a worker has, past its deadline, to say where the script
	// was; it is served nothing meanwhile. A writer has as long for the last output.
	grace = 40 * time.Millisecond
	// maxDeadWorkers is how many workers may turn out to have died while idle,
	// beyond the spares, before a run gives up.
	maxDeadWorkers = 20
)

// errPressure is the cause of a run that Admission ends.
var errPressure = errors.New("memory pressure")

// A halt is the cause of a run that the host ends for a reason other than its watch.
type halt struct{ err *Error }

func (h halt) Error() string { return h.err.Message }

// A lender is where a run gets its worker, and gives it back: a Sandbox lends from its
// pool, a Session the one that it keeps, and a Plugin an instance. A run calls the methods in this order.
type lender interface {
	// configure returns the options with opts applied, and what is wrong with them.
	configure(opts []RunOption) (options, *Error)
	// inTurn calls next when r may ask for admission, with the memory to ask for.
	inTurn(ctx context.Context, r *run, next func(ctx context.Context, memory int64) *Error) *Error
	// lend returns a worker, and tells r's job what the worker is to keep afterwards.
	lend(ctx context.Context, r *run) (*pool.Worker, *Error)
	// replace takes back a worker that had died before the job. Unless it fails, lend
	// is called again.
	replace(ctx context.Context, end *ending) *Error
	// takeBack takes back any other worker, and returns the run's error.
	takeBack(r *run, end *ending, failure *Error) *Error
}

// A run takes one script from the caller to a worker, and its result back.
type run struct {
	sandbox     *Sandbox
	lender      lender
	code        string
	project     *Project // in place of code
	plugin      *Plugin  // set if the run loads it, or calls export
	export      string
	compileOnly bool
	accepted    bool // the Validator has accepted the code before

	options
	trail    *trail
	account  *share.Account
	job      wire.Job
	ticket   *admit.Ticket // set from the start if another run was admitted for this one
	after    func()        // if set, is done in the background before the ticket is given back
	queued   time.Duration
	prepared time.Duration // what the input took of Limits.Timeout
	worker   *pool.Worker
	watch    *watch.Watch
	relay    *output.Relay
	streamed *broker.Allowance // StreamSize, which the services share
	printed  *output.Collector
	records  *output.Console
	sources  *files.Sources
	imported *imported
	attempt  *journal.Attempt               // nil without a journal, and if that has finished
	stop     context.CancelCauseFunc        // ends the conversation with the worker
	services [wire.Stdin + 1]broker.Service // by wire.Service; each is opened by its first call
	reviewed map[string]bool                // the project's files that the Validator has accepted
	findings []Finding
	result   Result
}

// do is the whole life of a run.
func (r *run) do(ctx context.Context, opts []RunOption) (*Result, error) {
	var err *Error
	r.options, err = r.lender.configure(opts)
	r.trail = r.sandbox.newTrail(ctx, r.caller)
	r.result = Result{RunID: r.trail.ID, Value: json.RawMessage("null"), outputSize: r.limits.OutputSize}
	ctx, r.account = share.Open(r.trail.ctx, r.limits.CPUPercent)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer r.sandbox.onClose(func() { cancel(closedError()) })()
	if err == nil {
		err = r.sandbox.usable(ctx)
	}
	if err == nil {
		err = r.makeJob()
		r.job.Lint = r.compileOnly && lint.Wanted(ctx)
	}
	if err == nil {
		err = r.lender.inTurn(ctx, r, r.execute)
	}
	r.finishStreaming(ctx, err)
	r.policy.redactError(&r.result, err)
	err = r.closeJournal(ctx, err)
	r.result.Usage.HostCPU = r.account.Used()
	r.count(err)
	r.trail.logEnd(r, err)

	result := r.result // a copy, which does not keep the run alive
	if err != nil {
		return &result, err
	}
	return &result, nil
}

// makeJob refuses what can be refused without a worker.
func (r *run) makeJob() *Error {
	if int64(len(r.code)) > r.limits.CodeSize {
		return sizeError("the script", len(r.code), "CodeSize", r.limits.CodeSize)
	}
	r.job = wire.Job{
		Source: r.code, Extension: r.extension, Env: r.policy.env, Modules: r.policy.modules.names, Dir: r.policy.files.WorkingDir(),
		TempDir: r.policy.files.TempDir(), Args: r.args,
		Packages: r.policy.modules.packages != nil, AllowEval: r.policy.allowEval, Console: r.console != nil,
		Memory: r.limits.Memory, DataSize: r.limits.DataSize, OutputSize: r.limits.OutputSize, ClockStep: r.limits.ClockStep,
	}
	if rules, ok := r.policy.validator.(Rules); r.accepted {
		r.job.Review = wire.ReviewNever
	} else if ok && len(rules.Patterns) == 0 && !r.compileOnly {
		r.job.Review = wire.ReviewFindings
	}
	switch {
	case r.fresh && r.plugin == nil:
		return misplacedFresh()
	case r.project != nil:
		return r.describeProject()
	}
	return nil
}

// execute waits for admission, and then does all that takes time or memory.
func (r *run) execute(ctx context.Context, memory int64) *Error {
	if r.ticket == nil {
		arrived := time.Now()
		var refused error
		r.ticket, refused = r.enter(ctx, memory)
		r.queued = time.Since(arrived)
		if refused != nil {
			r.sandbox.fitInstances() // there may be memory pressure
			return r.sandbox.admissionError(ctx, refused)
		}
		defer r.leave()
	}
	switch {
	case r.journal != nil:
		if finished, err := r.openJournal(ctx); finished || err != nil {
			return r.finishResult(ctx, err)
		}
	case r.job.Task != wire.CallExport: // whose tokens are its instance's
		if err := r.prepareInput(ctx); err != nil {
			return err
		}
	}
	err := r.delegate(ctx)
	r.closeServices()
	return r.finishResult(ctx, err)
}

// leave gives the ticket back.
func (r *run) leave() {
	ticket, after, s := r.ticket, r.after, r.sandbox
	leave := func() {
		ticket.Leave()
		s.fitInstances()
	}
	if after == nil {
		leave()
		return
	}
	go func() {
		defer leave()
		after()
	}()
}

// delegate has a worker do the job.
func (r *run) delegate(ctx context.Context) *Error {
	for attempt := 0; ; attempt++ {
		w, err := r.lender.lend(ctx, r)
		if err != nil {
			return err
		}
		r.sandbox.fitInstances()
		end := r.converse(ctx, w)
		if end.undelivered() && attempt < w.Spares+maxDeadWorkers {
			if err := r.lender.replace(ctx, end); err != nil {
				return err
			}
			continue
		}
		failure := r.overrule(end.verdict(ctx))
		if r.printed != nil {
			text := r.printed.Finish(end.stopped != nil || end.err != nil, r.resumable(failure))
			r.result.Stdout, r.result.Stderr, r.result.Truncated, r.result.Redactions = text.Stdout, text.Stderr, text.Truncated, text.Redactions
		}
		if failure == nil && len(end.Value) > 0 {
			r.result.Value = end.Value
		}
		return r.lender.takeBack(r, end, failure)
	}
}

// converse runs the job on w, under the watch.
func (r *run) converse(ctx context.Context, w *pool.Worker) *ending {
	end := &ending{code: r.code, limits: r.limits, worker: w}
	if err := w.Begin(r.limits.Memory); err != nil {
		end.err = errors.Join(broker.ErrNotDelivered, err)
		return end
	}
	r.worker = w
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.stop = cancel
	r.openSources()
	disarm := context.AfterFunc(ctx, func() { stopWorker(w, context.Cause(ctx)) })

	if r.stdout != nil || r.stderr != nil {
		r.relay = output.NewRelay(r.once(journal.Stdout, r.stdout), r.once(journal.Stderr, r.stderr))
	}
	r.printed = output.NewCollector(r.limits.OutputSize, r.policy.redactor, r.relay)
	// The clock stops while Approve is asked, but the script can go on causing work.
	r.account.Limit(r.limits.Timeout, func() { cancel(watch.Timeout) })
	var cpu func() (time.Duration, error)
	if r.job.Task == wire.CallExport && w.Meter != nil && !w.Foreign() {
		cpu = w.CPU
	}
	r.watch = watch.Start(watch.Config{
		Timeout: r.limits.Timeout - r.prepared, CPUTime: r.limits.cpuTime(), CPUPercent: r.limits.CPUPercent, Memory: r.limits.Memory,
		Meter: w.Meter, CPU: cpu, Pause: w.Pause, Slow: w.Foreign(), Idle: w.Baseline(), Start: w.Last, Clock: &w.Clock,
		Breached: func(b watch.Breach) { cancel(b) },
	})
	r.ticket.Watch(r.watch.Memory, func() { cancel(errPressure) })
	end.Ending, end.err = broker.Run(ctx, w.In, w.Out, &r.job, broker.Handler{
		Review: func(a *wire.Analysis) bool {
			end.refusal = r.review(ctx, a)
			return end.refusal == nil && !r.compileOnly
		},
		Output: func(m *wire.Output) {
			_ = share.Do(ctx, func(shift *share.Shift) { r.printed.Add(shift, m) }) // Truncated tells
			r.record(ctx, false)
		},
		Attach: func(m *wire.Attachment) { r.result.Attachments = append(r.result.Attachments, Attachment(*m)) },
		Call:   func(c *wire.Call) (broker.Task, error) { return r.call(ctx, c) },
		Tape:   r.tape(),
	})
	unread := end.readValue(ctx)
	end.usage, end.breach = r.watch.Stop()
	if !disarm() || unread != nil {
		end.stopped = context.Cause(ctx)
	}
	if over, ok := errors.AsType[halt](end.stopped); ok {
		end.refusal = over.err
	}
	if end.breach == "" && errors.Is(end.stopped, watch.Timeout) {
		end.breach = watch.Timeout
	}
	w.Last = end.usage.Last
	// Nothing but the job has been sent, so what is unread is part of it.
	if end.Silent && end.stopped == nil && w.Jobs == 1 && w.Unread != nil && w.Unread() {
		end.err = errors.Join(broker.ErrNotDelivered, end.err)
	}

	r.result.Usage = Usage{Wall: r.prepared + end.usage.Wall, CPU: end.usage.CPU, PeakMemory: end.usage.PeakMemory}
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

// review returns the Validator's refusal, if any. A script can have a file compiled any number
// of times, and only the first costs the host anything.
func (r *run) review(ctx context.Context, analysis *wire.Analysis) *Error {
	if r.reviewed[analysis.File] {
		return nil
	}
	script, err := r.scriptOf(ctx, analysis)
	if err != nil {
		return err
	}
	r.findings = append(r.findings, script.Findings[:min(len(script.Findings), wire.MaxFindings-len(r.findings))]...)
	if err := r.plugin.validate(script, func() error {
		return hook.Call(ctx, func() error { return r.policy.validator.Validate(ctx, script) })
	}); err != nil {
		return rejection(err, script)
	}
	if r.project != nil {
		r.reviewed[analysis.File] = true
	}
	return nil
}

// record gives the handler of WithConsole what has been printed. It may wait until ctx ends.
func (r *run) record(ctx context.Context, end bool) {
	if r.console == nil {
		return
	}
	var records []slog.Record
	_ = share.Do(ctx, func(*share.Shift) { // there are two at most
		for _, next := range r.printed.Records(end) {
			at := checkPosition(r.code, next.Position)
			record := slog.NewRecord(time.Now(), min(max(next.Level, slog.LevelDebug), slog.LevelError), next.Text, 0)
			record.AddAttrs(slog.String("run_id", r.trail.ID), r.trail.logText("file", at.File), slog.Int("line", at.Line), slog.Int("column", at.Column))
			records = append(records, record)
		}
	})
	for _, record := range records {
		if r.records == nil {
			r.records = output.NewConsole(r.trail.ctx, r.consoleOnce())
		}
		r.records.Send(ctx, record)
	}
}

// call hands a worker's call to the service that it is for.
func (r *run) call(ctx context.Context, c *wire.Call) (task broker.Task, err error) {
	if c.Service < wire.Files || c.Service > wire.Stdin || c.Service == wire.Sources && r.sources == nil {
		return nil, errors.New("a call for an unknown service")
	} else if !c.Service.Recorded() && len(c.Body) > 0 {
		return nil, errors.New("a call for source that has a body")
	}
	if r.services[c.Service] == nil {
		r.services[c.Service] = r.open(c.Service)
	}
	if share.Do(ctx, func(shift *share.Shift) {
		if shift.Spend(len(c.Args) + len(c.Body)) {
			task, err = r.taskOf(ctx, r.services[c.Service], c)
		}
	}) != nil {
		return func(context.Context) broker.Answer { return broker.Answer{} }, nil // the run is over, so it is not sent
	}
	return task, err
}

// taskOf is service.Call, by way of the journal if there is one.
func (r *run) taskOf(ctx context.Context, service broker.Service, c *wire.Call) (broker.Task, error) {
	if r.attempt != nil && c.Service.Recorded() {
		return r.attempt.Call(ctx, service.(broker.Durable), c)
	}
	task, err := service.Call(c)
	switch {
	case err != nil:
		return nil, err
	case r.attempt != nil:
		return r.attempt.Import(c, task), nil
	}
	ticket := broker.Ticket{Key: r.callKey(c)}
	return func(ctx context.Context) broker.Answer { return task(ticket.With(ctx)) }, nil
}

// callKey is RunInfo.CallKey for the latest call.
func (r *run) callKey(c *wire.Call) string {
	if r.attempt != nil {
		return r.attempt.Key
	}
	return r.trail.ID + "-" + strconv.Itoa(c.ID)
}

// open opens one of the ways out of the worker.
func (r *run) open(service wire.Service) broker.Service {
	l, report := r.limits, r.trail.report
	if r.streamed == nil {
		r.streamed = broker.NewAllowance(l.StreamSize)
	}
	holder := r.worker
	if r.attempt != nil { // which takes the sum of each module as it is sent
		holder = nil
	}
	switch service {
	case wire.Files:
		return r.policy.files.At(r.job.Dir).Open(files.Limits{FileOps: l.FileOps, DataSize: l.DataSize, DiskWrite: l.DiskWrite, ClockStep: l.ClockStep, Streamed: r.streamed}, report)
	case wire.Stdin:
		return &stdin.Service{Reader: r.stdin, Streamed: r.streamed, Report: report}
	case wire.Sources:
		return r.sourceService(holder)
	case wire.Network:
		s := network.NewService(r.policy.network, l.NetRequests, l.DataSize, r.streamed, report)
		if r.attempt != nil {
			return network.Durable(s)
		}
		return s
	case wire.Tools:
		s := &tools.Service{Tools: r.tools, MaxCalls: l.ToolCalls, DataSize: l.DataSize, Shown: shownToolError, Report: report, Key: r.callKey}
		s.Suspends = func(err error) bool { return errors.Is(err, ErrSuspended) }
		if r.vault != nil {
			s.Arguments, s.Reply = r.vault.Restore, r.vault.Tokenize
		}
		if r.policy.approve != nil {
			s.Approve = r.approve
		}
		return s
	}
	return r.sandbox.workers.Modules(holder, r.watch, r.policy.modules.sources)
}

// approve asks Config.Approve, with the run's clock stopped and its slot lent out.
func (r *run) approve(ctx context.Context, name string, input json.RawMessage) error {
	defer r.watch.Hold()()
	resume, err := r.ticket.Park()
	if err != nil {
		return approvalRefusal(err)
	}
	waiting, cancel := context.WithTimeout(ctx, r.policy.admission.ApprovalWait)
	defer cancel()
	err = hook.Call(waiting, func() error {
		return r.policy.approve(waiting, ToolCall{Name: name, Input: input, Key: broker.TicketOf(ctx).Key})
	})
	if err != nil && waiting.Err() != nil {
		err = errors.Join(ToolError{Message: "no answer came in time (Admission.ApprovalWait)"}, tools.Bound("ApprovalWait"), err)
	}
	return cmp.Or(resume(ctx), err)
}

// closeServices puts what the services did into the result.
func (r *run) closeServices() {
	count := func(service wire.Service) int {
		if r.services[service] == nil {
			return 0
		}
		return r.services[service].Close()
	}
	usage := &r.result.Usage
	usage.FileOps, usage.NetRequests, usage.ToolCalls = count(wire.Files), count(wire.Network), count(wire.Tools)
	if s, ok := r.services[wire.Tools].(*tools.Service); ok {
		for _, record := range s.Records() {
			r.result.Calls = append(r.result.Calls, ToolCall(record))
		}
	}
	r.imported.tell(r.sandbox.workers)
	r.trail.closeDenials(&r.result)
}

// finishStreaming gives the caller's writers and handler what is left of the run's time.
func (r *run) finishStreaming(ctx context.Context, err *Error) {
	if r.printed == nil || r.relay == nil && r.console == nil {
		return
	}
	waiting, cancel := context.WithTimeout(context.Background(), max(r.limits.Timeout-r.result.Usage.Wall, grace))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	last := !r.resumable(err) // or the next attempt ends an unfinished line
	if r.record(waiting, last); r.relay != nil {
		r.relay.Close(waiting)
	}
	if r.records != nil {
		r.records.Close(waiting)
	}
}

// count adds the run to Stats.
func (r *run) count(err *Error) {
	r.sandbox.counters.update(func(s *Stats) {
		for _, f := range r.findings {
			s.Findings[f.Rule]++
		}
		if r.compileOnly {
			return
		}
		s.Runs[outcome(err)]++
		s.Wall += r.result.Usage.Wall
		s.CPU += r.result.Usage.CPU
		s.HostCPU += r.result.Usage.HostCPU
		s.PeakMemory += r.result.Usage.PeakMemory
		s.QueueWait += r.queued
	})
}
