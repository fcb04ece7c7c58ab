package main

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sandbox/sandbox"
)

// A collector exports a Sandbox's Stats, read once for each scrape.
type collector struct{ sandbox *sandbox.Sandbox }

// Describe sends nothing, which makes the collector an unchecked one: a labelled
// counter has no series until its first event.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	labelled := func(name, help, label string, counts map[string]int64) {
		desc := prometheus.NewDesc(name, help, []string{label}, nil)
		for key, n := range counts {
			metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), key)
		}
	}
	counter := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.CounterValue, value)
	}
	gauge := func(name, help string, value float64) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
	}

	s := c.sandbox.Stats()
	labelled("sandbox_runs_total", "Runs that have ended.", "outcome", s.Runs)
	labelled("sandbox_denials_total", "Requests that were refused.", "resource", s.Denials)
	labelled("sandbox_findings_total", "Findings of the built-in rules.", "rule", s.Findings)
	counter("sandbox_wall_seconds_total", "Time that runs took.", s.Wall.Seconds())
	counter("sandbox_cpu_seconds_total", "CPU time that runs used.", s.CPU.Seconds())
	counter("sandbox_queue_wait_seconds_total", "Time that runs waited to be admitted.", s.QueueWait.Seconds())
	counter("sandbox_peak_memory_bytes_total", "Sum of each run's peak memory.", float64(s.PeakMemory))
	gauge("sandbox_running", "Runs that are executing.", float64(s.Running))
	gauge("sandbox_queued", "Runs that wait to be admitted.", float64(s.Queued))
	gauge("sandbox_awaiting_approval", "Runs that wait for Approve.", float64(s.AwaitingApproval))
	gauge("sandbox_sessions", "Open sessions.", float64(s.Sessions))
	gauge("sandbox_workers", "Worker processes.", float64(s.Workers))
	gauge("sandbox_idle_workers", "Workers that wait for a run.", float64(s.IdleWorkers))
	gauge("sandbox_reserved_memory_bytes", "Memory that counts against Admission.MaxMemory.", float64(s.ReservedMemory))
}
