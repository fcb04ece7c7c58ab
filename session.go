package sandbox

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/pool"
)

// A Session runs scripts one after another in one worker. Their top-level
// variables, functions, classes and imports last, and may be declared again, as in
// a REPL. Nothing executes between runs.
//
// Each run has its own time and counts. Limits.Memory is one budget for the whole
// Session. All of it is reserved from Admission.MaxMemory during a run. In between,
// the Session counts for what its worker was last metered to hold, or for all of it
// if the worker has no Meter.
//
// A Session ends with Close, after Admission.SessionIdle, when its worker is killed by
// a limit or a cancelled run, or when it gives way. Later runs then fail with an
// [ErrClosed] that gives the reason.
//
// Sessions give way when a run would not fit even after those now executing: no more
// of them than it needs, the least recently used idle ones first, from the caller who
// holds most, and never from one who holds less than the run's caller would. Failing
// that, a Session that has run before displaces its caller's others. So a lone caller
// whose Sessions all fit at their limits loses none. See also Admission.MaxSessions
// and Admission.MemoryPressure.
//
// It is safe for concurrent use; runs take turns, and Admission.MaxQueue bounds how
// many may wait for theirs.
type Session struct {
	sandbox *Sandbox
	options options // where each run's options start
	worker  *pool.Worker
	holding *admit.Holding

	turn    chan struct{} // holds a value while a run, or the teardown, has the worker
	life    context.Context
	end     context.CancelCauseFunc // its cause is an *Error
	expiry  *time.Timer
	release func()
}

// NewSession starts a Session. opts apply to each of its runs, which can narrow
// them further, except that the caller and Limits.Memory are fixed.
func (s *Sandbox) NewSession(ctx context.Context, opts ...RunOption) (*Session, error) {
	o, err := s.configure(opts)
	if o.fresh {
		err = cmp.Or(err, misplacedFresh())
	}
	if err = cmp.Or(err, o.forOneRun(), s.usable(ctx)); err != nil {
		return nil, err
	}
	opening := s.newTrail(ctx, o.caller)
	ctx, o.sessionID = opening.ctx, opening.ID
	session := &Session{sandbox: s, options: o, turn: make(chan struct{}, 1)}
	session.life, session.end = context.WithCancelCause(context.Background())
	if err = session.start(ctx); err != nil {
		session.end(err)
		opening.logRefusal(err)
		return nil, err
	}
	session.open()
	return session, nil
}

// start gets the Session its place and its worker, or neither.
func (s *Session) start(ctx context.Context) (err *Error) {
	defer s.sandbox.fitInstances() // it may reserve memory, or be refused for memory pressure
	var refused error
	if s.holding, refused = s.sandbox.gate.Open(ctx, s.options.caller, s.options.limits.Memory, s.evicted); refused != nil {
		return s.sandbox.admissionError(ctx, refused)
	}
	if s.worker, err = s.sandbox.take(ctx, reuseKey{limits: s.options.limits}); err != nil {
		s.holding.Close()
		return err
	}
	if s.worker.Meter == nil {
		if refused = s.holding.Fill(); refused != nil {
			s.sandbox.workers.Discard(s.worker)
			return s.sandbox.admissionError(ctx, refused)
		}
	}
	return nil
}

func (s *Session) evicted(bound string) {
	s.sandbox.counters.update(func(stats *Stats) { stats.EvictedSessions++ })
	s.end(sessionClosed("it was evicted to make room (Admission."+bound+")", nil))
}

func (s *Session) open() {
	s.sandbox.counters.update(func(stats *Stats) { stats.Sessions++ })
	idle := s.sandbox.policy.admission.SessionIdle
	s.expiry = time.AfterFunc(idle, func() { s.end(sessionClosed("it was idle for "+idle.String(), nil)) })
	unhook := s.sandbox.onClose(func() { s.end(closedError()) })
	s.release = sync.OnceFunc(func() {
		s.turn <- struct{}{}
		unhook()
		s.expiry.Stop()
		_, _ = s.worker.End()
		s.sandbox.workers.Discard(s.worker)
		s.holding.Close()
		s.sandbox.counters.update(func(stats *Stats) { stats.Sessions-- })
	})
	context.AfterFunc(s.life, s.release)
}

