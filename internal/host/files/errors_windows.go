package files

import (
	"errors"
	"syscall"

	"golang.org/x/sys/windows"
)

// errNotDir is not syscall.ENOTDIR, which on Windows is the code for a missing path.
const errNotDir = windows.ERROR_DIRECTORY

// The other E constants are numbers that Go made up, and that Windows never returns.
var equivalents = map[syscall.Errno]syscall.Errno{
	windows.ERROR_DIR_NOT_EMPTY:         syscall.ENOTEMPTY,
	windows.ERROR_INVALID_NAME:          syscall.ENOENT,
	windows.ERROR_PRIVILEGE_NOT_HELD:    syscall.EPERM,
	windows.ERROR_INVALID_HANDLE:        syscall.EBADF,
	windows.ERROR_SHARING_VIOLATION:     syscall.EBUSY,
	windows.ERROR_LOCK_VIOLATION:        syscall.EBUSY,
	windows.ERROR_NOT_SAME_DEVICE:       syscall.EXDEV,
	windows.ERROR_INVALID_PARAMETER:     syscall.EINVAL,
	windows.ERROR_TOO_MANY_OPEN_FILES:   syscall.EMFILE,
	windows.ERROR_FILE_TOO_LARGE:        syscall.EFBIG,
	windows.ERROR_DISK_FULL:             syscall.ENOSPC,
	windows.ERROR_HANDLE_DISK_FULL:      syscall.ENOSPC,
	windows.ERROR_WRITE_PROTECT:         syscall.EROFS,
	windows.ERROR_FILENAME_EXCED_RANGE:  syscall.ENAMETOOLONG,
	windows.ERROR_CANT_RESOLVE_FILENAME: syscall.ELOOP,
	windows.ERROR_DISK_QUOTA_EXCEEDED:   syscall.EDQUOT,
}

// portable returns the error that the table of failures has for one of Windows.
func portable(err error) error {
	errno, _ := errors.AsType[syscall.Errno](err)
	if equivalent, ok := equivalents[errno]; ok {
		return equivalent
	}
	return err
}
