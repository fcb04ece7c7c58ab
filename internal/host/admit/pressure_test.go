package admit

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// fakePressure is a pressure source that counts its readings. A negative level is unreadable.
type fakePressure struct{ level, reads atomic.Int64 }

func fake(g *Gate) *fakePressure {
	f := new(fakePressure)
	g.config.MemoryPressure = 80
	g.meter.epoch = time.Now()
	g.meter.read = func() (float64, bool) {
		f.reads.Add(1)
		level := f.level.Load()
		return float64(level), level >= 0
	}
	return f
}

func (f *fakePressure) set(level int64) {
	f.level.Store(level)
	time.Sleep(2 * pollInterval)
	synctest.Wait()
}

func TestPressureClosesTheGate(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 1, MaxQueue: 1}, func(t *testing.T, g *Gate) {
		f := fake(g)
		a, b := enter(t, g, "a", 0), enter(t, g, "b", 0)
		f.set(80)
		enter(t, g, "c", 0).is(t, "pressure")
		f.set(-1)
		reserve(t, g, "c", 0).is(t, "pressure")
		a.leave()
		b.is(t, "waiting")
		f.set(79)
		b.is(t, "in").leave()

		time.Sleep(3 * pollInterval)
		before := f.reads.Load()
		time.Sleep(time.Hour)
		for range 10 {
			enter(t, g, "a", 0).is(t, "in").leave()
		}
		if n := f.reads.Load() - before; n != 1 {
			t.Fatalf("%d readings, want 1", n)
		}
	})
}

func TestASteadyStreamOfRunsNeverWaitsForAReading(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 1}, func(t *testing.T, g *Gate) {
		f := fake(g)
		enter(t, g, "a", 0).is(t, "in").leave()
		for i := range 30 {
			time.Sleep(pollInterval * 3 / 10)
			synctest.Wait()
			before := f.reads.Load()
			if enter(t, g, "a", 0).is(t, "in").leave(); f.reads.Load() != before {
				t.Fatalf("run %d took a reading", i)
			}
		}
		if n := f.reads.Load(); n != 10 {
			t.Errorf("%d readings in nine intervals, want 10", n)
		}
	})
}

func TestRisingPressureEndsTheLargestFirst(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 3}, func(t *testing.T, g *Gate) {
		f := fake(g)
		killed := make(chan int64, 9)
		runs := map[int64]*attempt{}
		for _, size := range []int64{2, 3, 1} {
			runs[size] = enter(t, g, "a", 0)
			// Gauges would deadlock if the gate's lock were held.
			runs[size].ticket.Watch(func() int64 { g.Gauges(); return size }, func() { g.Gauges(); killed <- size })
		}
		step := func(level, want int64) {
			t.Helper()
			f.set(level)
			var got int64
			if len(killed) > 0 {
				got = <-killed
			}
			if got != want || len(killed) > 0 {
				t.Fatalf("at %d%%: ended %d and %d more, want %d", level, got, len(killed), want)
			}
		}
		step(85, 0)
		step(85, 0)
		step(87, 3)
		step(90, 0) // the first has not left yet
		runs[3].leave()
		step(90, 2)
		runs[2].leave()
		step(82, 0)
		step(84, 1)
		runs[1].leave()
	})
}
