// Package files serves a script's file operations, and assumes that the worker
// which asks for them is hostile.
//
// Every path goes through operation.resolve. That judges its text (path.go),
// then walks it a name at a time through open directories (resolve.go). What is
// then done is done to one name in a directory that is already open, and never
// follows a link, so a path cannot be made to lead elsewhere once it is checked.
package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	defaultDepth = 10
	// maxDepth bounds the descriptors that a walk holds.
	maxDepth = 256
)

// Config mirrors sandbox.FSPolicy.
type Config struct {
	Mounts         []Mount
	Deny           []string
	MaxDepth       int
	FollowSymlinks bool
	Check          func(context.Context, Access) error
}

// Mount mirrors sandbox.Mount.
type Mount struct {
	Path     string
	Dir      string
	FS       fs.FS
	Scratch  bool
	Writable bool
}

// Access mirrors sandbox.FileAccess.
type Access struct {
	Op    string
	Path  string
	Write bool
}

// A Policy is a checked Config. It never changes, and holds nothing open.
type Policy struct {
	mounts   []Mount
	dir      string // WorkingDir, if At has set it
	deny     []glob
	maxDepth int
	follow   bool
	check    func(context.Context, Access) error
}

// NewPolicy copies c. If it calls problem, the Policy must not be opened.
func NewPolicy(c Config, problem func(format string, args ...any)) *Policy {
	p := &Policy{
		mounts: slices.Clone(c.Mounts), maxDepth: cmp.Or(c.MaxDepth, defaultDepth),
		follow: c.FollowSymlinks, check: c.Check,
	}
	if c.MaxDepth < 0 || c.MaxDepth > maxDepth {
		problem("FS.MaxDepth is %d; it must be from 0 to %d", c.MaxDepth, maxDepth)
	}
	for i := range p.mounts {
		m := &p.mounts[i]
		for _, text := range m.prepare() {
			problem("FS.Mounts[%d]%s", i, text)
		}
		for j, other := range p.mounts[:i] {
			if within(m.Path, other.Path) || within(other.Path, m.Path) {
				problem("FS.Mounts[%d].Path %q overlaps FS.Mounts[%d].Path %q; mounts cannot be nested", i, m.Path, j, other.Path)
			}
		}
	}
	for i, pattern := range c.Deny {
		g, ok := newGlob(pattern)
		if !ok {
			problem("FS.Deny[%d] is %q, which is not a glob of clean, slash-separated names", i, pattern)
		}
		p.deny = append(p.deny, g)
	}
	return p
}

// prepare puts m into its canonical form, and lists what is wrong with it.
func (m *Mount) prepare() (problems []string) {
	if len(m.Path) > 1 {
		m.Path = strings.TrimSuffix(m.Path, "/")
	}
	if !path.IsAbs(m.Path) || path.Clean(m.Path) != m.Path || checkText(m.Path) != nil {
		problems = append(problems, `.Path must be a clean, absolute path such as "/data"`)
	}
	sources := 0
	for _, set := range []bool{m.Dir != "", m.FS != nil, m.Scratch} {
		if set {
			sources++
		}
	}
	if sources != 1 {
		problems = append(problems, " must set exactly one of Dir, FS and Scratch")
	}
	if m.FS != nil && m.Writable {
		problems = append(problems, ".Writable is set, but an FS is read-only; use Dir or Scratch")
	}
	m.Writable = m.Writable || m.Scratch
	if m.Dir != "" {
		var err error
		if m.Dir, err = existingDir(m.Dir); err != nil {
			problems = append(problems, ".Dir cannot be used: "+describe(err).text)
		}
	}
	return problems
}

// existingDir makes dir absolute, so that a later os.Chdir does not move the mount.
func existingDir(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return dir, err
	}
	if !info.IsDir() {
		return dir, errNotDir
	}
	return filepath.Abs(dir)
}

// WorkingDir is what relative paths start from.
func (p *Policy) WorkingDir() string {
	if p.dir != "" || len(p.mounts) == 0 {
		return cmp.Or(p.dir, "/")
	}
	return p.mounts[0].Path
}

// At returns p with dir as its working directory. That grants nothing: dir may be in no mount.
func (p *Policy) At(dir string) *Policy {
	at := *p
	at.dir = dir
	return &at
}

// TempDir is the path of the first scratch mount, or "".
func (p *Policy) TempDir() string {
	if i := slices.IndexFunc(p.mounts, func(m Mount) bool { return m.Scratch }); i >= 0 {
		return p.mounts[i].Path
	}
	return ""
}

// within reports whether the clean path name is dir, or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
