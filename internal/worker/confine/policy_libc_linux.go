//go:build amd64 || arm64

package confine

import "golang.org/x/sys/unix"

const (
	futexRequeue    = 3
	futexWaitBitset = 9
)

// libcRules is added when cgo is enabled: the C library then starts the
// runtime's threads.
func libcRules() []rule {
	return []rule{
		// Its flags are in memory, where a filter cannot see them. The C
		// library falls back on clone.
		refuse(unix.SYS_CLONE3, unix.ENOSYS),
		// Each new thread makes these two, and glibc aborts if rseq fails.
		allow(unix.SYS_RSEQ),
		allow(unix.SYS_SET_ROBUST_LIST),
		// pthread_getattr_np asks, and accepts this answer.
		refuse(unix.SYS_SCHED_GETAFFINITY, unix.ENOSYS),
		// Condition variables, in glibc and in musl.
		allow(unix.SYS_FUTEX, arg(1).except(futexOptions).is(futexWaitBitset, futexRequeue)),
		// The pause before pthread_create is tried again.
		allow(unix.SYS_CLOCK_NANOSLEEP, arg(0).is(unix.CLOCK_REALTIME, unix.CLOCK_MONOTONIC)),
		allow(unix.SYS_BRK), // malloc; it counts against RLIMIT_DATA
	}
}
