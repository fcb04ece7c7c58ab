//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

// A rule gives the action for a system call whose arguments pass every check.
type rule struct {
	call   uint32
	checks []check
	action uint32
}

func allow(call uint32, checks ...check) rule {
	return rule{call: call, checks: checks, action: unix.SECCOMP_RET_ALLOW}
}

func refuse(call uint32, errno unix.Errno) rule {
	return rule{call: call, action: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// A check passes if an argument, once masked, has one of the values. It sees
// only the low 32 bits: in every argument that the policy pins, the kernel
// ignores or rejects the others.
type check struct {
	index  uint32
	mask   uint32
	values []uint32
}

func arg(index uint32) check { return check{index: index, mask: math.MaxUint32} }

func (c check) only(bits uint32) check    { c.mask = bits; return c }
func (c check) except(bits uint32) check  { c.mask = ^bits; return c }
func (c check) is(values ...uint32) check { c.values = values; return c }

const (
	// Offsets in struct seccomp_data. Both architectures are little-endian.
	offsetCall = 0
	offsetArch = 4
	offsetArgs = 16

	// x32Bit marks a call of the x32 ABI, which shares amd64's architecture id.
	x32Bit = 0x40000000

	opLoad          = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	opAnd           = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
	opJumpIfEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	opJumpIfAtLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
	opReturn        = unix.BPF_RET | unix.BPF_K
)

// assemble turns rules into a classic BPF program. No jump leaves its rule, so
// all of them fit in the eight bits that they have.
func assemble(arch uint32, rules []rule) []unix.SockFilter {
	kill := unix.SockFilter{Code: opReturn, K: unix.SECCOMP_RET_KILL_PROCESS}
	loadCall := unix.SockFilter{Code: opLoad, K: offsetCall}
	program := append(make([]unix.SockFilter, 0, 192),
		unix.SockFilter{Code: opLoad, K: offsetArch},
		unix.SockFilter{Code: opJumpIfEqual, K: arch, Jt: 1},
		kill,
		loadCall,
		unix.SockFilter{Code: opJumpIfAtLeast, K: x32Bit, Jf: 1},
		kill,
	)
	for _, r := range rules {
		head := len(program)
		program = append(program, unix.SockFilter{Code: opJumpIfEqual, K: r.call})
		var failures []int // the jumps that a failed check takes
		for _, c := range r.checks {
			program = append(program, unix.SockFilter{Code: opLoad, K: offsetArgs + 8*c.index})
			if c.mask != math.MaxUint32 {
				program = append(program, unix.SockFilter{Code: opAnd, K: c.mask})
			}
			for i, value := range c.values {
				program = append(program, unix.SockFilter{Code: opJumpIfEqual, K: value, Jt: uint8(len(c.values) - 1 - i)})
			}
			failures = append(failures, len(program)-1)
		}
		program = append(program, unix.SockFilter{Code: opReturn, K: r.action})
		for _, at := range failures {
			program[at].Jf = uint8(len(program) - 1 - at)
		}
		if len(failures) > 0 {
			program = append(program, loadCall) // for the next rule
		}
		program[head].Jf = uint8(len(program) - 1 - head)
	}
	return append(program, kill)
}

func nativeArch() uint32 {
	if runtime.GOARCH == "arm64" {
		return unix.AUDIT_ARCH_AARCH64
	}
	return unix.AUDIT_ARCH_X86_64
}

// installFilter puts every thread under the policy. The calling thread must
// have no_new_privs.
func installFilter() error {
	if isFatal(wire.SeccompCalls) {
		return errFatal
	}
	if err := load(assemble(nativeArch(), policy(uint32(unix.Getpid())))); err != nil {
		return err
	}
	if !errors.Is(openRoot(), unix.ENOENT) {
		return errors.New("the filter was accepted but has no effect")
	}
	return nil
}

func load(program []unix.SockFilter) error {
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	thread, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&header)))
	switch {
	case errno == unix.ENOSYS || errno == unix.EINVAL:
		return fmt.Errorf("installing the filter: %w; an emulator has no seccomp, so if this is an amd64 container on an ARM machine "+
			"such as a Mac, build and run it with --platform linux/arm64", errno)
	case errno == unix.EPERM:
		return fmt.Errorf("installing the filter: %w; a system call filter around the host refuses it; "+allowThem, errno)
	case errno != 0:
		return os.NewSyscallError("installing the filter", errno)
	case thread != 0: // a failure, though errno says none
		return fmt.Errorf("thread %d has a filter of its own", thread)
	}
	return nil
}
