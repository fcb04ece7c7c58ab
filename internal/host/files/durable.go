package files

import (
	"bytes"
	"context"
	"errors"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// This file is what a journal needs. Three things live only in the host, and are made again from
// the calls of an earlier attempt: scratch mounts, open handles, and the drafts that those write.

// A subject is what a journal needs to know of the file that a call is about. It is small, since
// one is kept for each open in the record.
type subject struct {
	target                           string
	opened, appends, writes, scratch bool
}

// request decodes a call. For one on a handle, the subject is that of its open.
func (s *service) request(c *wire.Call) (*operation, subject) {
	o := &operation{service: s, id: c.ID, data: c.Body}
	_ = wire.Unmarshal(c.Args, &o.FileRequest) // Call refuses what is malformed
	if o.onHandle() {
		return o, s.opens[o.Handle]
	}
	path := o.Path
	if o.Op == "copyFile" {
		path = o.Dest
	}
	l, err := s.policy.locate(path)
	return o, subject{o.target(o.Path), o.Op == "open", o.Append, canChange(&o.FileRequest), err == nil && l.mount.Scratch}
}

// Describe implements broker.Durable.
func (s *service) Describe(c *wire.Call) broker.Description {
	o, about := s.request(c)
	d := broker.Description{Op: o.Op, Target: about.target, Ordered: true}
	if o.onHandle() {
		d.Handle, d.Closes = o.Handle, o.Op == "close"
	} else if about.opened {
		if s.opens == nil {
			s.opens = map[int]subject{}
		}
		s.opens[c.ID] = about
	}
	// A draft has no effect until it is closed, and an append has none after its writes.
	drafting := about.opened && about.appends == (o.Op == "close")
	if canChange(&o.FileRequest) && !drafting && !about.scratch {
		d.Effect = broker.Once
	}
	return d
}

// Resume implements broker.Durable.
func (s *service) Resume(c *wire.Call, recorded broker.Answer, how broker.Resumption) broker.Task {
	o, about := s.request(c)
	if !o.onHandle() && recorded.Limit != "FileOps" && len(s.policy.mounts) > 0 {
		s.ops.Add(1)
	}
	scratch, again := about.scratch && about.writes, false
	switch {
	case !how.Restore || recorded.Fault.Code != "" || methods[o.Op].run == nil || o.onHandle() && !o.inBounds():
	case scratch:
		if again = true; o.Op == "copyFile" {
			o.FileRequest, o.data = wire.FileRequest{Op: "writeFile", Path: o.Dest, Mode: filePerm}, recorded.Saved
		}
	case about.opened && how.Open && about.appends:
		again, o.Create, o.Exclusive = o.Op == "open", false, false
	case about.opened && how.Open:
		again = o.Op != "close"
	}
	if o.Op == "read" && !o.Whole && !again {
		s.limits.Streamed.Add(int64(len(recorded.Body)))
	}
	o.name, o.subject = checkName(&o.FileRequest), o.Path
	previous, done := s.last, make(chan struct{})
	s.last = done
	return func(ctx context.Context) broker.Answer {
		defer close(done)
		o.ctx = ctx
		err := hook.Guard(func() error { return o.perform(func() error { return o.restore(recorded, again) }, previous) })
		if err == nil || !scratch || !again { // a handle that is lost fails when it is next used
			return broker.Answer{}
		}
		f := describe(err)
		return broker.Answer{Reply: wire.Reply{Fault: wire.Fault{Code: f.code, Message: about.target + ": " + f.text}}}
	}
}

// restore counts a recorded operation, and leaves the handles as it left them.
func (o *operation) restore(recorded broker.Answer, again bool) (err error) {
	written, created := o.written+recorded.Counts[0], o.created+int(recorded.Counts[1])
	defer func() { o.written, o.created = written, created }()
	lost, failed := o.Op == "close", recorded.Fault.Code != ""
	switch h := o.handles.get(o.Handle); {
	case again:
		// If a file has changed, the rest of it would not fit its start.
		err = o.do()
		lost = o.onHandle() && (err != nil || !bytes.Equal(o.body, recorded.Body))
	case o.Op == "write" && failed && h != nil && recorded.Fault.Code != broker.CodeCutOff:
		h.writeErr = errors.New("a write failed in an earlier attempt")
	case (o.Op == "unlink" || o.Op == "rm") && !failed && o.handles.drafter(func(location) bool { return true }) != nil:
		if p, err := o.resolve(o.Path, keepLink); err == nil && p.drafter != nil {
			p.drafter.draft.removed = true
		}
	}
	if !lost {
		return err
	}
	if h := o.handles.take(o.Handle); h != nil {
		h.release()
	}
	return err
}
