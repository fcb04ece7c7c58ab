//go:build !unix && !windows

package confine

import (
	"errors"
	"io"
	"runtime"
)

var errUnsupported = errors.New("worker processes are not supported on " + runtime.GOOS)

// Streams fails: this system cannot run a worker process.
func Streams() (in io.Reader, out io.Writer, err error) { return nil, nil, errUnsupported }

func apply(r *report, _, _ int) { r.record(0, "confinement", errUnsupported) }
