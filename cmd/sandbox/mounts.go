package main

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandbox/sandbox"
)

const (
	// workDirAlias is where scripts see the working directory if its own path would
	// overlap another mount.
	workDirAlias = "/cwd"
	// scratchPath is where --scratch mounts.
	scratchPath = "/tmp"
	// maxDepth is the library's most: a user who names a directory means all of it.
	maxDepth = 256
)

// A fileGrant is one entry of --allow-read or --allow-write.
type fileGrant struct {
	host    string // absolute
	virtual string // set only by DIR:/virtual
	isDir   bool
	write   bool
}

// addFileGrants is the function of --allow-read and --allow-write.
func (p *policyFlags) addFileGrants(write bool) func(string) error {
	add := func(text string) error {
		g, err := parseFileGrant(text, write)
		if err != nil {
			return err
		}
		p.files = append(p.files, g)
		// Both a link and where it leads are judged, so to name the one grants the other.
		if target, err := filepath.EvalSymlinks(g.host); err == nil && target != g.host && g.virtual == "" {
			g.host = target
			p.files = append(p.files, g)
		}
		return nil
	}
	return func(text string) error {
		if exists(text) { // its name may have a comma
			return add(text)
		}
		return eachOf(add)(text)
	}
}

func parseFileGrant(text string, write bool) (g fileGrant, err error) {
	g.write = write
	if i := strings.LastIndex(text, ":/"); i > len(filepath.VolumeName(text)) && !exists(text) {
		text, g.virtual = text[:i], path.Clean(text[i+1:])
	}
	// No shell expands --flag=~/x, and MCP clients have no shell.
	if home, err := os.UserHomeDir(); err == nil && (text == "~" || strings.HasPrefix(text, "~/")) {
		text = home + text[1:]
	}
	if g.host, err = filepath.Abs(text); err != nil {
		return g, err
	}
	info, err := os.Stat(g.host)
	if errors.Is(err, fs.ErrNotExist) && write && g.virtual == "" {
		if !exists(filepath.Dir(g.host)) {
			return g, errors.New("the directory " + filepath.Dir(text) + " does not exist")
		}
		return g, nil // the script may create it
	}
	if err != nil {
		return g, errors.New(text + ": " + pathCause(err).Error())
	}
	if g.isDir = info.IsDir(); g.virtual != "" && !g.isDir {
		return g, errors.New("only a directory can be given another path")
	}
	return g, nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// A fileView is how the grants look to a script.
//
// Mounts are whole directories that cannot nest, and the first is the working
// directory. So a mount may hold more than was granted: a single file's siblings,
// or the rest of the working directory. check then refuses the excess.
type fileView struct {
	grants  []fileGrant
	mounts  []sandbox.Mount
	scratch bool
	deny    []string // for what is withheld
	frozen  []string // paths that no grant lets a script change, folded
}

// newFileView mounts each grant at its own path, unless it names another. Relative
// paths start at workDir, or if that is empty, at the first grant.
func newFileView(grants []fileGrant, workDir string, scratch bool) (*fileView, error) {
	v := &fileView{grants: grants, scratch: scratch}
	for _, g := range grants {
		m := sandbox.Mount{Path: g.virtual, Dir: g.host}
		if !g.isDir {
			m.Dir = filepath.Dir(g.host)
		}
		if m.Path == "" {
			m.Path = scriptPath(m.Dir)
		}
		if err := v.add(m); err != nil {
			return nil, err
		}
	}
	if scratch {
		if i := slices.IndexFunc(v.mounts, func(m sandbox.Mount) bool { return overlap(m.Path, scratchPath) }); i >= 0 {
			return nil, usageErrorf("--scratch mounts %s, which overlaps the grant at %s; give that another path with DIR:/path", scratchPath, v.mounts[i].Path)
		}
		v.mounts = append(v.mounts, sandbox.Mount{Path: scratchPath, Scratch: true})
	}
	if workDir != "" && slices.ContainsFunc(grants, func(g fileGrant) bool { return g.virtual == "" }) {
		if err := v.addWorkDir(workDir); err != nil {
			return nil, err
		}
	}
	for i := range v.mounts {
		m := &v.mounts[i]
		m.Writable = m.Dir != "" && slices.ContainsFunc(grants, func(g fileGrant) bool { return g.write && overlap(g.host, m.Dir) })
	}
	return v, nil
}

// add mounts m. Of two directories at their own paths, one inside the other, the
// outer one serves for both.
func (v *fileView) add(m sandbox.Mount) error {
	at := len(v.mounts)
	for i, old := range slices.Backward(v.mounts) {
		switch {
		case !overlap(m.Path, old.Path):
		case m.Path == old.Path && m.Dir == old.Dir, atOwnPath(m) && atOwnPath(old) && inside(m.Dir, old.Dir):
			return nil
		case atOwnPath(m) && atOwnPath(old):
			v.mounts, at = slices.Delete(v.mounts, i, i+1), i
		default:
			return usageErrorf("scripts cannot see %s at %s and %s at %s, since those paths overlap; choose another with DIR:/path",
				old.Dir, old.Path, m.Dir, m.Path)
		}
	}
	v.mounts = slices.Insert(v.mounts, at, m)
	return nil
}

// addWorkDir makes dir the first mount.
func (v *fileView) addWorkDir(dir string) error {
	m := sandbox.Mount{Path: scriptPath(dir), Dir: dir}
	if slices.ContainsFunc(v.mounts, func(other sandbox.Mount) bool {
		return overlap(other.Path, m.Path) && (!atOwnPath(other) || !inside(other.Dir, dir))
	}) {
		m.Path = workDirAlias
		if err := v.splitRoot(); err != nil {
			return err
		}
	}
	if err := v.add(m); err != nil {
		return err
	}
	v.mounts = slices.DeleteFunc(v.mounts, func(other sandbox.Mount) bool { return other.Path == m.Path })
	if !slices.ContainsFunc(v.grants, func(g fileGrant) bool { return g.virtual == "" && overlap(g.host, dir) }) {
		m.Dir, m.FS = "", embed.FS{} // none of it is granted, so it is only a name
	}
	v.mounts = slices.Insert(v.mounts, 0, m)
	return nil
}

// splitRoot replaces a mount of /, which leaves no room for the alias, with one
// for each directory in it.
func (v *fileView) splitRoot() error {
	if len(v.mounts) != 1 || v.mounts[0].Dir != "/" || !atOwnPath(v.mounts[0]) {
		return nil
	}
	entries, err := os.ReadDir("/")
	v.mounts = nil
	for _, entry := range entries {
		if name := "/" + entry.Name(); entry.IsDir() && name != workDirAlias {
			v.mounts = append(v.mounts, sandbox.Mount{Path: name, Dir: name})
		}
	}
	return err
}

func (v *fileView) policy() sandbox.FSPolicy {
	return sandbox.FSPolicy{Mounts: v.mounts, Deny: v.deny, MaxDepth: maxDepth, FollowSymlinks: true, Check: v.check}
}

// check allows only what lies in a grant or in scratch space. A grant to write is also one to read.
func (v *fileView) check(_ context.Context, access sandbox.FileAccess) error {
	if v.scratch && inside(access.Path, scratchPath) { // no directory is mounted there
		return nil
	}
	if access.Write && v.isFrozen(access.Op, access.Path) {
		return fs.ErrPermission
	}
	host, ok := v.hostPath(access.Path)
	if ok && slices.ContainsFunc(v.grants, func(g fileGrant) bool { return inside(host, g.host) && (g.write || !access.Write) }) {
		return nil
	}
	return fs.ErrPermission
}

// hostPath translates a script's clean, absolute path, if a directory is mounted there.
func (v *fileView) hostPath(name string) (string, bool) {
	for _, m := range v.mounts {
		if m.Dir != "" && inside(name, m.Path) {
			return filepath.Join(m.Dir, filepath.FromSlash(name[len(m.Path):])), true
		}
	}
	return filepath.FromSlash(name), false
}

// scriptPath is a host path as scripts spell it: C:\data is /C:/data.
func scriptPath(host string) string { return path.Join("/", filepath.ToSlash(host)) }

func atOwnPath(m sandbox.Mount) bool { return m.Path == scriptPath(m.Dir) }

// inside reports whether the clean, absolute path name is dir or lies below it.
func inside(name, dir string) bool {
	return strings.HasPrefix(filepath.ToSlash(name)+"/", strings.TrimSuffix(filepath.ToSlash(dir), "/")+"/")
}

func overlap(a, b string) bool { return inside(a, b) || inside(b, a) }