// Run is [Sandbox.Run], with the state that earlier runs left. A script that
// throws, or that is refused before it runs, keeps that state.
func (s *Session) Run(ctx context.Context, code string, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: s.sandbox, lender: s, code: code}).do(ctx, opts)
}

// Close kills the Session's worker, and returns when it is gone.
func (s *Session) Close() error {
	s.end(sessionClosed("Close was called", nil))
	s.release()
	return nil
}

func sessionClosed(reason string, cause error) *Error {
	return &Error{Kind: ErrClosed, Message: "the session has ended: " + reason, Hint: "Start a new session; this one's state is gone.", cause: cause}
}

// ended returns why the Session is over, or nil.
func (s *Session) ended() *Error {
	if reason, ok := errors.AsType[*Error](context.Cause(s.life)); ok {
		return reason.clone()
	}
	return nil
}

// A Session is the lender of its runs.

func (s *Session) configure(opts []RunOption) (options, *Error) {
	o := s.options
	if o.apply(opts); o.caller != s.options.caller || o.limits.Memory != s.options.limits.Memory {
		o.problems.addf("a run cannot change its Session's caller or Limits.Memory; give them to NewSession")
	} else if o.journal != nil {
		return o, misplacedJournal()
	}
	return o, o.problems.err()
}

func (s *Session) inTurn(ctx context.Context, _ *run, next func(context.Context, int64) *Error) *Error {
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	if !s.expiry.Stop() {
		<-s.life.Done() // it has just expired
	}
	if err := s.ended(); err != nil {
		return err
	}
	defer s.expiry.Reset(s.sandbox.policy.admission.SessionIdle)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(s.ended()) })()
	err := next(ctx, s.options.limits.Memory)
	if err != nil && errors.Is(err, admit.ErrGone) {
		return s.ended()
	}
	return err
}

func (s *Session) takeTurn(ctx context.Context) *Error {
	select {
	case s.turn <- struct{}{}:
		return nil
	default:
	}
	done, refused := s.holding.AwaitTurn()
	if refused != nil {
		return cmp.Or(s.ended(), s.sandbox.admissionError(ctx, refused))
	}
	defer done()
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-s.life.Done():
		return s.ended()
	case <-ctx.Done():
		return s.sandbox.usable(ctx)
	}
}

func (s *Session) lend(_ context.Context, r *run) (*pool.Worker, *Error) {
	s.pause(false)
	r.job.Session = true
	return s.worker, nil
}

// replace succeeds only in the first run, before which there is no state to lose.
func (s *Session) replace(ctx context.Context, end *ending) *Error {
	if s.worker.Jobs == 1 {
		if w, err := s.sandbox.take(ctx, reuseKey{limits: s.options.limits}); err == nil {
			s.sandbox.workers.Discard(s.worker)
			s.worker = w
			return nil
		}
	}
	return s.died(end)
}

func (s *Session) died(end *ending) *Error {
	s.end(sessionClosed("its worker died", end.err))
	return s.ended()
}

// takeBack ends the Session unless its worker is known to be sound.
func (s *Session) takeBack(r *run, end *ending, failure *Error) *Error {
	if end.undelivered() {
		return s.died(end)
	}
	if !end.sound(failure) {
		// Only the kind is passed on, so that errors.Is does not mistake a later
		// run's ErrClosed for the failure itself.
		reason, _ := r.policy.redactText(failure.Message, maxErrorText)
		s.end(sessionClosed("an earlier run was killed ("+string(failure.Kind)+"): "+reason, nil))
	}
	s.pause(true)
	if s.life.Err() == nil {
		s.holding.Settle(s.worker.Holds(r.limits.Memory))
	} else {
		s.holding.Settle(0) // its worker is being killed, so nobody need give way for it
	}
	return failure
}

// pause makes sure that even a worker that has been taken over does nothing between runs.
func (s *Session) pause(stop bool) {
	if s.worker.Pause != nil {
		_ = s.worker.Pause(stop) // a worker that has died is noticed by the next run
	}
}
