//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox"
)

// A claim is one thing that the soak shows.
type claim string

const (
	inTime        claim = "every run was made in time"
	results       claim = "no wrong or crossed result"
	harmlessRuns  claim = "no harmless run failed"
	troubledRuns  claim = "hostile, cancelled and killed runs failed as they should"
	noProcesses   claim = "no worker or zombie left"
	noDescriptors claim = "no descriptor left"
	noGoroutines  claim = "no goroutine left"
	flatMemory    claim = "flat host memory"
	statsAgree    claim = "Stats and the audit trail agree with the callers"
)

const (
	maxExamples = 5
	// These bound the growth from the first round to the last. Over 10,000 runs,
	// the first notices a leak of 132 bytes a run.
	maxHeapGrowth     = 1 * mib
	maxResidentGrowth = 32 * mib
)

// A report is what the callers saw. Its size does not depend on the number of runs.
type report struct {
	options
	elapsed               time.Duration
	workers, sparesKilled int
	memory                []memorySample
	audit                 auditCounter
	peakHeap              int64

	mu                       sync.Mutex
	total                    int64
	kinds, outcomes, denials map[string]int64
	usage                    sandbox.Usage
	quiet                    histogram
	failures                 map[claim]int
	examples                 map[claim][]string
}

func newReport(o options) *report {
	return &report{
		options: o, kinds: map[string]int64{}, outcomes: map[string]int64{}, denials: map[string]int64{},
		failures: map[claim]int{}, examples: map[claim][]string{},
	}
}

func (r *report) fail(c claim, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failures[c]++; r.failures[c] <= maxExamples {
		r.examples[c] = append(r.examples[c], fmt.Sprintf(format, args...))
	}
}

func (r *report) passed() bool { return len(r.failures) == 0 }

func (r *report) countKind(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kinds[name]++
}

func (r *report) countRun(res *sandbox.Result, err error) {
	outcome := "ok"
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		outcome = string(e.Kind)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total++
	r.outcomes[outcome]++
	for _, d := range res.Denials {
		r.denials[d.Resource]++
	}
	r.usage.Wall += res.Usage.Wall
	r.usage.CPU += res.Usage.CPU
	r.usage.PeakMemory += res.Usage.PeakMemory
}

func (r *report) checkMemory() {
	first, last := r.memory[0], r.memory[len(r.memory)-1]
	if growth := last.heap - first.heap; growth > maxHeapGrowth {
		r.fail(flatMemory, "the live heap grew by %d KiB", growth/kib)
	}
	if growth := last.resident - first.resident; growth > maxResidentGrowth {
		r.fail(flatMemory, "resident memory grew by %d KiB", growth/kib)
	}
}

func (r *report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d runs from %d callers in %.1f s, with reuse %d and seed %d\n", r.total, r.callers, r.elapsed.Seconds(), r.reuse, r.seed)
	fmt.Fprintf(&b, "workers:  %d started, %d killed as spares\n", r.workers, r.sparesKilled)
	fmt.Fprintf(&b, "kinds:    %s\noutcomes: %s\n", strings.TrimPrefix(fmt.Sprint(r.kinds), "map"), strings.TrimPrefix(fmt.Sprint(r.outcomes), "map"))
	b.WriteString("live heap/resident KiB after each round:")
	for _, m := range r.memory {
		fmt.Fprintf(&b, " %d/%d", m.heap/kib, m.resident/kib)
	}
	fmt.Fprintf(&b, "\npeak heap: %d KiB, or %d KiB over rest for each of %d runs at once\n", r.peakHeap/kib, (r.peakHeap-r.memory[0].heap)/maxConcurrent/kib, maxConcurrent)
	fmt.Fprintf(&b, "quiet caller, with queueing: median %v, p99 %v, of %d runs\n", r.quiet.percentile(50), r.quiet.percentile(99), r.quiet.total)
	for _, c := range []claim{inTime, results, harmlessRuns, troubledRuns, noProcesses, noDescriptors, noGoroutines, flatMemory, statsAgree} {
		if r.failures[c] == 0 {
			fmt.Fprintf(&b, "ok    %s\n", c)
		} else {
			fmt.Fprintf(&b, "FAIL  %s (%d)\n        %s\n", c, r.failures[c], strings.Join(r.examples[c], "\n        "))
		}
	}
	return b.String()
}

// An auditCounter counts the records of runs that a JSON handler writes.
type auditCounter struct{ runs atomic.Int64 }

func (a *auditCounter) Write(record []byte) (int, error) {
	if bytes.Contains(record, []byte(`"msg":"run"`)) {
		a.runs.Add(1)
	}
	return len(record), nil
}
