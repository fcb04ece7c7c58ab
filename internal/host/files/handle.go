package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// This file is the life of a handle: from open to close, or to the end of the run.

const (
	// maxHandles bounds a run's open files. Each holds at most three descriptors.
	maxHandles = 64
	// closeWait is how long the end of a run waits for an operation, and then for its handles to close.
	closeWait = 100 * time.Millisecond
)

// A handle is a file that resolve has allowed, and that stays open between calls.
type handle struct {
	name               string // of the operation, as Check was told
	asked, real        location
	readable, writable bool
	file               io.ReadCloser // a writableFile, if writable
	size               int64         // when it was opened to read
	draft              *draft        // nil unless it is to replace the file

	// The run may end while an operation uses these.
	written atomic.Int64
	refused atomic.Bool // a refusal has been reported

	// The service's turn guards the rest.
	next              int64        // where a file that has no ReadAt stands
	readErr, writeErr error        // once set, the answer to every read or write
	mayStat           func() error // Check's one answer about fstat
}

func (h *handle) target() string { return printable(h.asked.String()) }

// handles is a run's open files. Whoever takes one out must release it.
type handles struct {
	mu    sync.Mutex
	open  map[int]*handle // nil until the run opens a file
	ended bool
}

func (t *handles) reserve() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == nil {
		t.open = map[int]*handle{}
	}
	if len(t.open) >= maxHandles {
		return refuse("EMFILE", fmt.Sprintf("a run may have at most %d files open", maxHandles), "Close each file, or let its stream end, before opening more.")
	}
	return nil
}

// add reports false if the run has ended.
func (t *handles) add(id int, h *handle) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ended {
		t.open[id] = h
	}
	return !t.ended
}

func (t *handles) get(id int) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.open[id]
}

func (t *handles) take(id int) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.open, id)
	return t.open[id]
}

// end admits no more handles, and reports whether the run has tried to open any.
func (t *handles) end() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = true
	return t.open != nil
}

func (t *handles) takeAll() map[int]*handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer clear(t.open)
	return maps.Clone(t.open)
}

// checkName is the Op that Check and the audit trail are given. A handle goes by the
// function that does the same to a whole file, so that a Check which lists what it
// refuses is not passed by a name that it does not know.
func checkName(q *wire.FileRequest) string {
	switch {
	case q.Op != "open":
		return q.Op
	case !q.Write:
		return "readFile"
	case q.Append:
		return "appendFile"
	}
	return "writeFile"
}

func (o *operation) open() error {
	if err := o.handles.reserve(); err != nil {
		return err
	}
	h := &handle{name: o.name, readable: o.Read || !o.Write, writable: o.Write}
	open := o.openToRead
	if o.Write {
		open = o.openToWrite
	}
	if err := open(h); err != nil {
		h.release()
		return err
	}
	if !o.handles.add(o.id, h) {
		h.release()
		return errCutOff
	}
	o.handle, o.result.Handle = h, o.id
	return nil
}

func (o *operation) openToRead(h *handle) error {
	p, err := o.find(o.Path, 0)
	if err != nil {
		return err
	}
	if p.kind == wire.Directory {
		o.syscall = "read"
		return syscall.EISDIR
	}
	f, err := p.dir.open(p.name)
	if err == nil {
		h.asked, h.real, h.file, h.size = p.asked, p.real, f, p.size
	}
	return err
}

func (o *operation) openToWrite(h *handle) error {
	p, err := o.resolve(o.Path, o.writeIntent())
	if err != nil {
		return err
	}
	if h.readable {
		o.name = "readFile"
		if err := o.ask(p.asked, p.real, false); err != nil {
			return err
		}
		o.name = h.name
	}
	if !p.exists() && !o.Create {
		return syscall.ENOENT
	}
	if err := o.canHoldFile(p); err != nil {
		return err
	}
	if err := o.spend(p.real.mount, 0, p.missing); err != nil {
		return err
	}
	h.asked, h.real = p.asked, p.real
	c := content{perm: fs.FileMode(o.Mode & filePerm), exclusive: o.Exclusive || o.Append}
	if !o.Append {
		return o.startDraft(h, p, c)
	}
	if !p.exists() {
		// Another run may have just made the file.
		if err := p.writable().replace(o.ctx, p.name, c); err != nil && (o.Exclusive || !errors.Is(err, fs.ErrExist)) {
			return err
		}
	}
	f, err := p.writable().openAppend(p.name, h.readable)
	if err == nil {
		h.file = f
	}
	return err
}

func (o *operation) closeHandle() error {
	h := o.handles.take(o.Handle)
	if h == nil {
		return syscall.EBADF
	}
	var err error
	lost := h.writeErr // which the script has been told of
	defer func() {
		h.release()
		o.reportHandle(h, cmp.Or(lost, err))
	}()
	switch {
	case h.writable && o.Write && lost == nil:
		err = o.keep(h)
	case h.draft != nil:
		lost = cmp.Or(lost, errCutOff)
	}
	return err
}

// keep closes a file that was written, and puts a draft in its place.
func (o *operation) keep(h *handle) error {
	f := h.file.(writableFile)
	h.file = nil
	var err error
	if o.Flush {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close(), o.ctx.Err()); err != nil || h.draft == nil {
		return err
	}
	return h.draft.publish()
}

// release lets go of all that h holds.
func (h *handle) release() {
	if h.file != nil {
		h.file.Close()
	}
	if h.draft != nil {
		h.draft.discard()
	}
}

func (s *service) reportHandle(h *handle, err error) {
	e := broker.Event{Service: wire.Files, Op: h.name, Target: h.target(), Changed: h.writable, Bytes: h.written.Load()}
	if err != nil {
		e.Fault.Code = describe(err).code
	}
	s.report(e)
}

// closeHandles releases what the script left open. An operation that is blocked has
// its file closed under it, and a file that blocks in Close holds up no other.
func (s *service) closeHandles() {
	if !s.handles.end() {
		return
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-time.After(closeWait):
	}
	var releases []<-chan error
	for _, h := range s.handles.takeAll() {
		var lost error
		if h.draft != nil {
			lost = errCutOff
		}
		s.reportHandle(h, lost)
		if !h.real.mount.Scratch { // which goes as a whole
			releases = append(releases, hook.Go(func() error { h.release(); return nil }))
		}
	}
	late := time.After(closeWait)
	for _, released := range releases {
		select {
		case <-released:
		case <-late:
			return
		}
	}
}
