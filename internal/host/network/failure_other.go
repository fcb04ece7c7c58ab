//go:build !windows

package network

import (
	"errors"
	"syscall"
)

const errTimedOut = syscall.ETIMEDOUT

func isReset(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}
