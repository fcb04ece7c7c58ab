package files

import (
	"io"
	"io/fs"
	"path"

	"github.com/sandbox/sandbox/internal/wire"
)

// An fsDirectory is a directory of the user's fs.FS. That interface has no
// handles, so the FS answers for what a path leads to when it is opened.
type fsDirectory struct {
	fsys fs.FS
	path string
}

func (d fsDirectory) lstat(name string) (fileInfo, error) {
	return infoOf(fs.Lstat(d.fsys, path.Join(d.path, name)))
}

func (d fsDirectory) readlink(name string) (string, error) {
	return fs.ReadLink(d.fsys, path.Join(d.path, name))
}

func (d fsDirectory) enter(name string) (directory, error) {
	return fsDirectory{d.fsys, path.Join(d.path, name)}, nil
}

func (d fsDirectory) open(name string) (io.ReadCloser, error) {
	f, err := d.fsys.Open(path.Join(d.path, name))
	if err == nil {
		_, err = requireRegular(f)
	}
	return f, err
}

func (d fsDirectory) list(visit func(string, wire.FileKind) error) error {
	f, err := d.fsys.Open(d.path)
	if err != nil {
		return err
	}
	defer f.Close()
	each := func(e fs.DirEntry) error { return visit(e.Name(), kindOf(e.Type())) }
	// An FS that filters what it shows may do so only in its own ReadDir.
	_, listsItself := d.fsys.(fs.ReadDirFS)
	if dir, ok := f.(fs.ReadDirFile); ok && !listsItself {
		return inBatches(dir.ReadDir, each)
	}
	entries, err := fs.ReadDir(d.fsys, d.path)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = each(entries[i])
	}
	return err
}

func (fsDirectory) close() {}
