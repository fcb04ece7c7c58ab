package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// A directory is an open directory of some mount. It applies no policy. Each
// name is a single one, or "." for the directory itself, and no method follows
// a link.
type directory interface {
	lstat(name string) (fileInfo, error)
	readlink(name string) (string, error)
	enter(name string) (directory, error)
	// open refuses all but a regular file.
	open(name string) (io.ReadCloser, error)
	// list calls visit with each entry, in any order, until that fails.
	list(visit func(name string, kind wire.FileKind) error) error
	close()
}

// A writableDirectory is a directory of a mount that can be Writable.
type writableDirectory interface {
	directory
	// replace gives name all of the content, or leaves it as it was.
	replace(ctx context.Context, name string, c content) error
	// extend adds to the end of an existing regular file.
	extend(name string, c content) error
	// draft makes an empty file under a temporary name, fit to take the place of name.
	draft(name string, c content) (f writableFile, temp string, err error)
	// publish gives a draft its name. The caller removes temp afterwards, in any case.
	publish(temp, name string, c content) error
	// openAppend opens an existing regular file, whose Write adds to its end.
	openAppend(name string, readable bool) (writableFile, error)
	mkdir(name string, perm fs.FileMode) error
	remove(name string, kind wire.FileKind) error
	// rename is given a directory of the same mount.
	rename(name string, to directory, toName string) error
}

// A writableFile is an open file of a writableDirectory.
type writableFile interface {
	io.ReadWriteCloser
	io.WriterAt
	Sync() error
}

type fileInfo struct {
	kind     wire.FileKind
	perm     fs.FileMode
	size     int64
	modified time.Time
}

// content is what a write puts in a file.
type content struct {
	data      []byte
	perm      fs.FileMode // for a new file
	exclusive bool        // fail if the file exists
	flush     bool
}

func infoOf(i fs.FileInfo, err error) (fileInfo, error) {
	if err != nil {
		return fileInfo{}, err
	}
	return fileInfo{kindOf(i.Mode()), i.Mode().Perm(), i.Size(), i.ModTime()}, nil
}

// infoOfOpen describes a file that a directory has opened.
func infoOfOpen(f io.ReadCloser) (fileInfo, error) {
	if m, ok := f.(*memoryFile); ok {
		return m.node.fileInfo, nil
	}
	return infoOf(f.(fs.File).Stat())
}

func kindOf(mode fs.FileMode) wire.FileKind {
	switch mode.Type() {
	case 0:
		return wire.RegularFile
	case fs.ModeDir:
		return wire.Directory
	case fs.ModeSymlink:
		return wire.Symlink
	}
	return wire.SpecialFile
}

// requireRegular judges the file that was opened, whatever its name is by now.
// It closes a file that it refuses.
func requireRegular(f fs.File) (fs.FileInfo, error) {
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = refuseSpecial()
	}
	if err != nil {
		f.Close()
	}
	return info, err
}

// inBatches reads a directory without holding all of it.
func inBatches[T any](read func(int) ([]T, error), visit func(T) error) error {
	for {
		batch, readErr := read(256)
		for _, entry := range batch {
			if err := visit(entry); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil || len(batch) == 0 {
			return readErr
		}
	}
}
