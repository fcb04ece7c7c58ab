//go:build !linux

package proc

import (
	"errors"
	"time"
)

// CPU fails, since only on Linux is it cheaper than Meter.
func (*Process) CPU() (time.Duration, error) { return 0, errors.ErrUnsupported }
