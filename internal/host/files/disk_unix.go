//go:build unix && !aix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// A diskDirectory is the descriptor of a directory of the host.
type diskDirectory int

func openDisk(path string) (directory, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	return diskDirectory(fd), err
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// openat is non-blocking because name may have become a FIFO since it was judged.
func (d diskDirectory) openat(name string, flag int, perm fs.FileMode) (fd int, err error) {
	err = retry(func() (err error) {
		fd, err = unix.Openat(int(d), name, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	if errors.Is(err, unix.ELOOP) {
		err = refuseLink()
	}
	return fd, err
}

func (d diskDirectory) openFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	fd, err := d.openat(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (d diskDirectory) enter(name string) (directory, error) {
	fd, err := d.openat(name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	return diskDirectory(fd), err
}

func (d diskDirectory) lstat(name string) (fileInfo, error) {
	var st unix.Stat_t
	if err := retry(func() error { return unix.Fstatat(int(d), name, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return fileInfo{}, err
	}
	info := fileInfo{wire.SpecialFile, fs.FileMode(st.Mode).Perm(), st.Size, time.Unix(st.Mtim.Unix())}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.kind = wire.RegularFile
	case unix.S_IFDIR:
		info.kind = wire.Directory
	case unix.S_IFLNK:
		info.kind = wire.Symlink
	}
	return info, nil
}

func (d diskDirectory) readlink(name string) (string, error) {
	target, n := make([]byte, wire.MaxPath), 0
	err := retry(func() (err error) {
		n, err = unix.Readlinkat(int(d), name, target)
		return err
	})
	if err != nil {
		return "", err
	}
	if n == len(target) {
		return "", unix.ENAMETOOLONG
	}
	return string(target[:n]), nil
}

func (d diskDirectory) mkdir(name string, perm fs.FileMode) error {
	return retry(func() error { return unix.Mkdirat(int(d), name, uint32(perm)) })
}

func (d diskDirectory) remove(name string, kind wire.FileKind) error {
	flag := 0
	if kind == wire.Directory {
		flag = unix.AT_REMOVEDIR
	}
	return retry(func() error { return unix.Unlinkat(int(d), name, flag) })
}

func (d diskDirectory) rename(name string, to directory, toName string) error {
	return retry(func() error { return unix.Renameat(int(d), name, int(to.(diskDirectory)), toName) })
}

func (d diskDirectory) link(name, toName string) error {
	return retry(func() error { return unix.Linkat(int(d), name, int(d), toName, 0) })
}

func (d diskDirectory) close() { _ = unix.Close(int(d)) } // nothing is written through it

// keepOwner does what it can: only root may give a file away.
func keepOwner(f *os.File, old fs.FileInfo) {
	if st, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(st.Uid), int(st.Gid)) != nil {
		_ = f.Chown(-1, int(st.Gid))
	}
}
