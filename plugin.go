package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Plugin is a loaded [Project] whose exports are called many times. It is safe for
// concurrent use, and has one caller, as a [Session] has.
//
// An instance is a worker in which the entry has run once. A call takes an idle instance or
// loads one, and is otherwise a run like any other. Nothing executes between calls. A
// module's state may last from one call to the next, and a script must not rely on it.
// Limits.Memory is one budget for an instance. A limit or a crash costs one instance and one call.
//
// Idle instances live in the part of Admission.MaxMemory that nobody has reserved, and give
// way when it is needed or after Admission.SessionIdle. A Plugin that has none costs next
// to nothing. Its Project.FS must not change until it is closed.
type Plugin struct {
	sandbox *Sandbox // derived, so that closing it ends this plugin's runs and workers
	project Project
	options options // where each run's options start
	exports []string

	accepted sync.Map // of the files that the Validator has accepted, by sum
}

// Load runs a project's entry, and fails as [Sandbox.RunProject] would. It waits for all
// that the top level starts, except for intervals. opts apply to each instance and each
// call. A call can narrow them, except that the caller and Limits.Memory are fixed.
// Writers that are given here are written to by several calls at once.
func (s *Sandbox) Load(ctx context.Context, project Project, opts ...RunOption) (*Plugin, error) {
	own := *s
	own.parent, own.tenant = s, &pool.Tenant{Parent: s.tenant}
	own.life, own.close = context.WithCancel(context.Background())
	p := &Plugin{sandbox: &own, project: project}
	p.options, _ = s.configure(opts) // the first run reports what is wrong
	first := &loader{Plugin: p}
	res, err := first.load(ctx, nil)
	if err == nil && res.Decode(&p.exports) != nil {
		err = protocolError(fmt.Errorf("%w: the exports are not a list of names", wire.ErrProtocol))
	}
	if err != nil {
		if first.worker != nil {
			own.workers.Discard(first.worker)
		}
		_ = p.Close()
		return nil, err
	}
	slices.Sort(p.exports)
	p.options.sessionID = res.RunID
	p.keep(first.worker)
	own.fitInstances()
	return p, nil
}

// Exports returns the names of the functions that the entry exports, in order.
func (p *Plugin) Exports() []string { return slices.Clone(p.exports) }

// Call calls an export with the value of [WithInput]. The call is over when its value has
// settled and its requests are answered; timers that are still pending are dropped.
// If it has to load an instance first, that is a run of its own, with the options of Load.
func (p *Plugin) Call(ctx context.Context, export string, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: p.sandbox, lender: p, project: &p.project, plugin: p, export: export}).do(ctx, opts)
}

// Call is [Plugin.Call] with Go's types for the input and the value.
func Call[Out, In any](ctx context.Context, p *Plugin, export string, input In, opts ...RunOption) (out Out, _ error) {
	res, err := p.Call(ctx, export, append(slices.Clip(opts), WithInput(input))...)
	if err != nil {
		return out, err
	}
	if err := res.Decode(&out); err != nil {
		return out, fmt.Errorf("sandbox: the value of %q does not fit %T: %w", export, out, err)
	}
	return out, nil
}

// Close kills the calls in progress, which fail with [ErrClosed], and returns when every instance is gone.
func (p *Plugin) Close() error { return p.sandbox.Close() }

func misplacedFresh() *Error {
	return &Error{Kind: ErrConfig, Message: "WithFreshInstances is an option of Load"}
}

// describe says in r's job whether it loads or calls.
func (p *Plugin) describe(r *run, problems *problems) {
	if r.job.Task = wire.Load; r.lender != lender(p) {
		return
	}
	if r.journal == nil {
		r.job.Task = wire.CallExport
	} else { // the top level belongs in the journal too, so this is an ordinary run that loads and calls
		r.lender, r.job.Session = p.sandbox, false
	}
	if _, ok := slices.BinarySearch(p.exports, r.export); !ok {
		problems.addf("the plugin exports no function %.80q; it has [%s]", r.export, graphic(plaintext.Clip(strings.Join(p.exports, ", "), kib)))
	}
}

// validate spares later instances the Validator. p may be nil.
func (p *Plugin) validate(s Script, ask func() error) error {
	if p == nil {
		return ask()
	}
	sum := sha256.Sum256([]byte(s.File + "\x00" + s.Source))
	if _, ok := p.accepted.Load(sum); ok {
		return nil
	}
	err := ask()
	if err == nil {
		p.accepted.Store(sum, true)
	}
	return err
}

