package sandbox

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Session runs scripts one after another in one worker. Their top-level
// variables, functions, classes and imports last, and may be declared again, as in
// a REPL. Nothing executes between runs.
//
// Each run has its own time and counts. Limits.Memory is one budget for the whole
// Session, and is reserved from Admission.MaxMemory until the Session ends: with
// Close, after Admission.SessionIdle, or when its worker is killed by a limit or a
// cancelled run. Later runs then fail with an [ErrClosed] that gives the reason.
//
// It is safe for concurrent use; runs take turns.
type Session struct {
	sandbox *Sandbox
	id      string
	options options // where each run's options start
	vault   *redact.Vault
	worker  *pool.Worker

	turn    chan struct{} // holds a value while a run, or the teardown, has the worker
	life    context.Context
	end     context.CancelCauseFunc // its cause is an *Error
	expiry  *time.Timer
	release func()
}

// NewSession starts a Session. opts apply to each of its runs, which can narrow
// them further, except that the caller and Limits.Memory are fixed.
func (s *Sandbox) NewSession(ctx context.Context, opts ...RunOption) (*Session, error) {
	// A run that never executes, for its options and its record of a refusal.
	opening := &run{sandbox: s, id: newID()}
	if err := opening.configure(ctx, opts); err != nil {
		return nil, err
	}
	ctx = opening.withRunInfo(ctx)
	ticket, err := s.gate.Reserve(ctx, opening.caller, opening.limits.Memory)
	if err != nil {
		refusal := s.admissionError(ctx, err)
		opening.auditRefusal(refusal)
		return nil, refusal
	}
	w, err := s.workers.Take(ctx, reuseKey{}, s.policy.modules.sources)
	if err != nil {
		ticket.Leave()
		return nil, s.startError(ctx, err)
	}
	session := &Session{sandbox: s, id: opening.id, options: opening.options, vault: opening.result.vault, worker: w}
	session.open(ticket)
	return session, nil
}

func (s *Session) open(ticket *admit.Ticket) {
	s.sandbox.counters.update(func(stats *Stats) { stats.Sessions++ })
	s.turn = make(chan struct{}, 1)
	s.life, s.end = context.WithCancelCause(context.Background())
	idle := s.sandbox.policy.admission.SessionIdle
	s.expiry = time.AfterFunc(idle, func() { s.end(sessionClosed("it was idle for "+idle.String(), nil)) })
	unhook := s.sandbox.onClose(func() { s.end(closedError()) })
	s.release = sync.OnceFunc(func() {
		s.turn <- struct{}{}
		unhook()
		s.expiry.Stop()
		_, _ = s.worker.End()
		s.sandbox.workers.Discard(s.worker)
		ticket.Leave()
		s.sandbox.counters.update(func(stats *Stats) { stats.Sessions-- })
	})
	context.AfterFunc(s.life, s.release)
}

// Run is [Sandbox.Run], with the state that earlier runs left. A script that
// throws, or that is refused before it runs, keeps that state.
func (s *Session) Run(ctx context.Context, code string, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: s.sandbox, session: s, code: code}).do(ctx, opts)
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

// takeTurn waits for the worker. The caller must call endTurn unless it fails.
func (s *Session) takeTurn(ctx context.Context) *Error {
	select {
	case s.turn <- struct{}{}:
	case <-s.life.Done():
		return s.ended()
	case <-ctx.Done():
		return s.sandbox.usable(ctx)
	}
	if !s.expiry.Stop() {
		<-s.life.Done() // it has just expired
	}
	if err := s.ended(); err != nil {
		<-s.turn
		return err
	}
	return nil
}

func (s *Session) endTurn() {
	s.expiry.Reset(s.sandbox.policy.admission.SessionIdle)
	<-s.turn
}

// execute runs r on the Session's worker, and ends the Session unless the worker
// is known to be sound afterwards.
func (s *Session) execute(ctx context.Context, r *run) *Error {
	s.pause(false)
	r.job.Session = true
	end := r.converse(ctx, s.worker)
	// Before the first run there is no state to lose, so a dead spare is replaced.
	for attempt := 0; end.undelivered() && s.worker.Jobs == 1 && attempt < s.worker.Spares+maxDeadWorkers; attempt++ {
		w, err := s.sandbox.workers.Take(ctx, reuseKey{}, s.sandbox.policy.modules.sources)
		if err != nil {
			break
		}
		s.sandbox.workers.Discard(s.worker)
		s.worker = w
		end = r.converse(ctx, w)
	}
	if end.undelivered() {
		s.end(sessionClosed("its worker died", end.err))
		return s.ended()
	}
	failure := r.judge(ctx, s.worker, end)
	if end.stopped != nil || end.err != nil || end.breach != "" || end.Outcome == wire.OutOfMemory || failure != nil && failure.Kind == ErrInternal {
		// Only the kind is passed on, so that errors.Is does not mistake a later
		// run's ErrClosed for the failure itself.
		reason, _ := r.policy.redactText(failure.Message, maxErrorText)
		s.end(sessionClosed("an earlier run was killed ("+string(failure.Kind)+"): "+reason, nil))
	}
	s.pause(true)
	return failure
}

// pause makes sure that even a worker that has been taken over does nothing between runs.
func (s *Session) pause(stop bool) {
	if s.worker.Pause != nil {
		_ = s.worker.Pause(stop) // a worker that has died is noticed by the next run
	}
}
