package files

import (
	"context"
	"errors"
	"path"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

// Limits are the fields of sandbox.Limits that bound file operations.
type Limits struct {
	FileOps             int
	DataSize, DiskWrite int64
	ClockStep           time.Duration
	Streamed            *broker.Allowance // StreamSize, which the run's services share
}

// A service is one run's view of the mounts. Its operations run one at a time,
// in the script's order, so a script cannot race against itself.
type service struct {
	policy  *Policy
	limits  Limits
	report  func(broker.Event)
	ops     *broker.Allowance
	handles handles
	opens   map[int]subject // by ID, in a run with a journal
	last    chan struct{}   // closed when the latest call is over
	turn    chan struct{}   // full while an operation runs; guards the fields below

	scratch map[*Mount]*memoryNode
	written int64
	created int
}

// Open returns the service for one run, which reports each operation before its last answer.
func (p *Policy) Open(limits Limits, report func(broker.Event)) broker.Service {
	s := &service{
		policy: p, limits: limits, report: report, ops: broker.NewAllowance(int64(limits.FileOps)),
		last: make(chan struct{}), turn: make(chan struct{}, 1), scratch: map[*Mount]*memoryNode{},
	}
	close(s.last)
	return s
}

// Close closes the handles. No other descriptor outlives its operation.
func (s *service) Close() int {
	s.closeHandles()
	return int(s.ops.Used())
}

// An operation is one call in progress.
type operation struct {
	*service
	wire.FileRequest
	ctx  context.Context
	id   int
	data []byte

	name    string  // for Check and the audit trail
	handle  *handle // that it opened, or is done to
	syscall string  // that Node would blame for a failure
	changes bool
	subject string      // the script's path that is being judged
	opened  []directory // closed when the operation ends
	visited int         // entries looked at

	result wire.FileResult
	body   []byte
	bytes  int64    // written
	counts [2]int64 // what it added to written and created
	saved  []byte   // see broker.Answer
}

// A method is how one kind of request is served.
type method struct {
	run     func(*operation) error
	syscall string
	changes bool
}

var methods = map[string]method{
	"readFile":   {(*operation).readFile, "open", false},
	"readdir":    {(*operation).readdir, "scandir", false},
	"stat":       {(*operation).stat, "stat", false},
	"lstat":      {(*operation).stat, "lstat", false},
	"access":     {(*operation).access, "access", false},
	"exists":     {(*operation).access, "access", false},
	"realpath":   {(*operation).realpath, "realpath", false},
	"writeFile":  {(*operation).writeFile, "open", true},
	"appendFile": {(*operation).writeFile, "open", true},
	"copyFile":   {(*operation).copyFile, "copyfile", true},
	"mkdir":      {(*operation).mkdir, "mkdir", true},
	"rm":         {(*operation).rm, "rm", true},
	"rmdir":      {(*operation).remove, "rmdir", true},
	"unlink":     {(*operation).remove, "unlink", true},
	"rename":     {(*operation).rename, "rename", true},
	"open":       {(*operation).open, "open", false},
	"read":       {(*operation).readHandle, "read", false},
	"write":      {(*operation).writeHandle, "write", true},
	"fstat":      {(*operation).statHandle, "fstat", false},
	"close":      {(*operation).closeHandle, "close", false},
}

// canChange reports whether q can change a file.
func canChange(q *wire.FileRequest) bool {
	return methods[q.Op].changes || q.Write && (q.Op == "open" || q.Op == "close")
}

// onHandle reports whether the call is a part of the operation that opened its handle.
func (o *operation) onHandle() bool {
	return o.Op == "read" || o.Op == "write" || o.Op == "fstat" || o.Op == "close"
}

func (s *service) Call(call *wire.Call) (broker.Task, error) {
	o := &operation{service: s, id: call.ID, data: call.Body}
	if err := wire.Unmarshal(call.Args, &o.FileRequest); err != nil {
		return nil, err
	}
	m, ok := methods[o.Op]
	if !ok {
		return nil, errors.New("an unknown file operation")
	}
	if sent := int64(len(call.Body)); sent != o.Size && (sent != 0 || o.Size <= s.limits.DataSize) {
		return nil, errors.New("file data that is not of its stated size")
	}
	o.name, o.syscall, o.changes, o.subject = checkName(&o.FileRequest), m.syscall, canChange(&o.FileRequest), o.Path
	if o.onHandle() {
		if !o.inBounds() {
			return nil, errors.New("a read or a write beyond its bounds")
		}
	} else if err := s.count(); err != nil {
		return func(context.Context) broker.Answer { return o.finish(err, 0) }, nil
	}
	previous, done := s.last, make(chan struct{})
	s.last = done
	return func(ctx context.Context) (answer broker.Answer) {
		defer close(done)
		o.ctx = ctx
		start, err := time.Now(), errors.New("an FS ended its goroutine")
		defer func() { answer = o.finish(err, time.Since(start)) }()
		err = hook.Guard(func() error { return o.perform(o.do, previous) })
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

func (o *operation) perform(work func() error, previous <-chan struct{}) error {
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
	return share.Blocking(o.ctx, work)
}

// do is the operation itself, in its turn.
func (o *operation) do() error {
	if o.onHandle() {
		if err := o.findHandle(); err != nil {
			return err
		}
	}
	written, created := o.written, o.created
	defer func() { o.counts = [2]int64{o.written - written, int64(o.created - created)} }()
	return methods[o.Op].run(o)
}

// finish reports the operation, and words its answer.
func (o *operation) finish(err error, took time.Duration) broker.Answer {
	answer := broker.Answer{Counts: o.counts, Saved: o.saved}
	target, paths := o.target(o.Path), " '"+printable(o.Path)+"'"
	if o.handle != nil {
		o.subject, target = o.handle.asked.String(), o.handle.target()
	}
	if o.onHandle() {
		paths = ""
	}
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
		answer.Fault = wire.Fault{Code: f.code, Message: f.code + ": " + f.text + ", " + o.syscall + paths}
		if r := asRefusal(err); r != nil {
			answer.Fault.Denied, answer.Fault.Hint, answer.Limit = true, r.hint, r.limit
			target = o.target(o.subject)
		}
	}
	answer.Result = wire.Marshal(&o.result)
	// A handle's release is reported, and besides that only its first refusal.
	if o.handle != nil && (!answer.Fault.Denied || o.handle.refused.Swap(true)) || o.handle == nil && o.onHandle() {
		return answer
	}
	o.report(broker.Event{
		Service: wire.Files, Op: o.name, Target: target, Fault: answer.Fault, Limit: answer.Limit,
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
