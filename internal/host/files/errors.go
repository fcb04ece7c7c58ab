package files

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// A refusal is an operation that the policy or a limit does not allow.
type refusal struct {
	code, reason, hint string
	limit              string // the field of Limits that was hit
}

func (r *refusal) Error() string { return r.reason }

func refuse(code, reason, hint string) *refusal {
	return &refusal{code: code, reason: reason, hint: hint}
}

func overLimit(code, limit, format string, value int64) *refusal {
	return &refusal{code, fmt.Sprintf(format, value), "Raise Config.Limits." + limit + ", or ask for less.", limit}
}

func refuseLink() *refusal {
	return refuse("EACCES", "the path has a symbolic link", "Set Config.FS.FollowSymlinks to allow links that stay inside their mount.")
}

func refuseSpecial() *refusal {
	return refuse("EACCES", "the file is a FIFO, a socket or a device", "Only regular files and directories in Config.FS.Mounts can be used.")
}

// errRmDir is Node's own error for rm of a directory without recursive.
var errRmDir = errors.New("rm of a directory")

var (
	errDrafted = errors.New("a change to a file that has a draft")
	errCutOff  = errors.New("a write that was not finished")
)

// A failure is an error in Node's terms, with Linux's number on every platform.
type failure struct {
	cause error
	code  string
	errno int
	text  string
}

// failures is searched in order. The text of an error is never passed on, since
// it may hold a host path.
var failures = [...]failure{
	{syscall.ENOTEMPTY, "ENOTEMPTY", -39, "directory not empty"},
	{fs.ErrNotExist, "ENOENT", -2, "no such file or directory"},
	{fs.ErrExist, "EEXIST", -17, "file already exists"},
	{errNotDir, "ENOTDIR", -20, "not a directory"},
	{syscall.EISDIR, "EISDIR", -21, "illegal operation on a directory"},
	{syscall.EPERM, "EPERM", -1, "operation not permitted"},
	{fs.ErrPermission, "EACCES", -13, "permission denied"},
	{syscall.E2BIG, "E2BIG", -7, "argument list too long"},
	{syscall.EBADF, "EBADF", -9, "bad file descriptor"},
	{syscall.ESPIPE, "ESPIPE", -29, "this mount's files can only be read forwards"},
	{errCutOff, "ECANCELED", -125, "operation canceled"},
	{errDrafted, "EBUSY", -16, "a file is open for writing, and must be closed first"},
	{syscall.EBUSY, "EBUSY", -16, "resource busy or locked"},
	{syscall.EXDEV, "EXDEV", -18, "cross-device link not permitted"},
	{syscall.EINVAL, "EINVAL", -22, "invalid argument"},
	{syscall.EMFILE, "EMFILE", -24, "too many open files"},
	{syscall.EFBIG, "EFBIG", -27, "file too large"},
	{syscall.ENOSPC, "ENOSPC", -28, "no space left on device"},
	{syscall.EROFS, "EROFS", -30, "read-only file system"},
	{syscall.ENAMETOOLONG, "ENAMETOOLONG", -36, "name too long"},
	{syscall.ELOOP, "ELOOP", -40, "too many symbolic links encountered"},
	{syscall.EDQUOT, "EDQUOT", -122, "disk quota exceeded"},
}

func describe(err error) failure {
	if r := asRefusal(err); r != nil {
		for _, f := range failures {
			if f.code == r.code {
				f.text = r.reason
				return f
			}
		}
	}
	err = portable(err)
	for _, f := range failures {
		if errors.Is(err, f.cause) {
			return f
		}
	}
	return failure{err, "EIO", -5, "i/o error"}
}

func asRefusal(err error) *refusal {
	r, _ := errors.AsType[*refusal](err)
	return r
}
