package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

// An entry is something found below a place.
type entry struct {
	dir   directory // its parent
	names []string  // from the place
	kind  wire.FileKind
}

func (e *entry) name() string { return e.names[len(e.names)-1] }

// descend visits what p holds, in order of name, and follows no link. before
// must apply MaxDepth, and may return fs.SkipDir. after, if set, is called once
// an entry's own contents have been visited.
func (o *operation) descend(p *place, before, after func(*entry) error) error {
	return o.descendInto(p.dir, p.name, nil, before, after)
}

func (o *operation) descendInto(parent directory, name string, names []string, before, after func(*entry) error) error {
	dir, err := parent.enter(name)
	if err != nil {
		return err
	}
	defer dir.close()
	var found []wire.FileEntry
	err = dir.list(func(name string, kind wire.FileKind) error {
		if o.visited++; o.visited > wire.MaxFileEntries {
			return refuse("E2BIG", fmt.Sprintf("an operation may cover at most %d entries", wire.MaxFileEntries), "Work on one subdirectory at a time.")
		}
		found = append(found, wire.FileEntry{Path: name, Kind: kind})
		return o.ctx.Err()
	})
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b wire.FileEntry) int { return cmp.Compare(a.Path, b.Path) })
	for _, f := range found {
		if err := o.ctx.Err(); err != nil {
			return err
		}
		e := &entry{dir, append(slices.Clip(names), f.Path), f.Kind}
		err := before(e)
		if errors.Is(err, fs.SkipDir) {
			continue
		}
		if err == nil && e.kind == wire.Directory {
			err = o.descendInto(dir, f.Path, e.names, before, after)
		}
		if err == nil && after != nil {
			err = after(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// judge applies a rule to both spellings of the path that e has below p.
func judge(rule func(location) error, p *place, e *entry) error {
	err := rule(p.real.child(e.names...))
	if err == nil && !slices.Equal(p.asked.names, p.real.names) {
		err = rule(p.asked.child(e.names...))
	}
	return err
}

// mayHold applies the fixed rules to e, as if it were below p.
func (o *operation) mayHold(p *place, e *entry) error {
	err := judge(o.policy.admit, p, e)
	if err == nil && e.kind == wire.SpecialFile {
		err = refuseSpecial()
	}
	if r := asRefusal(err); r != nil {
		r.reason = "within the directory, " + r.reason
	}
	return err
}

// mayChange is mayHold, and then the user's Check.
func (o *operation) mayChange(p *place, e *entry) error {
	if err := o.mayHold(p, e); err != nil {
		return err
	}
	return o.ask(p.asked.child(e.names...), p.real.child(e.names...), true)
}

func (o *operation) readdir() error {
	p, err := o.find(o.Path, 0)
	if err != nil {
		return err
	}
	if p.kind != wire.Directory {
		return errNotDir
	}
	var size int64
	err = o.descend(p, func(e *entry) error {
		if judge(o.policy.admit, p, e) != nil {
			if judge(o.policy.hides, p, e) != nil {
				return fs.SkipDir
			}
			// A listing that stopped at MaxDepth would pass for a whole one.
			return o.mayHold(p, e)
		}
		path := strings.Join(e.names, "/")
		if size += int64(len(path)); size > o.limits.DataSize {
			return overLimit("EFBIG", "DataSize", "a listing may hold at most %d bytes", o.limits.DataSize)
		}
		o.result.Entries = append(o.result.Entries, wire.FileEntry{Path: path, Kind: e.kind})
		if !o.Recursive || e.kind != wire.Directory {
			return fs.SkipDir
		}
		return o.ask(p.asked.child(e.names...), p.real.child(e.names...), false)
	}, nil)
	// Node lists level by level.
	slices.SortStableFunc(o.result.Entries, func(a, b wire.FileEntry) int {
		return strings.Count(a.Path, "/") - strings.Count(b.Path, "/")
	})
	return err
}
