package confine

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/sandbox/sandbox/internal/wire"
)

// Streams returns the stream to the host, and must be a worker's first call.
// It moves standard input and output to private handles and puts NUL in their
// place, so that other packages' prints cannot corrupt the stream. Standard
// error stays, for the runtime's crash text.
func Streams() (in io.Reader, out io.Writer, err error) {
	if in, err = takeOver(&os.Stdin, windows.STD_INPUT_HANDLE); err != nil {
		return nil, nil, fmt.Errorf("moving standard input: %w", err)
	}
	if out, err = takeOver(&os.Stdout, windows.STD_OUTPUT_HANDLE); err != nil {
		return nil, nil, fmt.Errorf("moving standard output: %w", err)
	}
	return in, out, nil
}

func takeOver(file **os.File, standard uint32) (*os.File, error) {
	handle, err := windows.GetStdHandle(standard)
	if err != nil {
		return nil, err
	}
	var private windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, handle, self, &private, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	if err := windows.SetStdHandle(standard, windows.Handle(null.Fd())); err != nil {
		return nil, err
	}
	_ = (*file).Close() // a logger may have kept the old file
	*file = null
	return os.NewFile(uintptr(private), "host"), nil
}

// apply reports what the host's job object enforces; a Windows process can give
// up little by itself.
func apply(r *report, _, _ int) {
	r.record(0, "working directory", os.Chdir(`\`))
	var job windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	var pin runtime.Pinner // the call takes the address as a number
	pin.Pin(&job)
	defer pin.Unpin()
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&job)), uint32(unsafe.Sizeof(job)), nil)
	if !r.record(0, "job object", err) {
		return
	}
	limits := job.BasicLimitInformation
	if limits.LimitFlags&windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE != 0 {
		r.layers |= wire.DiesWithHost
	}
	if limits.LimitFlags&windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS != 0 && limits.ActiveProcessLimit == 1 {
		r.layers |= wire.NoChildProcesses
	}
}
