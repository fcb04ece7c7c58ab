//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"

	"go.uber.org/goleak"
)

// A census is what this process held before the soak.
type census struct {
	descriptors int
	goroutines  goleak.Option
}

func takeCensus() (census, error) {
	// The runtime opens its poller with the first pipe, and keeps it.
	r, w, err := os.Pipe()
	if err != nil {
		return census{}, err
	}
	if err := errors.Join(r.Close(), w.Close()); err != nil {
		return census{}, err
	}
	open, err := os.ReadDir("/proc/self/fd")
	return census{len(open), goleak.IgnoreCurrent()}, err
}

// compare reports what the process holds now and did not hold then.
func (c census) compare(r *report) error {
	left, err := children(os.Getpid())
	if err != nil {
		return err
	}
	for pid, state := range left {
		r.fail(noProcesses, "process %d, in state %c", pid, state)
	}
	if err := goleak.Find(c.goroutines); err != nil {
		r.fail(noGoroutines, "%v", err)
	}
	open, err := os.ReadDir("/proc/self/fd")
	if len(open) > c.descriptors {
		r.fail(noDescriptors, "%d are open, and %d were before", len(open), c.descriptors)
	}
	return err
}

// children gives the state of each child of a process, as in proc(5): Z is a
// zombie, and T is stopped.
func children(parent int) (map[int]rune, error) {
	entries, err := os.ReadDir("/proc")
	states := map[int]rune{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have gone
		var (
			state rune
			ppid  int
		)
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		if _, err := fmt.Sscanf(string(afterName), " %c %d", &state, &ppid); err == nil && ppid == parent {
			states[pid] = state
		}
	}
	return states, err
}

// A memorySample is the host's memory after a collection, in bytes.
type memorySample struct{ heap, resident int64 }

func measureMemory() (memorySample, error) {
	runtime.GC() // a sync.Pool takes two collections to empty
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return memorySample{}, err
	}
	var size, resident int64
	_, err = fmt.Sscan(string(statm), &size, &resident)
	return memorySample{int64(stats.HeapAlloc), resident * int64(os.Getpagesize())}, err
}
