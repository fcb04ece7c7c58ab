package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/files"
)

// withhold keeps scripts from a file or folder of the command's own, whatever grant covers it.
func (v *fileView) withhold(host string) {
	v.eachPath(host, "", func(mount, below string) {
		v.deny = append(v.deny, path.Join(exactPattern(mount), cmp.Or(exactPattern(below), "*")))
	})
}

// freeze keeps scripts from changing a file, which a grant still lets them read.
func (v *fileView) freeze(host string) {
	v.eachPath(host, "", func(mount, below string) { v.frozen = append(v.frozen, files.Fold(path.Join(mount, below))) })
}

// eachPath visits the paths by which scripts reach a file, which need not exist yet, and those through
// each link on the way to it. host is absolute, and below is the rest of the file's path.
func (v *fileView) eachPath(host, below string, visit func(mount, below string)) {
	info, err := os.Stat(host) // without it, nothing is the same
	noLoop := err == nil || errors.Is(err, fs.ErrNotExist)
	if next, err := os.Readlink(host); err == nil && noLoop {
		if next, ok := locate(filepath.Dir(host), next); ok {
			v.eachPath(next, below, visit)
		}
	}
	for _, m := range v.mounts {
		if mounted, _ := os.Stat(m.Dir); os.SameFile(mounted, info) {
			visit(m.Path, below)
		}
	}
	if parent := filepath.Dir(host); parent != host {
		v.eachPath(parent, path.Join(filepath.Base(host), below), visit)
	}
}

// locate gives the clean, absolute path of name, which is relative to dir. Unlike filepath.Join, it
// lets the file system say where a .. leads, which after a link is not where it seems to.
func locate(dir, name string) (_ string, ok bool) {
	if !filepath.IsAbs(name) {
		name = dir + string(filepath.Separator) + name
	}
	name = filepath.ToSlash(name) + "/"
	if i := strings.LastIndex(name, "/../"); i >= 0 {
		above, err := filepath.EvalSymlinks(name[:i+len("/..")])
		return filepath.Join(above, name[i+len("/.."):]), err == nil
	}
	return filepath.Clean(name), true
}

// eachLocated visits the files that names lead to from the working directory.
func eachLocated(names []string, visit func(host string)) error {
	dir, err := os.Getwd()
	for _, name := range names {
		if err != nil && !filepath.IsAbs(name) {
			return err
		}
		// A folder before a .. that is not there yet may be made by the script.
		host, ok := locate(dir, name)
		if !ok {
			host, _ = filepath.Abs(name) // which needs only dir
		}
		visit(host)
	}
	return nil
}

// isFrozen also covers what lies above a frozen file: with a link moved there, the path would lead elsewhere.
func (v *fileView) isFrozen(op, name string) bool {
	name = files.Fold(name)
	return slices.ContainsFunc(v.frozen, func(file string) bool { return file == name || op != "mkdir" && inside(file, name) })
}
