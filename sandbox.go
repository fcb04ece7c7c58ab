package sandbox

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Sandbox runs scripts under one [Config]. It is safe for concurrent use.
type Sandbox struct {
	policy  *policy
	invalid *Error       // what is wrong with the Config, if anything
	parent  *Sandbox     // nil unless it was derived
	tenant  *pool.Tenant // likewise

	// These are shared with derived sandboxes.
	workers  *pool.Pool[reuseKey]
	gate     *admit.Gate
	counters *counters
	logs     *hook.Backlog[*slog.Logger]

	life  context.Context // ends with Close
	close context.CancelFunc
}

// reuseKey is what two runs must have in common to share a process.
type reuseKey struct {
	policy *policy
	caller string
	limits Limits
	plugin *Plugin // if set, the rest is not
}

func (o *options) reuseKey() reuseKey {
	return reuseKey{policy: o.policy, caller: o.caller, limits: o.limits}
}

// New returns a Sandbox for a copy of cfg. It starts nothing. If cfg is invalid,
// [Sandbox.Start] and [Sandbox.Run] return what [Config.Validate] does.
func New(cfg Config) *Sandbox {
	s := newSandbox(cfg, nil)
	s.workers, s.gate, s.counters = pool.New[reuseKey](backend(s.policy.isolation)), s.policy.admission.newGate(), newCounters()
	s.logs = &hook.Backlog[*slog.Logger]{Main: s.policy.logger}
	return s
}

// Derive returns a Sandbox for a tenant, cheaply enough to call on each request.
// Its policy is cfg alone, which may allow more than the parent's. It shares the
// parent's spares, Admission and Stats, and its Logger unless cfg has one.
// cfg.Isolation and cfg.Admission must be zero, or equal to the parent's.
//
// It need not be closed. Closing it ends only its own runs and Sessions; closing
// the parent ends them too.
func (s *Sandbox) Derive(cfg Config) *Sandbox {
	d := newSandbox(cfg, s.policy)
	d.parent, d.workers, d.gate, d.counters = s, s.workers, s.gate, s.counters
	d.logs, d.tenant = s.logs, &pool.Tenant{Parent: s.tenant}
	d.invalid = cmp.Or(s.invalid, d.invalid)
	return d
}

func newSandbox(cfg Config, parent *policy) *Sandbox {
	s := new(Sandbox)
	s.policy, s.invalid = cfg.compile(parent)
	s.life, s.close = context.WithCancel(context.Background())
	return s
}

// Start checks the Config and the confinement now, and readies spare workers, so
// that the first run is as quick as the rest: they compile Config.Modules too.
// It is optional: without it, spares are kept from the second run on. Spares that
// go unused for 30 seconds are ended, and come back with the next run.
func (s *Sandbox) Start(ctx context.Context) error {
	if err := s.usable(ctx); err != nil {
		return err
	}
	for _, name := range s.policy.modules.names {
		s.workers.Want(pool.Module{Module: wire.Module{Name: name, Source: s.policy.modules.sources[name]}})
	}
	if err := s.workers.Warm(ctx); err != nil {
		return s.startError(ctx, err)
	}
	return nil
}

// Run runs code, which is JavaScript or TypeScript, until nothing is pending.
// The Result is never nil: with an error, it holds what happened until then.
func (s *Sandbox) Run(ctx context.Context, code string, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: s, lender: s, code: code}).do(ctx, opts)
}

// Compile compiles and validates code, in a worker, and runs none of it.
func (s *Sandbox) Compile(ctx context.Context, code string) (*Program, error) {
	if _, err := (&run{sandbox: s, lender: s, code: code, compileOnly: true}).do(ctx, nil); err != nil {
		return nil, err
	}
	return &Program{sandbox: s, code: code}, nil
}

// A Program is a script that compiles and that the [Validator] has accepted. It
// is safe for concurrent use.
type Program struct {
	sandbox *Sandbox
	code    string
}

