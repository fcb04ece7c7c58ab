package proc

import (
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/host/watch"
)

// CanMeter reports whether [Process.Meter] works on this system.
const CanMeter = true

// resourceUsage is struct rusage_info_v4 of <sys/resource.h>.
type resourceUsage struct {
	_             [16]byte
	user, system  uint64 // in ticks of the Mach clock
	_             [5]uint64
	footprint     uint64
	started       uint64
	exited        uint64
	_             [18]uint64
	peakFootprint uint64
	_             [6]uint64
}

// usageOf makes the call behind libproc's proc_pid_rusage, which would need cgo.
func usageOf(pid int) (resourceUsage, error) {
	const callPIDRusage, version = 9, 4
	var usage resourceUsage
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDRusage, uintptr(pid), version, 0, uintptr(unsafe.Pointer(&usage)), 0)
	switch errno {
	case 0:
		return usage, nil
	case syscall.ESRCH:
		return usage, errExited
	}
	return usage, fmt.Errorf("reading the usage of process %d: %w", pid, errno)
}

var ticksPerSecond = sync.OnceValues(func() (uint64, error) { return unix.SysctlUint64("hw.tbfrequency") })

// A gauge measures one process, which it knows by its id and starting time.
type gauge struct {
	pid     int
	started uint64
	err     error // why the starting time is unknown
}

func openGauge(pid int) gauge {
	usage, err := usageOf(pid)
	return gauge{pid: pid, started: usage.started, err: err}
}

func (g *gauge) close() {}

func (g *gauge) usage() (resourceUsage, error) {
	if g.err != nil {
		return resourceUsage{}, g.err
	}
	usage, err := usageOf(g.pid)
	if err == nil && usage.started != g.started {
		err = errExited
	}
	return usage, err
}

func (g *gauge) read() (watch.Sample, error) {
	usage, err := g.usage()
	if err != nil {
		return watch.Sample{}, err
	}
	if usage.exited != 0 {
		return watch.Sample{}, errExited
	}
	frequency, err := ticksPerSecond()
	if err != nil {
		return watch.Sample{}, fmt.Errorf("reading the clock's frequency: %w", err)
	}
	return watch.Sample{
		CPU:        time.Duration(float64(usage.user+usage.system) / float64(frequency) * float64(time.Second)),
		Memory:     int64(usage.footprint),
		PeakMemory: int64(max(usage.footprint, usage.peakFootprint)),
	}, nil
}

func (g *gauge) parent() (int, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", g.pid)
	if g.reaped() {
		return 0, errExited
	}
	if err != nil {
		return 0, err
	}
	return int(info.Eproc.Ppid), nil
}

// reaped reports whether the id may now be another process's.
func (g *gauge) reaped() bool {
	_, err := g.usage()
	return errors.Is(err, errExited)
}

// ended reports whether nothing of an exited process still runs.
func (g *gauge) ended() bool { return true }

// children lists the children of a process.
func children(pid int) ([]int, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for i := range all {
		if int(all[i].Eproc.Ppid) == pid {
			pids = append(pids, int(all[i].Proc.P_pid))
		}
	}
	return pids, err
}
