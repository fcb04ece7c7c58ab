package confine

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// Limits set right at the budget kill harmless scripts that make a lot of
	// garbage, so they are twice the budget and these margins on top.
	dataMargin    = 32 << 20
	addressMargin = 128 << 20 // the heap grows by arenas of 64 MiB

	// laterThreads is how many threads the runtime may start after Apply.
	laterThreads = 4

	// maxBudget is beyond any machine, and keeps the sums from overflowing.
	maxBudget = 1 << 56
)

// baseline is the size of the idle worker, as the two limits count it.
var baseline struct{ address, data uint64 }

// LimitMemory has the kernel refuse memory well beyond budget bytes on top of
// the idle worker. It backs up the host's meter, which acts first. It can be
// called after Apply, and the limits can never be raised again.
//
// It does nothing under the race detector, or on systems other than Linux.
func LimitMemory(budget int64) error {
	if budget <= 0 {
		return fmt.Errorf("memory budget %d is not positive", budget)
	}
	if raceEnabled {
		return nil // its shadow memory counts against both limits
	}
	room := 2 * uint64(min(budget, maxBudget))
	if err := lowerLimit(unix.RLIMIT_DATA, baseline.data+room+dataMargin); err != nil {
		return fmt.Errorf("setting RLIMIT_DATA: %w", err)
	}
	// RLIMIT_DATA alone misses memory that is mapped over a reservation.
	if err := lowerLimit(unix.RLIMIT_AS, baseline.address+room+addressMargin); err != nil {
		return fmt.Errorf("setting RLIMIT_AS: %w", err)
	}
	return nil
}

// lowerLimit keeps an inherited limit that is already lower.
func lowerLimit(resource int, value uint64) error {
	var old unix.Rlimit
	if err := unix.Prlimit(0, resource, nil, &old); err != nil {
		return err
	}
	value = min(value, old.Cur)
	return unix.Prlimit(0, resource, &unix.Rlimit{Cur: value, Max: value}, nil)
}

func measureBaseline() {
	stacks := laterThreads * threadStackSize()
	address, data, ok := readStatm()
	if !ok {
		// Without /proc, guess high: a loose backstop harms no script. The
		// runtime reserves over 1 GiB of addresses that it does not report.
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		data = stats.Sys + 2*stacks + 64<<20
		address = data + 2<<30
	}
	baseline.address, baseline.data = address+stacks, data+stacks
}

func readStatm() (address, data uint64, ok bool) {
	fd, err := unix.Open("/proc/self/statm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, 0, false
	}
	defer unix.Close(fd)
	var buf [160]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return 0, 0, false
	}
	pages := bytes.Fields(buf[:n]) // size resident shared text lib data dirty
	if len(pages) < 6 {
		return 0, 0, false
	}
	address, _ = strconv.ParseUint(string(pages[0]), 10, 64)
	data, _ = strconv.ParseUint(string(pages[5]), 10, 64)
	size := uint64(os.Getpagesize())
	return address * size, data * size, address > 0 && data > 0
}

// threadStackSize is what the C library maps for each thread. Without it,
// stacks are small and come from Go's heap.
func threadStackSize() uint64 {
	if !cgoEnabled {
		return 0
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &limit) != nil || limit.Cur > maxBudget {
		return 8 << 20
	}
	return limit.Cur
}

// HasBackstop reports whether LimitMemory does anything.
const HasBackstop = !raceEnabled
