package files

import (
	"context"
	"errors"
	"path"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// Limits are the fields of sandbox.Limits that bound file operations.
type Limits struct {
	FileOps             int
	DataSize, DiskWrite int64
	ClockStep           time.Duration
}

// A service is one run's view of the mounts. Its operations run one at a time,
// in the script's order, so a script cannot race against itself.
type service struct {
	policy *Policy
	limits Limits
	report func(broker.Event)
	ops    *broker.Allowance
	last   chan struct{} // closed when the latest call is over
	turn   chan struct{} // full while an operation runs; guards the fields below

	scratch map[*Mount]*memoryNode
	written int64
	created int
}

// Open returns the service for one run, which reports each call before answering it.
func (p *Policy) Open(limits Limits, report func(broker.Event)) broker.Service {
	s := &service{
		policy: p, limits: limits, report: report, ops: broker.NewAllowance(int64(limits.FileOps)),
		last: make(chan struct{}), turn: make(chan struct{}, 1), scratch: map[*Mount]*memoryNode{},
	}
	close(s.last)
	return s
}

// Close has nothing to release: no descriptor outlives its operation.
func (s *service) Close() int { return int(s.ops.Used()) }

// An operation is one call in progress.
type operation struct {
	*service
	wire.FileRequest
	ctx  context.Context
	data []byte

	syscall string // that Node would blame for a failure
	changes bool
	subject string      // the script's path that is being judged
	opened  []directory // closed when the operation ends
	visited int         // entries looked at

	result wire.FileResult
	body   []byte
	bytes  int64 // written
}

// A method is how one kind of request is served.
type method struct {
	run     func(*operation) error
	syscall string
	changes bool
}

func methodFor(op string) method {
	switch op {
	case "readFile":
		return method{(*operation).readFile, "open", false}
	case "readdir":
		return method{(*operation).readdir, "scandir", false}
	case "stat", "lstat":
		return method{(*operation).stat, op, false}
	case "access", "exists":
		return method{(*operation).access, "access", false}
	case "realpath":
		return method{(*operation).realpath, op, false}
	case "writeFile", "appendFile":
		return method{(*operation).writeFile, "open", true}
	case "copyFile":
		return method{(*operation).copyFile, "copyfile", true}
	case "mkdir":
		return method{(*operation).mkdir, op, true}
	case "rm":
		return method{(*operation).rm, op, true}
	case "rmdir", "unlink":
		return method{(*operation).remove, op, true}
	case "rename":
		return method{(*operation).rename, op, true}
	}
	return method{}
}

func (s *service) Call(call *wire.Call) (broker.Task, error) {
	o := &operation{service: s, data: call.Body}
	if err := wire.Unmarshal(call.Args, &o.FileRequest); err != nil {
		return nil, err
	}
	m := methodFor(o.Op)
	if m.run == nil {
		return nil, errors.New("an unknown file operation")
	}
	if sent := int64(len(call.Body)); sent != o.Size && (sent != 0 || o.Size <= s.limits.DataSize) {
		return nil, errors.New("file data that is not of its stated size")
	}
	o.syscall, o.changes, o.subject = m.syscall, m.changes, o.Path
	if err := s.count(); err != nil {
		return func(context.Context) broker.Answer { return o.finish(err, 0) }, nil
	}
	previous, done := s.last, make(chan struct{})
	s.last = done
	return func(ctx context.Context) (answer broker.Answer) {
		defer close(done)
		o.ctx = ctx
		start, err := time.Now(), errors.New("an FS ended its goroutine")
		defer func() { answer = o.finish(err, time.Since(start)) }()
		err = hook.Guard(func() error { return o.perform(m, previous) })
		return answer
	}, nil
}

func (s *service) count() error {
	if len(s.policy.mounts) == 0 {
		return refuse("EACCES", "this sandbox has no files", "Add a mount to Config.FS.Mounts, and set Config.Limits.FileOps.")
	}
	if !s.ops.Take(1) {
		return overLimit("EDQUOT", "FileOps", "the run has used its %d file operations", s.ops.Used())
	}
	return nil
}

func (o *operation) perform(m method, previous <-chan struct{}) error {
	select {
	case <-previous:
	case <-o.ctx.Done():
		return o.ctx.Err()
	}
	// An aborted call ends without waiting for those before it, so order alone
	// does not keep operations apart.
	select {
	case o.turn <- struct{}{}:
	case <-o.ctx.Done():
		return o.ctx.Err()
	}
	defer func() {
		for _, d := range o.opened {
			d.close()
		}
		<-o.turn
	}()
	if err := o.ctx.Err(); err != nil {
		return err
	}
	return m.run(o)
}

// finish reports the operation, and words its answer.
func (o *operation) finish(err error, took time.Duration) broker.Answer {
	var answer broker.Answer
	target, paths := o.target(o.Path), "'"+printable(o.Path)+"'"
	if o.Op == "rename" || o.Op == "copyFile" {
		target, paths = target+" -> "+o.target(o.Dest), paths+" -> '"+printable(o.Dest)+"'"
	}
	switch {
	case err == nil:
		answer.Body = o.body
	case errors.Is(err, errRmDir):
		o.result = wire.FileResult{Errno: 21, Syscall: "rm"}
		answer.Fault = wire.Fault{Code: "ERR_FS_EISDIR", Message: "Path is a directory: rm returned EISDIR (is a directory) " + printable(o.Path)}
	default:
		f := describe(err)
		o.result = wire.FileResult{Errno: f.errno, Syscall: o.syscall}
		answer.Fault = wire.Fault{Code: f.code, Message: f.code + ": " + f.text + ", " + o.syscall + " " + paths}
		if r := asRefusal(err); r != nil {
			answer.Fault.Denied, answer.Fault.Hint, answer.Limit = true, r.hint, r.limit
			target = o.target(o.subject)
		}
	}
	answer.Result = wire.Marshal(&o.result)
	o.report(broker.Event{
		Service: wire.Files, Op: o.Op, Target: target, Fault: answer.Fault, Limit: answer.Limit,
		Changed: o.changes, Bytes: o.bytes + int64(len(answer.Body)), Duration: took,
	})
	return answer
}

// target is a script's path as the audit trail shows it.
func (o *operation) target(text string) string {
	if !path.IsAbs(text) {
		text = o.policy.WorkingDir() + "/" + text
	}
	return printable(path.Clean(text))
}
