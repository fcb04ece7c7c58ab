//go:build unix && !linux && !darwin

package proc

import (
	"errors"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// CanMeter reports whether [Process.Meter] works on this system.
const CanMeter = false

// A gauge measures nothing on this system.
type gauge struct{}

func openGauge(int) gauge { return gauge{} }

func (gauge) close()                      {}
func (gauge) read() (watch.Sample, error) { return watch.Sample{}, errors.ErrUnsupported }
func (gauge) parent() (int, error)        { return 0, errors.ErrUnsupported }
func (gauge) reaped() bool                { return false }
func (gauge) ended() bool                 { return true }

// children finds none, which leaves a wrapper's descendants to be killed with
// its process group.
func children(int) ([]int, error) { return nil, nil }
