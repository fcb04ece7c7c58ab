package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// A trial is something to time, and how often to in each round.
type trial struct {
	times int
	run   func() time.Duration
}

type sample []time.Duration

// compare gives each trial's sample, less one run to warm it.
func (b *bench) compare(trials ...trial) []sample {
	samples := make([]sample, len(trials))
	for _, t := range trials {
		t.run()
	}
	for range b.rounds {
		for i, t := range trials {
			for range t.times {
				samples[i] = append(samples[i], t.run())
			}
		}
	}
	return samples
}

func (s sample) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(s))[int(math.Ceil(q*float64(len(s))))-1]
}

func (s sample) median() time.Duration { return s.quantile(0.5) }

func (s sample) String() string {
	return fmt.Sprintf("%s (%s)", span(s.median()), span(s.quantile(0.99)))
}

// over is how many times s is as long as other, by their medians.
func (s sample) over(other sample) float64 { return float64(s.median()) / float64(other.median()) }

func span(d time.Duration) string {
	if d < time.Millisecond {
		return figure(float64(d)/1e3) + " µs"
	}
	return figure(float64(d)/1e6) + " ms"
}

func figure(n float64) string {
	if n < 10 {
		return strconv.FormatFloat(n, 'f', 1, 64)
	}
	return strconv.FormatFloat(n, 'f', 0, 64)
}

func faster(ratio float64) string {
	way := "× faster"
	if ratio < 1 {
		ratio, way = 1/ratio, "× slower"
	}
	if ratio < 2 { // where one decimal would hide several percent
		return strconv.FormatFloat(ratio, 'f', 2, 64) + way
	}
	return figure(ratio) + way
}

func megabytes(n int64) string { return figure(float64(n)/1e6) + " MB" }
