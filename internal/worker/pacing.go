package worker

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The collector is paced by how much is alive. The memory limit takes over near the budget.
const (
	// With little alive a collection is cheap, and spares the page faults of a larger heap.
	smallHeapPercent = 400
	// With more, it costs more than those faults, and a script that is building data frees little.
	largeHeapPercent = 1000
	largeHeap        = 6 << 20
)

// paceByLiveHeap sets the pace after each collection from now on. It is for a worker that
// has one job: one that is to be reused should stay small.
func paceByLiveHeap() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		if metrics.Read(live); live[0].Value.Uint64() > largeHeap {
			debug.SetGCPercent(largeHeapPercent)
		} else {
			debug.SetGCPercent(smallHeapPercent)
		}
		paceByLiveHeap()
	}, struct{}{})
}
