// Package worker is the untrusted side: it takes jobs from the host, compiles
// them and runs them.
package worker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"runtime"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/analyze"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/runner"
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
	// trimmed is the memory held after the last Trim. The next one sets lastHeld to what
	// the modules that were compiled in between have added.
	trimmed  int64
	lastHeld *int64

	send  func(wire.Message)
	jobs  chan *job
	realm *realm.Realm // unused so far, made ahead of the job
	// One of these, once a job has asked for it, has taken over realm.
	session  *runner.Session
	instance *runner.Instance

	// The last script compiled. A Program sends the same one many times.
	source, extension string
	unit              *compile.Unit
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

func newJob(m *wire.Job) *job {
	j := &job{Job: m, proceed: make(chan bool, 1), replies: make(chan *wire.Reply, wire.MaxCalls)}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	return j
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

func (s *server) greet(out io.Writer, hello *wire.Hello) error {
	hello.Version = wire.Version
	if _, err := io.WriteString(out, wire.Magic); err != nil {
		return err
	}
	return s.out.Write(hello)
}

func (s *server) serve(out io.Writer, hello *wire.Hello) error {
	hello.Unsupported = cmp.Or(hello.Unsupported, unsupported())
	if err := s.greet(out, hello); err != nil || hello.Unsupported != "" {
		return err
	}
	s.realm = realm.New(builtin.Catalog()) // while the host answers
	// Errors are ignored: when the stream breaks, listen ends the job.
	s.send = func(m wire.Message) { _ = s.write(m) }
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
		if err := s.write(done); err != nil {
			return err
		}
		if !j.Last && !j.Session {
			s.realm = realm.New(builtin.Catalog())
		}
	}
	return nil
}

// write sends m, after what a durable run has put on its tape.
func (s *server) write(m wire.Message) error {
	if s.realm.Loop != nil {
		if tape := s.realm.Loop.Tape(); tape != nil {
			return s.out.Write(tape, m)
		}
	}
	return s.out.Write(m)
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
			current = newJob(m)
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
			done = runner.Crash(cause)
		}
	}()
	if j.Task == wire.CallExport {
		s.realm.Begin(j.Job, s.host(j))
		return s.instance.Call(j.ctx, s.realm)
	}
	if s.instance != nil || s.session != nil && (!j.Session || j.Task != wire.RunScript) { // another job must see nothing of them
		s.instance, s.session, s.unit, s.realm = nil, nil, nil, realm.New(builtin.Catalog())
	}
	s.realm.Begin(j.Job, s.host(j))
	switch j.Task {
	case wire.Load:
		s.instance = new(runner.Instance)
		return s.instance.Load(j.ctx, s.realm)
	case wire.RunProject:
		return runner.Run(j.ctx, s.realm, nil)
	}
	analysis, err := s.compile(j)
	switch {
	case err != nil:
		return syntaxFailure(err)
	case j.Review.Wants(analysis) && !s.realm.Loop.Review(analysis):
		if j.ctx.Err() != nil {
			return &wire.Done{Outcome: wire.Interrupted}
		}
		return &wire.Done{}
	case j.Session:
		return s.session.Run(j.ctx, s.unit)
	}
	return runner.Run(j.ctx, s.realm, s.unit)
}

func (s *server) host(j *job) loop.Host {
	return loop.Host{Send: s.send, Replies: j.replies, Interrupt: j.ctx.Done(), Review: func(a *wire.Analysis) bool {
		if j.ctx.Err() != nil { // imports that were cut off would seem to be missing
			return false
		}
		s.send(a)
		select {
		case run := <-j.proceed:
			return run
		case <-j.ctx.Done():
			return false
		}
	}}
}

// compile sets s.unit. The analysis is nil if the host has not asked for one.
func (s *server) compile(j *job) (analysis *wire.Analysis, err error) {
	options := compile.Options{Name: compile.ScriptName}
	if j.Session {
		if s.session == nil {
			s.session = runner.NewSession(s.realm)
		}
		options, s.unit = s.session.Next(), nil
	}
	options.Language = compile.LanguageOf(j.Extension)
	if j.Review != wire.ReviewNever {
		options.Inspect = func(tree compile.Tree) {
			setting := analyze.Setting{Find: modules.Script(s.realm, nil).Find, AllowEval: j.AllowEval}
			if j.Lint {
				setting.Lacks = func(path []string) (string, bool) { return runner.Lacks(s.realm, path) }
			}
			analysis = analyze.Script(tree, setting)
		}
	} else if s.unit != nil && s.source == j.Source && s.extension == j.Extension {
		return nil, nil
	}
	s.source, s.extension = j.Source, j.Extension
	s.unit, err = compile.File(j.Source, options)
	return analysis, err
}

func syntaxFailure(err error) *wire.Done {
	syntax := &compile.SyntaxError{Message: err.Error()}
	errors.As(err, &syntax)
	return &wire.Done{Outcome: wire.SyntaxError, Failure: wire.Failure{
		Name:    "SyntaxError",
		Message: plaintext.Clip(syntax.Message, wire.MaxErrorText),
		Hint:    plaintext.Clip(syntax.Hint, wire.MaxErrorText),
		Line:    syntax.Line,
		Column:  syntax.Column,
	}}
}
