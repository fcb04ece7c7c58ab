package network

import (
	"errors"

	"golang.org/x/sys/windows"
)

// On Windows, syscall.ETIMEDOUT and syscall.ECONNRESET are numbers that no call returns.

const errTimedOut = windows.WSAETIMEDOUT

func isReset(err error) bool {
	return errors.Is(err, windows.WSAECONNRESET) || errors.Is(err, windows.WSAECONNABORTED) || errors.Is(err, windows.ERROR_NETNAME_DELETED)
}
