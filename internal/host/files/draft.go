package files

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/sandbox/sandbox/internal/wire"
)

// A draft is the temporary file that a handle writes. It takes the place of the old
// file when the script closes the handle, and in no other way.
type draft struct {
	dir        writableDirectory
	held       []directory // dir, and its mount, which dir may depend on
	temp, name string
	content

	size    int64
	same    bool // it is a copy of the old file, and has not been written to
	removed bool // the script has removed the path
}

func (o *operation) startDraft(h *handle, p *place, c content) error {
	f, temp, err := p.writable().draft(p.name, c)
	if err != nil {
		return err
	}
	// The walk has left the directories from the mount to p.dir open.
	last := len(o.opened) - 1
	d := &draft{dir: p.writable(), held: []directory{o.opened[last]}, temp: temp, name: p.name, content: c}
	if o.opened = o.opened[:last]; last > 0 {
		d.held, o.opened = append(d.held, o.opened[0]), o.opened[1:]
	}
	h.file, h.draft = f, d
	if o.Truncate || !p.exists() {
		return nil
	}
	d.same = true
	return o.copyOld(h, p)
}

// copyOld starts a draft with what the file holds, at the cost of writing it.
func (o *operation) copyOld(h *handle, p *place) error {
	if err := o.spend(p.real.mount, p.size, nil); err != nil {
		return err
	}
	old, err := p.dir.open(p.name)
	if err != nil {
		return err
	}
	defer old.Close()
	const piece = 256 << 10
	for d := h.draft; d.size < p.size && err == nil; {
		var n int64
		if err = o.work(piece); err == nil {
			n, err = io.CopyN(h.file.(writableFile), old, min(piece, p.size-d.size))
		}
		d.size += n
	}
	return err
}

func (d *draft) publish() error {
	if d.same || d.removed {
		return nil
	}
	return d.dir.publish(d.temp, d.name, d.content)
}

func (d *draft) discard() {
	_ = d.dir.remove(d.temp, wire.RegularFile) // it is gone already if it was renamed
	for _, dir := range d.held {
		dir.close()
	}
}

// drafter returns a handle that has a draft for a location that matches, if any.
func (t *handles) drafter(matches func(location) bool) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.open {
		if h.draft != nil && !h.draft.removed && matches(h.real) {
			return h
		}
	}
	return nil
}

// seeDraft makes p the draft that this run has for it, if any, so that a script reads
// what it has written. A change that the draft would undo at its close is refused.
func (o *operation) seeDraft(p *place, how intent) (err error) {
	h := o.handles.drafter(func(l location) bool { return l.mount == p.real.mount && slices.Equal(l.names, p.real.names) })
	if h == nil {
		return nil
	}
	creates := o.Exclusive && (o.name == "writeFile" || o.name == "appendFile" || o.name == "copyFile") // and so fails
	if how&toWrite != 0 && o.changes && !creates && o.Op != "unlink" && o.Op != "rm" {
		return errDrafted
	}
	p.drafter, p.name, p.missing = h, h.draft.temp, nil
	p.fileInfo, err = p.dir.lstat(p.name)
	return err
}

// removeDraft removes a file that is being written. The handle goes on, as on Unix.
func (p *place) removeDraft() error {
	d := p.drafter.draft
	if err := p.writable().remove(d.name, wire.RegularFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.removed = true
	return p.writable().remove(d.temp, wire.RegularFile)
}
