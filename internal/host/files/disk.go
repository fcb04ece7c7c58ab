package files

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/sandbox/sandbox/internal/wire"
)

// This file is what a diskDirectory does in the same way on every platform.

func (d diskDirectory) openRegular(name string, flag int) (*os.File, fs.FileInfo, error) {
	f, err := d.openFile(name, flag, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := requireRegular(f)
	return f, info, err
}

func (d diskDirectory) open(name string) (io.ReadCloser, error) {
	f, _, err := d.openRegular(name, os.O_RDONLY)
	return f, err
}

func (d diskDirectory) list(visit func(string, wire.FileKind) error) error {
	f, err := d.openFile(".", os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Not ReadDir, which on some file systems finds an entry's type by its path.
	return inBatches(f.Readdirnames, func(name string) error {
		info, err := d.lstat(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		return visit(name, info.kind)
	})
}

func (d diskDirectory) replace(ctx context.Context, name string, c content) error {
	f, temp, err := d.draft(name, c)
	if err != nil {
		return err
	}
	defer func() { _ = d.remove(temp, wire.RegularFile) }() // it is gone already if it was renamed
	if err = errors.Join(writeAndClose(f, c), ctx.Err()); err != nil {
		return err
	}
	return d.publish(temp, name, c)
}

func (d diskDirectory) draft(name string, c content) (writableFile, string, error) {
	var old fs.FileInfo
	if !c.exclusive {
		// Opening the old file has the system say whether it may be written, which a
		// rename would not ask.
		f, info, err := d.openRegular(name, os.O_WRONLY)
		if err == nil {
			f.Close()
			old, c.perm = info, 0o600
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, "", err
		}
	}
	temp := tempPrefix + rand.Text()
	f, err := d.openFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, c.perm)
	if err != nil {
		return nil, "", err
	}
	if old != nil {
		keepOwner(f, old)
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return nil, "", errors.Join(err, f.Close(), d.remove(temp, wire.RegularFile))
		}
	}
	return f, temp, nil
}

func (d diskDirectory) publish(temp, name string, c content) error {
	if !c.exclusive {
		return d.rename(temp, d, name)
	}
	// Unlike a rename, a link fails if the name is taken.
	if err := d.link(temp, name); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// This file system has no hard links: claim the name first.
	f, err := d.openFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, c.perm)
	if err != nil {
		return err
	}
	f.Close()
	return d.rename(temp, d, name)
}

func (d diskDirectory) openAppend(name string, readable bool) (writableFile, error) {
	access := os.O_WRONLY
	if readable {
		access = os.O_RDWR
	}
	f, info, err := d.openRegular(name, access|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	// The kernel would leave these bits on for a host that runs as root.
	if info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		if err := f.Chmod(info.Mode().Perm()); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

func (d diskDirectory) extend(name string, c content) error {
	f, err := d.openAppend(name, false)
	if err != nil {
		return err
	}
	return writeAndClose(f, c)
}

func writeAndClose(f writableFile, c content) error {
	_, err := f.Write(c.data)
	if err == nil && c.flush {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
