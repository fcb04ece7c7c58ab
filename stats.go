package sandbox

import (
	"maps"
	"sync"
	"time"
)

// Stats describes a Sandbox, together with those derived from it, since New.
// Its keys come from fixed sets, so they are safe as metric labels.
type Stats struct {
	// Runs counts by outcome: "ok", or a Kind.
	Runs map[string]int64
	// Denials counts by Denial.Resource.
	Denials map[string]int64
	// Findings counts what the built-in rules noticed, refused or not, by rule.
	Findings map[string]int64

	// Running, Queued and AwaitingApproval are runs, now. Queued includes those that
	// wait for their turn in a Session.
	Running, Queued, AwaitingApproval int
	// Sessions are those that are open.
	Sessions int
	// EvictedSessions counts those that were ended to make room.
	EvictedSessions int64
	// Workers are the processes that exist, and IdleWorkers those of them that
	// wait for a run.
	Workers, IdleWorkers int
	// ReservedMemory is what counts against Admission.MaxMemory now: the
	// Limits.Memory of each admitted run, and what each other Session holds.
	ReservedMemory int64

	// Unlogged counts the records that a Logger has failed on, has been too far behind
	// for, or has yet to take.
	Unlogged int64

	// Wall, CPU and PeakMemory are sums of each run's Usage, and QueueWait of the
	// time that runs waited to be admitted.
	Wall, CPU, QueueWait time.Duration
	PeakMemory           int64
	// HostCPU is the sum of each run's Usage.HostCPU.
	HostCPU time.Duration
}

// Stats returns a snapshot. A derived Sandbox gives its parent's.
func (s *Sandbox) Stats() Stats {
	s.counters.mu.Lock()
	stats := s.counters.totals
	stats.Runs, stats.Denials, stats.Findings = maps.Clone(stats.Runs), maps.Clone(stats.Denials), maps.Clone(stats.Findings)
	s.counters.mu.Unlock()

	gauges := s.gate.Gauges()
	stats.Running, stats.Queued, stats.AwaitingApproval, stats.ReservedMemory = gauges.Running, gauges.Queued+gauges.Behind, gauges.Parked, gauges.Reserved
	stats.Workers, stats.IdleWorkers = s.workers.Counts()
	stats.Unlogged = s.logs.Undone()
	return stats
}

type counters struct {
	mu     sync.Mutex
	totals Stats
}

func newCounters() *counters {
	return &counters{totals: Stats{Runs: map[string]int64{}, Denials: map[string]int64{}, Findings: map[string]int64{}}}
}

func (c *counters) update(change func(*Stats)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.totals)
}

func outcome(err *Error) string {
	if err == nil {
		return "ok"
	}
	return string(err.Kind)
}
