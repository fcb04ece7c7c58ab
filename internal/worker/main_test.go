package worker

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestMakeRoom(t *testing.T) {
	const budget, garbage = 256 << 20, 8 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for _, c := range []struct {
		name               string
		size, over         int64
		pointers           int
		collects, releases bool
	}{
		{name: "small", size: budget / 16, over: 1},
		{name: "fits, and collecting is slow", size: budget / 8, over: -budget, pointers: 1 << 20},
		{name: "fits, and collecting is quick", size: budget, over: -budget, collects: true},
		{name: "over", size: budget / 8, over: 1 << 20, pointers: 1 << 20, collects: true},
		{name: "far over", size: budget / 2, over: budget / 4, collects: true, releases: true},
	} {
		live := make([]*int, c.pointers)
		debug.SetMemoryLimit(1 << 50)
		debug.FreeOSMemory()
		runtime.KeepAlive(make([]byte, garbage))
		held := heldMemory()
		debug.SetMemoryLimit(held + c.size - c.over)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		makeRoom(c.size, budget)
		runtime.ReadMemStats(&after)
		if collected := after.NumForcedGC > before.NumForcedGC; collected != c.collects {
			t.Errorf("%s: collected is %t", c.name, collected)
		}
		if c.releases && held-heldMemory() < garbage/2 {
			t.Errorf("%s: the garbage was not given back", c.name)
		}
		runtime.KeepAlive(live)
	}
}
