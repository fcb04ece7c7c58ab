package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// maxLinks is how many links one path may go through, as on Linux.
const maxLinks = 40

// An intent is what an operation means to do with a path.
type intent int

const (
	toWrite  intent = 1 << iota
	keepLink        // act on a final link, not on what it leads to
)

// A place is a name in an open directory, which the policy allows.
type place struct {
	dir  directory
	name string // "." for the mount itself, or where a link ends in a directory
	fileInfo
	// missing is the names that do not exist, from name on.
	missing []string
	// asked is the path that the script gave, and real the one with no links.
	asked, real location
	slash       bool // the path ended in a slash
	// drafter is the handle that is writing the path. The place is then its draft.
	drafter *handle
}

func (p *place) exists() bool { return len(p.missing) == 0 }

// writable panics for an FS, whose mount resolve never admits a write to.
func (p *place) writable() writableDirectory { return p.dir.(writableDirectory) }

// resolve is the only way from a script's path to a file.
func (o *operation) resolve(text string, how intent) (*place, error) {
	o.subject = text
	asked, err := o.policy.locate(text)
	if err != nil {
		return nil, err
	}
	if how&toWrite != 0 && !asked.mount.Writable {
		return nil, refuse("EROFS", "the mount is read-only", "Write to another mount, or set Writable in Config.FS.Mounts.")
	}
	p := &place{asked: asked, real: asked, slash: strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/.")}
	err = o.walk(p, how&keepLink == 0)
	if asRefusal(err) != nil {
		return nil, err
	}
	// Check comes before any other error, which would tell what exists.
	if refused := o.ask(p.asked, p.real, how&toWrite != 0); refused != nil {
		return nil, refused
	}
	if err == nil {
		err = o.seeDraft(p, how)
	}
	if err == nil && p.slash && p.exists() && p.kind != wire.Directory {
		err = errNotDir
	}
	return p, err
}

// find is resolve, for a path that must exist.
func (o *operation) find(text string, how intent) (*place, error) {
	p, err := o.resolve(text, how)
	if err == nil && !p.exists() {
		err = syscall.ENOENT
	}
	return p, err
}

// ask puts both spellings of a path to the user's Check.
func (o *operation) ask(asked, real location, write bool) error {
	if o.policy.check == nil {
		return nil
	}
	for _, path := range slices.Compact([]string{asked.String(), real.String()}) {
		access := Access{o.name, path, write}
		err := hook.Call(o.ctx, func() error { return o.policy.check(o.ctx, access) })
		if o.ctx.Err() != nil {
			return o.ctx.Err()
		}
		if err != nil {
			return refuse("EACCES", "the host refused access", "Config.FS.Check refused it.")
		}
	}
	return nil
}

func (o *operation) openMount(m *Mount) (directory, error) {
	switch {
	case m.FS != nil:
		return fsDirectory{m.FS, "."}, nil
	case m.Scratch:
		if o.scratch[m] == nil {
			o.scratch[m] = newMemoryDirectory(directoryPerm)
		}
		return o.scratch[m], nil
	}
	return openDisk(m.Dir)
}

// walk fills in p by going to p.asked, one name at a time. It reads links
// itself, so that every name on the way is judged, and it goes up only by
// returning to a directory that it holds, so that it cannot pass the mount.
func (o *operation) walk(p *place, followLast bool) error {
	root, err := o.openMount(p.asked.mount)
	if err != nil {
		return err
	}
	stack, at := []directory{root}, location{mount: p.asked.mount}
	leave := func(depth int) {
		for _, d := range stack[depth+1:] {
			d.close()
		}
		stack, at.names = stack[:depth+1], at.names[:depth]
	}
	defer func() { o.opened = append(o.opened, stack...) }()

	for pending, links := p.asked.names, 0; len(pending) > 0; {
		if err := o.ctx.Err(); err != nil { // links can make a walk tens of thousands of names long
			return err
		}
		name, dir := pending[0], stack[len(stack)-1]
		pending = pending[1:]
		if name == ".." {
			if len(at.names) == 0 {
				return refuseEscape()
			}
			leave(len(at.names) - 1)
			continue
		}
		next := at.child(name)
		if links > 0 { // until then, locate has seen every name
			if err := o.policy.admit(next); err != nil {
				return err
			}
		}
		info, err := dir.lstat(name)
		p.dir, p.name, p.fileInfo, p.real = dir, name, info, next
		if !slices.Contains(pending, "..") {
			p.real = next.child(pending...)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist) && !slices.Contains(pending, ".."):
			p.missing = p.real.names[len(at.names):]
			return o.policy.admitAll(p.real)
		case err != nil:
			return err
		case info.kind == wire.SpecialFile:
			return refuseSpecial()
		case info.kind == wire.Symlink && !o.policy.follow:
			return refuseLink()
		case info.kind == wire.Symlink && (followLast || len(pending) > 0):
			if links++; links > maxLinks {
				return syscall.ELOOP
			}
			names, fromRoot, err := linkTarget(at.mount, dir, name)
			if err != nil {
				return err
			}
			if fromRoot {
				leave(0)
			}
			pending = append(names, pending...)
		case len(pending) == 0:
			return nil
		case info.kind != wire.Directory:
			return errNotDir
		default:
			child, err := dir.enter(name)
			if err != nil {
				return err
			}
			stack, at = append(stack, child), next
		}
	}
	p.dir, p.name, p.real = stack[len(stack)-1], ".", at
	p.fileInfo, err = p.dir.lstat(".")
	return err
}

// linkTarget returns the names that a link stands for, which may include "..".
func linkTarget(m *Mount, dir directory, name string) (names []string, fromRoot bool, err error) {
	target, err := dir.readlink(name)
	if err != nil {
		return nil, false, err
	}
	if target = filepath.ToSlash(target); strings.HasPrefix(target, "/") || filepath.VolumeName(target) != "" {
		root := filepath.ToSlash(m.Dir)
		if root == "" || !within(target, root) {
			return nil, false, refuseEscape()
		}
		target, fromRoot = target[len(root):], true
	}
	return slices.DeleteFunc(strings.Split(target, "/"), func(s string) bool { return s == "" || s == "." }), fromRoot, nil
}

func refuseEscape() *refusal {
	return refuse("EACCES", "a symbolic link leads outside its mount", "Mount its target in Config.FS.Mounts, and use that path.")
}
