package files

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// A script can ask for fewer permissions than these, and never for more.
	filePerm      = 0o644
	directoryPerm = 0o755
	// maxCreated bounds the files and directories that a run makes, since empty
	// ones cost nothing of DiskWrite.
	maxCreated = 10_000
)

func (o *operation) writeFile() error {
	if err := o.fits(o.Size); err != nil {
		return err
	}
	p, err := o.resolve(o.Path, o.writeIntent())
	if err != nil {
		return err
	}
	return o.write(p, o.data, fs.FileMode(o.Mode&filePerm))
}

// writeIntent makes an exclusive write fail on a link, even one that leads nowhere.
func (o *operation) writeIntent() intent {
	if o.Exclusive {
		return toWrite | keepLink
	}
	return toWrite
}

func (o *operation) copyFile() error {
	from, err := o.resolve(o.Path, 0)
	if err != nil {
		return err
	}
	to, err := o.resolve(o.Dest, o.writeIntent())
	if err != nil {
		return err
	}
	if !from.exists() {
		return syscall.ENOENT
	}
	o.subject = o.Path
	data, err := o.read(from)
	if err != nil {
		return err
	}
	if o.subject = o.Dest; to.real.mount.Scratch {
		o.saved = data
	}
	return o.write(to, data, from.perm&filePerm|0o600)
}

// canHoldFile says why no file can be written at p, if so.
func (o *operation) canHoldFile(p *place) error {
	switch {
	case len(p.missing) > 1:
		return syscall.ENOENT
	case p.exists() && o.Exclusive:
		return syscall.EEXIST
	case p.slash || p.exists() && p.kind == wire.Directory:
		return syscall.EISDIR
	}
	return nil
}

func (o *operation) write(p *place, data []byte, perm fs.FileMode) error {
	if err := o.canHoldFile(p); err != nil {
		return err
	}
	size, extend := int64(len(data)), o.Op == "appendFile" && p.exists()
	if extend {
		if err := o.fits(p.size + size); err != nil {
			return err
		}
	}
	err := o.spend(p.real.mount, size, p.missing)
	if err != nil {
		return err
	}
	// An append that creates the file must not replace one that another run has just made.
	c := content{data, perm, o.Exclusive || o.Op == "appendFile", o.Flush}
	if !extend {
		err = p.writable().replace(o.ctx, p.name, c)
		extend = o.Op == "appendFile" && !o.Exclusive && errors.Is(err, fs.ErrExist)
	}
	if extend {
		err = p.writable().extend(p.name, c)
	}
	if err == nil {
		o.bytes = size
	}
	return err
}

// spend charges the run for data and for new names, or for neither.
func (o *operation) spend(m *Mount, size int64, names []string) error {
	if m.Scratch {
		for _, name := range names {
			size += int64(len(name))
		}
	}
	if size > o.limits.DiskWrite-o.written {
		return overLimit("EDQUOT", "DiskWrite", "a run may write at most %d bytes", o.limits.DiskWrite)
	}
	if len(names) > maxCreated-o.created {
		return refuse("EDQUOT", fmt.Sprintf("a run may create at most %d names", maxCreated), "Write fewer, larger files.")
	}
	o.written += size
	o.created += len(names)
	return nil
}

func (o *operation) mkdir() error {
	p, err := o.resolve(o.Path, toWrite)
	switch {
	case err != nil:
		return err
	case p.exists() && o.Recursive && p.kind == wire.Directory:
		return nil
	case p.exists():
		return syscall.EEXIST
	case len(p.missing) > 1 && !o.Recursive:
		return syscall.ENOENT
	}
	above := func(l location, levels int) location {
		return location{l.mount, l.names[:max(len(l.names)-levels, 0)]}
	}
	for levels := 1; levels < len(p.missing); levels++ {
		if err := o.ask(above(p.asked, levels), above(p.real, levels), true); err != nil {
			return err
		}
	}
	if err := o.spend(p.real.mount, 0, p.missing); err != nil {
		return err
	}
	dir := p.dir
	for _, name := range p.missing {
		err := dir.(writableDirectory).mkdir(name, fs.FileMode(o.Mode&directoryPerm|0o700))
		if err != nil && (!o.Recursive || !errors.Is(err, fs.ErrExist)) {
			return err
		}
		if dir, err = dir.enter(name); err != nil {
			return err
		}
		o.opened = append(o.opened, dir)
	}
	o.result.Path = above(p.asked, len(p.missing)-1).String()
	return nil
}

