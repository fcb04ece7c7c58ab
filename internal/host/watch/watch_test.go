package watch

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeWorker uses the CPU whenever it is not paused, on synctest's clock.
type fakeWorker struct {
	Sample
	seen   time.Time
	paused bool
}

func (w *fakeWorker) meter() (Sample, error) {
	if !w.paused {
		w.CPU += time.Since(w.seen)
	}
	w.seen = time.Now()
	return w.Sample, nil
}

// The timer that an earlier job set, or its lapse, must not leave a job unwatched.
func TestAClockServesEachJob(t *testing.T) {
	for _, gap := range []time.Duration{0, interval - 1, interval, 3 * interval} {
		for _, timeout := range []time.Duration{interval / 5, interval, time.Second} {
			synctest.Test(t, func(t *testing.T) {
				breached := make(chan Breach, 2)
				config := Config{Timeout: timeout, Clock: new(Clock), Breached: func(b Breach) { breached <- b }}
				_, _ = Start(config).Stop()
				time.Sleep(gap)
				w := Start(config)
				time.Sleep(timeout)
				synctest.Wait()
				if usage, breach := w.Stop(); breach != Timeout || len(breached) != 1 || usage.Wall != timeout {
					t.Errorf("%v after the last job, with %v: %q after %v", gap, timeout, breach, usage.Wall)
				}
			})
		}
	}
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		adjust func(*Config, *fakeWorker)
		breach Breach
		at     time.Duration
	}{
		"timeout": {func(*Config, *fakeWorker) {}, Timeout, 10 * time.Second},
		"CPU":     {func(c *Config, _ *fakeWorker) { c.CPUTime = time.Second }, CPUTime, time.Second},
		"a quarter of a core, after the burst": {
			func(c *Config, _ *fakeWorker) { c.CPUTime, c.CPUPercent = burst+time.Second, 25 }, CPUTime, burst + 4*time.Second},
		"memory":                 {func(_ *Config, w *fakeWorker) { w.Memory = 101 }, Memory, interval},
		"a peak between samples": {func(_ *Config, w *fakeWorker) { w.PeakMemory = 101 }, Memory, interval},
		"no meter": {func(c *Config, _ *fakeWorker) {
			c.Meter = func() (Sample, error) { return Sample{}, errors.New("gone") }
		}, Unmetered, interval},
	} {
		synctest.Test(t, func(t *testing.T) {
			worker, breached := &fakeWorker{seen: time.Now()}, make(chan Breach, 1)
			config := Config{
				Timeout: 10 * time.Second, CPUTime: time.Hour, CPUPercent: 100, Memory: 100, Meter: worker.meter,
				Pause: func(stop bool) error { worker.paused = stop; return nil }, Breached: func(b Breach) { breached <- b },
			}
			c.adjust(&config, worker)
			w := Start(config)
			select {
			case <-breached:
			case <-time.After(time.Minute):
			}
			if usage, breach := w.Stop(); breach != c.breach || (usage.Wall-c.at).Abs() > 50*time.Millisecond || worker.paused {
				t.Errorf("%s: %q after %v; want %q after %v", name, breach, usage.Wall, c.breach, c.at)
			}
		})
	}
}

func TestAChargeCountsAgainstEveryLimit(t *testing.T) {
	for name, c := range map[string]struct {
		cost     Cost
		accepted bool
		want     Usage
	}{
		"within the burst": {Cost{CPU: burst, Memory: 10, PeakMemory: 30}, true, Usage{Wall: burst, CPU: burst, Memory: 10, PeakMemory: 30}},
		"throttled":        {Cost{CPU: 3 * burst}, true, Usage{Wall: 5 * burst, CPU: 3 * burst}},
		"unmetered":        {Cost{Wall: time.Second}, true, Usage{Wall: time.Second}},
		"near Memory":      {cost: Cost{PeakMemory: 80}},
		"near CPUTime":     {cost: Cost{CPU: 8 * burst}},
		"near Timeout":     {cost: Cost{Wall: 8 * time.Second}},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := Start(Config{
				Timeout: 10 * time.Second, CPUTime: 10 * burst, CPUPercent: 50, Memory: 100,
				Meter: func() (Sample, error) { return Sample{}, nil }, Pause: func(bool) error { return nil },
			})
			accepted := w.Charge(c.cost)
			if usage, _ := w.Stop(); accepted != c.accepted || usage != c.want {
				t.Errorf("%s: %t and %+v; want %t and %+v", name, accepted, usage, c.accepted, c.want)
			}
		})
	}
}

func TestTimeoutDoesNotWaitForASlowMeter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, breached := time.Now(), make(chan Breach, 1)
		w := Start(Config{
			Timeout: time.Second, Slow: true, Breached: func(b Breach) { breached <- b },
			Meter: func() (Sample, error) { time.Sleep(time.Minute); return Sample{}, nil },
		})
		if b := <-breached; b != Timeout || time.Since(began) != time.Second {
			t.Errorf("%q after %v", b, time.Since(began))
		}
		time.Sleep(time.Minute) // synctest's clock stands still while Stop waits for a lock
		_, _ = w.Stop()
	})
}
