// Package worker is the untrusted side: it takes jobs from the host, compiles
// them and runs them.
package worker

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/analyze"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/builtin/modules"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/engine"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// anySize is the limit on a frame from the host, which the worker trusts.
const anySize = math.MaxUint32

type server struct {
	in  *wire.Reader
	out *wire.Writer
	// limitMemory is called with the first job's budget, which later jobs share.
	limitMemory func(budget int64) error
	// overdrawn, if set, reports memory that was allocated but never touched.
	overdrawn func(budget int64) bool
	hungUp    func()
	// prepared, if set, is called when preparing has added to the idle worker.
	prepared func()

	send  func(wire.Message)
	jobs  chan *job
	realm *realm.Realm // unused so far, made ahead of the job
	// session, once a job has asked for one, has taken over realm.
	session *engine.Session

	// The last script compiled. A Program sends the same one many times.
	source string
	unit   *compile.Unit
}

// A job is a wire.Job and the messages from the host that belong to it.
type job struct {
	*wire.Job
	prepare *wire.Prepare // in place of a Job
	ctx     context.Context
	cancel  context.CancelFunc
	proceed chan bool
	replies chan *wire.Reply
}

// ServeInProcess serves conn in the host's own process, with no confinement,
// until conn is closed.
func ServeInProcess(conn io.ReadWriteCloser) {
	defer conn.Close()
	s := &server{in: wire.NewReader(conn), out: wire.NewWriter(conn), hungUp: func() {}}
	if _, err := s.in.Read(anySize); err == nil {
		_ = s.serve(conn, &wire.Hello{}) // the host sees the stream end
	}
}

func (s *server) serve(out io.Writer, hello *wire.Hello) error {
	hello.Version = wire.Version
	if _, err := io.WriteString(out, wire.Magic); err != nil {
		return err
	}
	if err := s.out.Write(hello); err != nil {
		return err
	}
	s.realm = realm.New(builtin.Catalog()) // while the host answers
	// Errors are ignored: when the stream breaks, listen ends the job.
	s.send = func(m wire.Message) { _ = s.out.Write(m) }
	s.jobs = make(chan *job, 1)
	go s.listen()
	for j := range s.jobs {
		if j.prepare != nil {
			s.prepare(j.prepare)
			continue
		}
		if s.limitMemory != nil {
			if err := s.limitMemory(j.Memory); err != nil {
				return err
			}
			s.limitMemory = nil
		}
		done := s.do(j)
		if s.overdrawn != nil && s.overdrawn(j.Memory) {
			done = &wire.Done{Outcome: wire.OutOfMemory}
		}
		if err := s.out.Write(done); err != nil {
			return err
		}
		if !j.Last && !j.Session {
			s.realm = realm.New(builtin.Catalog())
		}
	}
	return nil
}

// listen hands the host's messages to the job that they are for.
func (s *server) listen() {
	defer close(s.jobs)
	current := &job{cancel: func() {}}
	for {
		m, err := s.in.Read(anySize)
		if err != nil {
			current.cancel()
			s.hungUp()
			return
		}
		switch m := m.(type) {
		case *wire.Prepare:
			s.jobs <- &job{prepare: m}
		case *wire.Job:
			current.cancel()
			current = &job{Job: m, proceed: make(chan bool, 1), replies: make(chan *wire.Reply, wire.MaxCalls)}
			current.ctx, current.cancel = context.WithCancel(context.Background())
			s.jobs <- current
		case *wire.Proceed:
			current.proceed <- m.Run
		case *wire.Reply:
			current.replies <- m
		case *wire.Interrupt:
			current.cancel()
		}
		if !s.in.Buffered() {
			runtime.Gosched() // the job comes before a read that will most likely find nothing
		}
	}
}

func (s *server) do(j *job) (done *wire.Done) {
	defer func() {
		if cause := recover(); cause != nil {
			done = engine.Crash(cause)
		}
	}()
	analysis, err := s.compile(j)
	if err != nil {
		return syntaxFailure(err)
	}
	if j.Review == wire.ReviewAlways || j.Review == wire.ReviewFindings && len(analysis.Findings) > 0 {
		s.send(analysis)
		select {
		case run := <-j.proceed:
			if !run {
				return &wire.Done{}
			}
		case <-j.ctx.Done():
			return &wire.Done{Outcome: wire.Interrupted}
		}
	}
	host := loop.Host{Send: s.send, Replies: j.replies, Interrupt: j.ctx.Done()}
	if j.Session {
		return s.session.Run(j.ctx, s.unit, j.Job, host)
	}
	return engine.Run(j.ctx, s.realm, s.unit, j.Job, host)
}

// compile sets s.unit. The analysis is nil if the host has not asked for one.
func (s *server) compile(j *job) (analysis *wire.Analysis, err error) {
	var options compile.Options
	switch {
	case j.Session:
		if s.session == nil {
			s.session = engine.NewSession(s.realm)
		}
		options.Session, s.unit = s.session.Next(), nil
	case s.session != nil: // a job from outside the Session must see nothing of it
		s.session, s.unit, s.realm = nil, nil, realm.New(builtin.Catalog())
	}
	if j.Review != wire.ReviewNever {
		options.Inspect = func(tree compile.Tree) {
			analysis = analyze.Script(tree, func(name string) bool { return modules.Available(builtin.Catalog(), j.Job, name) })
		}
	} else if s.unit != nil && s.source == j.Source {
		return nil, nil
	}
	s.source = j.Source
	s.unit, err = compile.Script(j.Source, options)
	return analysis, err
}

func syntaxFailure(err error) *wire.Done {
	syntax := &compile.SyntaxError{Message: err.Error()}
	errors.As(err, &syntax)
	return &wire.Done{Outcome: wire.SyntaxError, Failure: wire.Failure{
		Name:    "SyntaxError",
		Message: realm.Clip(syntax.Message, wire.MaxErrorText),
		Hint:    realm.Clip(syntax.Hint, wire.MaxErrorText),
		Line:    syntax.Line,
		Column:  syntax.Column,
	}}
}