// fitInstances has idle instances give way to what Admission has reserved.
func (s *Sandbox) fitInstances() { s.workers.Fit(s.gate.Room) }

func (p *Plugin) keep(w *pool.Worker) {
	p.sandbox.workers.Keep(w, reuseKey{plugin: p}, w.Holds(p.options.limits.Memory), p.sandbox.policy.admission.SessionIdle)
}

// A Plugin is the lender of its calls.

func (p *Plugin) configure(opts []RunOption) (options, *Error) {
	o := p.options
	if o.apply(opts); o.caller != p.options.caller || o.limits.Memory != p.options.limits.Memory || o.fresh != p.options.fresh {
		o.problems.addf("a call cannot change its Plugin's caller, Limits.Memory or WithFreshInstances; give them to Load")
	}
	if o.journal != nil && o.vault != nil {
		o.vault = redact.NewVault()
	}
	if p.sandbox.life.Err() != nil {
		return o, &Error{Kind: ErrClosed, Message: "the plugin is closed"}
	}
	return o, o.problems.err()
}

func (p *Plugin) inTurn(ctx context.Context, r *run, next func(context.Context, int64) *Error) *Error {
	return p.sandbox.inTurn(ctx, r, next)
}

func (p *Plugin) lend(ctx context.Context, r *run) (*pool.Worker, *Error) {
	w := p.sandbox.workers.Instance(reuseKey{plugin: p})
	if w == nil {
		l := &loader{Plugin: p}
		if _, err := l.load(ctx, r); err != nil {
			return nil, err.(*Error) //nolint:errorlint // a run gives no other
		}
		w = l.worker
	}
	r.vault = w.Vault
	tokens := r.vault.Issued()
	err := r.prepareInput(ctx)
	switch {
	case err == nil:
		return w, nil
	case r.vault.Issued() == tokens:
		p.keep(w)
	default: // it has personal data of a call that it never saw
		p.sandbox.workers.Discard(w)
	}
	return nil, err
}

func (p *Plugin) replace(ctx context.Context, end *ending) *Error { return p.sandbox.replace(ctx, end) }

func (p *Plugin) takeBack(r *run, end *ending, failure *Error) *Error {
	// An instance that leaks is replaced before it can fail a call that needs little. Garbage
	// alone takes a worker to three quarters of its budget.
	roomy := end.worker.Meter == nil || end.usage.Memory < r.limits.Memory/8*7
	if !r.fresh && end.sound(failure) && end.refusal == nil && !end.Spent && !end.Unanswered && roomy && !r.vault.Worn() {
		p.keep(end.worker)
		return failure
	}
	p.sandbox.workers.Discard(end.worker)
	if r.fresh {
		r.after = func() {
			l := &loader{Plugin: p}
			if _, err := l.load(context.WithoutCancel(r.trail.ctx), r); err == nil { // or else the next call meets the error
				p.keep(l.worker)
			}
		}
	}
	return failure
}

// A loader is the lender of a run that makes an instance.
type loader struct {
	*Plugin
	worker *pool.Worker
}

// load sets l.worker, unless it fails. call, if not nil, is the run that was admitted for it.
func (l *loader) load(ctx context.Context, call *run) (*Result, error) {
	r := &run{sandbox: l.sandbox, lender: l, project: &l.project, plugin: l.Plugin}
	if call != nil {
		r.ticket = call.ticket
	}
	res, err := r.do(ctx, nil)
	if err != nil && l.worker != nil {
		l.sandbox.workers.Discard(l.worker)
		l.worker = nil
	}
	return res, err
}

func (l *loader) configure([]RunOption) (options, *Error) {
	o := l.options
	if err := o.forOneRun(); err != nil {
		return o, err
	}
	if o.vault != nil {
		o.vault = redact.NewVault()
	}
	return o, o.problems.err()
}

func (l *loader) lend(ctx context.Context, r *run) (*pool.Worker, *Error) {
	return l.sandbox.take(ctx, reuseKey{limits: r.limits})
}

func (l *loader) takeBack(r *run, end *ending, failure *Error) *Error {
	l.worker = end.worker
	l.worker.Vault = r.vault
	if failure == nil && (end.Spent || end.Unanswered) {
		return &Error{Kind: ErrException, Name: "Error", Message: "the plugin exited while it was loading"}
	}
	return failure
}
