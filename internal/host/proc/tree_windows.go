package proc

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/sandbox/sandbox/internal/host/watch"
)

const (
	// CanPause reports whether [Process.Pause] works on this system.
	CanPause = false
	// CanMeter reports whether [Process.Meter] works on this system.
	CanMeter = true
)

const (
	// maxProcesses bounds the processes that a wrapper may put around a worker.
	maxProcesses = 256
	// memoryMargin, with twice the budget, leaves room for garbage: the meter
	// enforces the budget itself.
	memoryMargin = 32 << 20
	// killedStatus is the exit status after Kill: what a shell shows for SIGKILL.
	killedStatus = 137
)

var (
	ntResumeProcess      = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
)

// A tree is a job object, which holds a child process and all its descendants.
type tree struct {
	job, root windows.Handle
	limits    windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
}

// jobAccounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type jobAccounting struct {
	user, kernel int64 // in units of 100 ns
	_            [2]int64
	_            [2]uint32
	active       uint32
	_            uint32
}

// jobProcesses is JOBOBJECT_BASIC_PROCESS_ID_LIST.
type jobProcesses struct {
	_, count uint32
	ids      [maxProcesses]uintptr
}

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	_                        [2]uint32
	_                        [6]uintptr
	committed, peakCommitted uintptr
}

func startTree(cmd *exec.Cmd, custom bool) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	t := &tree{job: job}
	t.limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	if custom {
		err = t.limitProcesses(maxProcesses)
	} else {
		err = t.limitProcesses(1)
	}
	if err == nil {
		// Suspended, it can start nothing before it is in the job. Detached,
		// it has no console to get Ctrl-C from.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.DETACHED_PROCESS}
		err = cmd.Start()
	}
	if err == nil {
		if err = t.adopt(cmd.Process.Pid); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

// adopt puts a suspended process in the job and lets it run.
func (t *tree) adopt(pid int) (err error) {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME | windows.SYNCHRONIZE
	if t.root, err = windows.OpenProcess(access, false, uint32(pid)); err != nil {
		return os.NewSyscallError("OpenProcess", err)
	}
	if err := windows.AssignProcessToJobObject(t.job, t.root); err != nil {
		return os.NewSyscallError("AssignProcessToJobObject", err)
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(t.root)); status != 0 {
		return os.NewSyscallError("NtResumeProcess", windows.NTStatus(status))
	}
	return nil
}

func (t *tree) setLimits() error {
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&t.limits)), uint32(unsafe.Sizeof(t.limits)))
	return os.NewSyscallError("SetInformationJobObject", err)
}

func (t *tree) limitProcesses(n uint32) error {
	t.limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS
	t.limits.BasicLimitInformation.ActiveProcessLimit = n
	return t.setLimits()
}

// queryJob returns a T that is on the heap: the call takes its address as a
// number, which would go stale if the stack moved.
func queryJob[T any](t *tree, class int32) (*T, error) {
	info := new(T)
	var pin runtime.Pinner
	pin.Pin(info)
	defer pin.Unpin()
	err := windows.QueryInformationJobObject(t.job, class, uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), nil)
	return info, os.NewSyscallError("QueryInformationJobObject", err)
}

// ready lets no process join those that the job has now.
func (t *tree) ready() error {
	if _, err := t.meter(); err != nil {
		return fmt.Errorf("the host cannot meter its worker: %w", err)
	}
	accounts, err := queryJob[jobAccounting](t, windows.JobObjectBasicAccountingInformation)
	if err != nil {
		return err
	}
	return t.limitProcesses(accounts.active)
}

func (t *tree) limitMemory(budget int64) error {
	now, err := t.meter()
	if err != nil {
		return err
	}
	t.limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_JOB_MEMORY
	t.limits.JobMemoryLimit = uintptr(min(now.Memory+2*min(budget, 1<<56)+memoryMargin, math.MaxInt))
	return t.setLimits()
}

func (t *tree) meter() (watch.Sample, error) {
	if event, err := windows.WaitForSingleObject(t.root, 0); err != nil || event == windows.WAIT_OBJECT_0 {
		return watch.Sample{}, errExited
	}
	accounts, err := queryJob[jobAccounting](t, windows.JobObjectBasicAccountingInformation)
	if err != nil {
		return watch.Sample{}, err
	}
	processes, err := queryJob[jobProcesses](t, windows.JobObjectBasicProcessIdList)
	if err != nil {
		return watch.Sample{}, err
	}
	sample := watch.Sample{CPU: time.Duration(accounts.user+accounts.kernel) * 100}
	for _, id := range processes.ids[:processes.count] {
		counters, err := memoryOf(uint32(id))
		if err != nil && !errors.Is(err, windows.ERROR_INVALID_PARAMETER) { // that one has just gone
			return watch.Sample{}, fmt.Errorf("reading the memory of process %d: %w", id, err)
		}
		sample.Memory += int64(counters.committed)
		sample.PeakMemory += int64(counters.peakCommitted)
	}
	return sample, nil
}

func memoryOf(pid uint32) (memoryCounters, error) {
	var counters memoryCounters
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return counters, err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written through it
	if ok, _, err := getProcessMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters)); ok == 0 {
		return counters, err
	}
	return counters, nil
}

func (t *tree) pause(bool) error { return errors.ErrUnsupported }

func (t *tree) kill() { _ = windows.TerminateJobObject(t.job, killedStatus) }

func (t *tree) release() {
	if t.root != 0 {
		_ = windows.CloseHandle(t.root)
	}
	_ = windows.CloseHandle(t.job)
}
