//go:build amd64 || arm64

package confine

import "golang.org/x/sys/unix"

// policy returns the rules for the process pid. The first rule that matches
// decides, and a call that matches none kills the process.
//
// No allowed call creates a descriptor, names a path, reaches another process
// or makes memory executable.
func policy(pid uint32) []rule {
	rules := runtimeRules(pid)
	if cgoEnabled {
		rules = append(rules, libcRules()...)
	}
	if raceEnabled {
		rules = append(rules, raceRules()...)
	}
	return rules
}

const (
	// threadFlags make clone start a thread, which shares this filter and
	// these limits, rather than a process.
	threadFlags = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_THREAD | unix.CLONE_SYSVSEM
	// threadOptions only concern the new thread's own bookkeeping.
	threadOptions = unix.CLONE_SETTLS | unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID | unix.CLONE_DETACHED

	// unmeteredMappings would escape RLIMIT_DATA or the host's meter.
	unmeteredMappings = unix.MAP_SHARED | unix.MAP_HUGETLB | unix.MAP_GROWSDOWN

	futexWait    = 0
	futexWake    = 1
	futexOptions = 128 | 256 // FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME
)

// runtimeRules is what the Go runtime and the worker's own code need.
func runtimeRules(pid uint32) []rule {
	return []rule{
		// The stream to the host, standard error and the poller.
		allow(unix.SYS_READ),
		allow(unix.SYS_WRITE),
		allow(unix.SYS_EPOLL_PWAIT),
		allow(unix.SYS_EPOLL_CTL),
		allow(unix.SYS_CLOSE),                     // also by finalizers of other packages' files
		allow(unix.SYS_CLOSE_RANGE, arg(2).is(0)), // the last step of Apply

		// Memory: private, anonymous and never executable.
		allow(unix.SYS_MMAP, arg(2).except(unix.PROT_READ|unix.PROT_WRITE).is(0), arg(3).only(unmeteredMappings|unix.MAP_ANONYMOUS).is(unix.MAP_ANONYMOUS)),
		allow(unix.SYS_MPROTECT, arg(2).except(unix.PROT_READ|unix.PROT_WRITE).is(0)),
		allow(unix.SYS_MUNMAP),
		allow(unix.SYS_MADVISE, arg(2).is(unix.MADV_DONTNEED, unix.MADV_FREE, unix.MADV_HUGEPAGE, unix.MADV_NOHUGEPAGE)),
		refuse(unix.SYS_MADVISE, unix.EINVAL), // as from a kernel without that advice
		// For LimitMemory. Without capabilities, a limit can only go down.
		allow(unix.SYS_PRLIMIT64, arg(0).is(0), arg(1).is(unix.RLIMIT_DATA, unix.RLIMIT_AS)),

		// Threads and scheduling.
		allow(unix.SYS_CLONE, arg(0).except(threadOptions).is(threadFlags)),
		// Not the priority-inheriting operations, with their record of kernel bugs.
		allow(unix.SYS_FUTEX, arg(1).except(futexOptions).is(futexWait, futexWake)),
		allow(unix.SYS_SCHED_YIELD),
		allow(unix.SYS_GETTID),
		allow(unix.SYS_GETPID),
		allow(unix.SYS_EXIT),
		allow(unix.SYS_EXIT_GROUP),

		// Signals, which the runtime sends to its own threads to preempt them.
		allow(unix.SYS_TGKILL, arg(0).is(pid)),
		allow(unix.SYS_RT_SIGACTION),
		allow(unix.SYS_RT_SIGPROCMASK),
		allow(unix.SYS_RT_SIGRETURN),
		allow(unix.SYS_SIGALTSTACK),
		allow(unix.SYS_RESTART_SYSCALL), // resumes a sleep after SIGSTOP and SIGCONT

		// Time and randomness.
		allow(unix.SYS_NANOSLEEP),
		// Where the vDSO cannot serve. Other ids name other processes' CPU clocks.
		allow(unix.SYS_CLOCK_GETTIME, arg(0).is(unix.CLOCK_REALTIME, unix.CLOCK_MONOTONIC)),
		allow(unix.SYS_GETRANDOM),

		// Harmless attempts, whose callers carry on after the right error.
		refuse(unix.SYS_OPENAT, unix.ENOENT), // time.LoadLocation then uses the embedded zones
		refuse(unix.SYS_IOCTL, unix.ENOTTY),  // esbuild asks whether it has a terminal
		refuse(unix.SYS_PRCTL, unix.EINVAL),  // the runtime names its mappings
	}
}
