//go:build !unix && !windows

package proc

import (
	"errors"
	"os/exec"
	"runtime"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// This system has no worker processes to pause or meter.
const (
	CanPause = false
	CanMeter = false
)

type tree struct{}

func startTree(*exec.Cmd, bool) (*tree, error) {
	return nil, errors.New("worker processes are not supported on " + runtime.GOOS)
}

func (*tree) ready() error                 { return errors.ErrUnsupported }
func (*tree) limitMemory(int64) error      { return errors.ErrUnsupported }
func (*tree) meter() (watch.Sample, error) { return watch.Sample{}, errors.ErrUnsupported }
func (*tree) pause(bool) error             { return errors.ErrUnsupported }
func (*tree) kill()                        {}
func (*tree) release()                     {}
