//go:build !unix || aix

package files

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sandbox/sandbox/internal/wire"
)

// A diskDirectory is a path inside an os.Root. The Root keeps every operation
// within the mount, but would follow a link that stays inside it and that
// another process put in place after the walk.
type diskDirectory struct {
	root *os.Root
	path string
	owns bool // it closes root
}

func openDisk(path string) (directory, error) {
	root, err := os.OpenRoot(path)
	return diskDirectory{root, ".", true}, err
}

func (d diskDirectory) join(name string) string { return filepath.Join(d.path, name) }

func (d diskDirectory) openFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return d.root.OpenFile(d.join(name), flag, perm)
}

func (d diskDirectory) enter(name string) (directory, error) {
	info, err := d.lstat(name)
	if err == nil && info.kind != wire.Directory {
		err = errNotDir
	}
	return diskDirectory{root: d.root, path: d.join(name)}, err
}

func (d diskDirectory) lstat(name string) (fileInfo, error) {
	return infoOf(d.root.Lstat(d.join(name)))
}

func (d diskDirectory) readlink(name string) (string, error) { return d.root.Readlink(d.join(name)) }

func (d diskDirectory) mkdir(name string, perm fs.FileMode) error {
	return d.root.Mkdir(d.join(name), perm)
}

func (d diskDirectory) remove(name string, _ wire.FileKind) error { return d.root.Remove(d.join(name)) }

func (d diskDirectory) rename(name string, to directory, toName string) error {
	return d.root.Rename(d.join(name), to.(diskDirectory).join(toName))
}

func (d diskDirectory) link(name, toName string) error {
	return d.root.Link(d.join(name), d.join(toName))
}

func (d diskDirectory) close() {
	if d.owns {
		d.root.Close()
	}
}

func keepOwner(*os.File, fs.FileInfo) {}