// Run is [Sandbox.Run], without the Validator. Compiled code never leaves its
// worker, so the cost of compiling is saved only with [Process.Reuse].
func (p *Program) Run(ctx context.Context, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: p.sandbox, lender: p.sandbox, code: p.code, accepted: true}).do(ctx, opts)
}

// Close kills the running scripts, whose runs fail with [ErrClosed], and returns
// when every worker is gone: for a derived Sandbox, every one that it has used.
// A Sandbox that is never closed ends its idle workers by itself.
func (s *Sandbox) Close() error {
	s.close()
	if s.parent == nil {
		s.workers.Close()
	} else {
		s.workers.Evict(s.tenant)
	}
	return nil
}

func (s *Sandbox) closed() bool { return s != nil && (s.life.Err() != nil || s.parent.closed()) }

// onClose arranges for fn to be called when s or one of its parents is closed.
func (s *Sandbox) onClose(fn func()) (cancel func()) {
	if s == nil {
		return func() {}
	}
	own, inherited := context.AfterFunc(s.life, fn), s.parent.onClose(fn)
	return func() {
		own()
		inherited()
	}
}

// usable returns the reason, if any, for which nothing may start.
func (s *Sandbox) usable(ctx context.Context) *Error {
	switch {
	case s.invalid != nil:
		return s.invalid.clone()
	case s.closed():
		return closedError()
	case ctx.Err() != nil:
		return canceledError(ctx)
	}
	return nil
}

// A Sandbox is the lender of the runs that are in no Session.

func (s *Sandbox) configure(opts []RunOption) (options, *Error) {
	o := options{policy: s.policy, limits: s.policy.limits, tools: s.policy.tools}
	if s.policy.pii {
		o.vault = redact.NewVault()
	}
	if s.invalid != nil {
		return o, s.invalid.clone()
	}
	o.apply(opts)
	return o, o.problems.err()
}

func (*Sandbox) inTurn(ctx context.Context, r *run, next func(context.Context, int64) *Error) *Error {
	return next(ctx, r.limits.Memory)
}

func (s *Sandbox) lend(ctx context.Context, r *run) (*pool.Worker, *Error) {
	key, alone := r.reuseKey(), r.plugin != nil // a plugin's call that has a journal shares no process
	if alone {
		key = reuseKey{limits: r.limits}
	}
	w, err := s.take(ctx, key)
	if err == nil {
		r.job.Last, w.Sources = alone || w.Jobs+1 >= w.Runs, nil // each run has a new realm
	}
	return w, err
}

func (s *Sandbox) replace(_ context.Context, end *ending) *Error {
	s.workers.Discard(end.worker)
	return nil
}

func (s *Sandbox) takeBack(r *run, end *ending, failure *Error) *Error {
	const maxReusedMemory = 48 * mib // keeps a worker that has grown from idling at that size
	if failure == nil && !r.job.Last && !end.Unanswered && end.usage.Memory < min(maxReusedMemory, r.limits.Memory/2) {
		s.workers.Release(end.worker, r.reuseKey())
	} else {
		s.workers.Discard(end.worker)
	}
	return failure
}

// take takes a worker from the pool. With a key that has no policy, it is one that has run nothing.
func (s *Sandbox) take(ctx context.Context, key reuseKey) (*pool.Worker, *Error) {
	w, err := s.workers.Take(ctx, key, pool.Need{Tenant: s.tenant, Modules: s.policy.modules.sources, Packages: s.policy.modules.identity, Memory: key.limits.Memory})
	if err != nil {
		return nil, s.startError(ctx, err)
	}
	return w, nil
}

// startError explains why no worker could be had.
func (s *Sandbox) startError(ctx context.Context, cause error) *Error {
	if err := s.usable(ctx); err != nil {
		return err
	}
	return &Error{Kind: ErrIsolation, Message: cause.Error(), Hint: isolationHint(cause), cause: cause}
}
