package watch

import (
	"testing"
	"time"
)

func TestMemoryIsReadUnlessItCannotHaveReachedTheLimit(t *testing.T) {
	const limit = 64 << 20
	for name, c := range map[string]struct {
		cpu    time.Duration
		before int64
		want   Breach
	}{
		"brief, with room": {time.Microsecond, 1 << 20, ""},
		"longer":           {2 * time.Millisecond, 1 << 20, Memory},
		"near the limit":   {time.Microsecond, limit - 1<<20, Memory},
	} {
		clock := new(Clock)
		clock.latest = new(Watch) // so that no timer is set
		usage, breach := Start(Config{
			Timeout: time.Hour, CPUTime: time.Hour, Memory: limit, Clock: clock, Start: Sample{Memory: c.before}, Breached: func(Breach) {},
			Meter: func() (Sample, error) { return Sample{CPU: c.cpu, Memory: 2 * limit}, nil },
			CPU:   func() (time.Duration, error) { return c.cpu, nil },
		}).Stop()
		if breach != c.want || usage.CPU != c.cpu {
			t.Errorf("%s: %q after %v", name, breach, usage.CPU)
		}
	}
}
