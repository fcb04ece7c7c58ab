package mcphttp

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
)

// counts are of requests, apart from /healthz. Their keys come from fixed sets.
type counts struct {
	mu                sync.Mutex
	inFlight          int
	statuses, reasons map[string]int64
}

func (c *counts) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight++
}

func (c *counts) end(status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight--
	c.statuses[strconv.Itoa(status)]++
}

func (c *counts) refused(reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reasons[reason]++
}

// serveMetrics writes Prometheus's text format. The client library is not used
// because every worker is this executable, and would pay for its initialisation.
// examples/metrics_test.go reads the result with Prometheus's own parser.
func (f *front) serveMetrics(x *exchange) {
	var text bytes.Buffer
	head := func(name, kind, help string) {
		fmt.Fprintf(&text, "# HELP sandbox_%s %s\n# TYPE sandbox_%s %s\n", name, help, name, kind)
	}
	single := func(name, kind, help string, value float64) {
		head(name, kind, help)
		fmt.Fprintf(&text, "sandbox_%s %s\n", name, strconv.FormatFloat(value, 'f', -1, 64))
	}
	labelled := func(name, help, label string, values map[string]int64) {
		head(name, "counter", help)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&text, "sandbox_%s{%s=%q} %d\n", name, label, key, values[key])
		}
	}

	s := f.Stats()
	labelled("runs_total", "Runs that have ended.", "outcome", s.Runs)
	labelled("denials_total", "Requests of scripts that were refused.", "resource", s.Denials)
	labelled("findings_total", "Findings of the built-in rules.", "rule", s.Findings)
	single("wall_seconds_total", "counter", "Time that runs took.", s.Wall.Seconds())
	single("cpu_seconds_total", "counter", "CPU time that runs used.", s.CPU.Seconds())
	single("queue_wait_seconds_total", "counter", "Time that runs waited to be admitted.", s.QueueWait.Seconds())
	single("peak_memory_bytes_total", "counter", "Sum of each run's peak memory.", float64(s.PeakMemory))
	single("running", "gauge", "Runs that are executing.", float64(s.Running))
	single("queued", "gauge", "Runs that wait to be admitted.", float64(s.Queued))
	single("workers", "gauge", "Worker processes.", float64(s.Workers))
	single("idle_workers", "gauge", "Workers that wait for a run.", float64(s.IdleWorkers))
	single("reserved_memory_bytes", "gauge", "Sum of the running scripts' memory limits.", float64(s.ReservedMemory))

	f.counts.mu.Lock()
	labelled("http_requests_total", "HTTP requests that have ended.", "code", f.counts.statuses)
	labelled("http_refusals_total", "HTTP requests that a check or a limit refused.", "reason", f.counts.reasons)
	single("http_in_flight", "gauge", "Other HTTP requests that are being served.", float64(f.counts.inFlight-1))
	f.counts.mu.Unlock()

	x.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = x.Write(text.Bytes())
}
