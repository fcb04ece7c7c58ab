package files

import (
	"io/fs"
	"testing"

	"golang.org/x/sys/windows"
)

func TestWindowsErrorsGetNodesCodes(t *testing.T) {
	for err, want := range map[error]string{
		errNotDir:                       "ENOTDIR",
		windows.ERROR_PATH_NOT_FOUND:    "ENOENT",
		windows.ERROR_DIR_NOT_EMPTY:     "ENOTEMPTY",
		windows.ERROR_ALREADY_EXISTS:    "EEXIST",
		windows.ERROR_DISK_FULL:         "ENOSPC",
		windows.ERROR_SHARING_VIOLATION: "EBUSY",
		windows.ERROR_CRC:               "EIO",
	} {
		if got := describe(&fs.PathError{Err: err}).code; got != want {
			t.Errorf("%v: got %s, want %s", err, got, want)
		}
	}
}