// findEntry resolves a path whose name is about to be taken away or replaced.
func (o *operation) findEntry(text string) (*place, error) {
	p, err := o.resolve(text, toWrite|keepLink)
	if err == nil && p.name == "." {
		err = refuse("EBUSY", "a mount cannot be removed or renamed", "Act on what it holds; the mount itself is set by Config.FS.Mounts.")
	}
	if err == nil && o.handles.drafter(func(l location) bool { return within(l.String(), p.real.String()) && len(l.names) > len(p.real.names) }) != nil {
		err = errDrafted
	}
	return p, err
}

func (o *operation) remove() error {
	p, err := o.findEntry(o.Path)
	switch {
	case err != nil:
		return err
	case !p.exists():
		return syscall.ENOENT
	case o.Op == "unlink" && p.kind == wire.Directory:
		return syscall.EISDIR
	case o.Op == "rmdir" && p.kind != wire.Directory:
		return errNotDir
	case p.drafter != nil:
		return p.removeDraft()
	}
	if err = p.writable().remove(p.name, p.kind); errors.Is(err, fs.ErrExist) {
		return syscall.ENOTEMPTY // which not every system calls it
	}
	return err
}

func (o *operation) rm() error {
	p, err := o.findEntry(o.Path)
	switch {
	case err != nil:
		return err
	case !p.exists() && o.Force:
		return nil
	case !p.exists():
		o.syscall = "lstat"
		return syscall.ENOENT
	case p.drafter != nil:
		return p.removeDraft()
	case p.kind == wire.Directory && !o.Recursive:
		return errRmDir
	case p.kind == wire.Directory:
		// The first pass makes a refusal leave the tree whole. The second applies
		// the fixed rules again, since the tree may have changed.
		if err := o.descend(p, func(e *entry) error { return o.mayChange(p, e) }, nil); err != nil {
			return err
		}
		o.visited = 0
		err := o.descend(p, func(e *entry) error { return o.mayHold(p, e) }, func(e *entry) error {
			return e.dir.(writableDirectory).remove(e.name(), e.kind)
		})
		if err != nil {
			return err
		}
	}
	return p.writable().remove(p.name, p.kind)
}

func (o *operation) rename() error {
	from, err := o.findEntry(o.Path)
	if err != nil {
		return err
	}
	to, err := o.findEntry(o.Dest)
	if err != nil {
		return err
	}
	isDir := from.kind == wire.Directory
	switch source, dest := from.real.names, to.real.names; {
	case !from.exists() || len(to.missing) > 1:
		return syscall.ENOENT
	case from.real.mount != to.real.mount:
		return syscall.EXDEV
	case slices.Equal(source, dest):
		return nil
	case len(source) < len(dest) && slices.Equal(source, dest[:len(source)]):
		return syscall.EINVAL
	case !isDir && to.exists() && to.kind == wire.Directory:
		return syscall.EISDIR
	case isDir && to.exists() && to.kind != wire.Directory, !isDir && to.slash:
		return errNotDir
	}
	if isDir {
		// Moving a directory renames all that it holds, into or out of the rules.
		err := o.descend(from, func(e *entry) error {
			o.subject = o.Path
			if err := o.mayChange(from, e); err != nil {
				return err
			}
			o.subject = o.Dest
			return o.mayChange(to, e)
		}, nil)
		if err != nil {
			return err
		}
	}
	if m := to.real.mount; m.Scratch && !to.exists() {
		if err := o.spend(m, int64(len(to.name)), nil); err != nil {
			return err
		}
	}
	return from.writable().rename(from.name, to.dir, to.name)
}
