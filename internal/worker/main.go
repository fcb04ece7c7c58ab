package worker

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/confine"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

const (
	// gcPercent trades memory for speed; the memory limit takes over near the budget.
	gcPercent = 400
	// maxGoStack ends recursion inside built-ins, which goja does not count.
	maxGoStack = 64 << 20
)

// init takes over a process that the host started from its own executable, so
// that the host's main never runs in it.
func init() {
	if len(os.Args) == 1 && os.Args[0] == wire.WorkerName {
		Main()
	}
}

// Main confines this process and serves the host on standard input and output.
// It never returns, and it exits without running the exit hooks of a build with
// coverage, which would write files.
func Main() {
	// Some of the confinement belongs to this thread, which must outlive the rest.
	runtime.LockOSThread()
	in, out, err := confine.Streams()
	exitOn(err)
	s := &server{in: wire.NewReader(in), out: wire.NewWriter(out), hungUp: func() { syscall.Exit(0) }}
	first, err := s.in.Read(anySize)
	setup, ok := first.(*wire.Setup)
	if !ok {
		exitOn(fmt.Errorf("a worker is started by the sandbox library, and expects its greeting on standard input: %w", err))
	}
	if setup.Version != wire.Version {
		exitOn(s.greet(out, &wire.Hello{})) // from which the host explains the mismatch
		syscall.Exit(1)
	}

	time.Local = time.UTC
	runtime.GOMAXPROCS(1) // in case a wrapper cleared the environment
	debug.SetMaxStack(maxGoStack)
	debug.SetGCPercent(gcPercent)
	started := heldMemory()
	idle := started
	s.prepared = func() { idle = heldMemory() }
	s.limitMemory = func(budget int64) error {
		debug.SetMemoryLimit(idle + budget/4*3)
		repair.MakeRoom = func(size int64) { makeRoom(size, budget) }
		return confine.LimitMemory(budget + max(0, idle-started)/2)
	}

	if !confine.HasBackstop {
		s.overdrawn = overdrawn
	}

	hello := wire.Hello{Release: wire.Release()}
	hello.Layers, hello.Problems, hello.Notes = confine.Apply(setup.UID, setup.GID)
	// A goroutine that is locked to its thread pays for every switch.
	go func() {
		growStack()
		exitOn(s.serve(out, &hello))
		syscall.Exit(0)
	}()
	select {}
}

// growStack gives the goroutine the stack that compiling needs. Growing it later would
// cost more: for each frame on it, Go reads tables that a new process has yet to map.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}

// makeRoom collects garbage before an allocation that the quarter of the budget above the
// memory limit might not hold. Go would collect only afterwards, while the script fills it.
// It also does where that is quick beside the allocation, as used pages cost less than new ones.
func makeRoom(size, budget int64) {
	if size <= budget/16 {
		return
	}
	toScan := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(toScan)
	switch over := heldMemory() + size - debug.SetMemoryLimit(-1); {
	case over > budget/8: // so far over that Go no longer gives freed pages back by itself
		debug.FreeOSMemory()
	case over > 0, int64(toScan[0].Value.Uint64()) < size/8:
		runtime.GC()
	}
}

// heldMemory is what Go's memory limit counts.
func heldMemory() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox worker:", err)
		syscall.Exit(1)
	}
}

// overdrawn stands in for the rlimit, so that a huge allocation fails the run on
// every platform, also when the host's meter does not see it.
func overdrawn(budget int64) bool {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapSys > uint64(2*budget+64<<20)
}
