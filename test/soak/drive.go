//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// rounds is how often the callers stop, so that memory is measured at rest.
	rounds = 5
	// spareEvery is the number of runs between attempts to kill a spare.
	spareEvery    = 50
	maxConcurrent = 8
	runMemory     = 64 * mib
	// runTimeout is long, so that no harmless run fails because the machine is busy.
	runTimeout = time.Minute
)

// A soak is the state that the callers share.
type soak struct {
	options
	sandbox *sandbox.Sandbox
	workers *tracker
	outside *outside
	report  *report
	// onStart maps a run's token to what its call of tools.started sets off.
	onStart sync.Map
}

// drive runs the soak. An error means that it could not be carried out; what it
// found is in the report.
func drive(ctx context.Context, o options) (*report, error) {
	before, err := takeCensus()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, o.limit)
	defer cancel()
	s := &soak{options: o, workers: newTracker(o.reuse), report: newReport(o)}
	if s.outside, err = newOutside(); err != nil {
		return nil, err
	}
	defer s.outside.close()
	s.sandbox = sandbox.New(s.config())
	defer s.sandbox.Close()
	if err := s.sandbox.Start(ctx); err != nil {
		return nil, err
	}

	began, peakHeap := time.Now(), watchHeap()
	defer peakHeap()
	for round := range rounds {
		s.round(ctx, round*o.runs/rounds, (round+1)*o.runs/rounds)
		sample, err := measureMemory()
		if err != nil {
			return nil, err
		}
		s.report.memory = append(s.report.memory, sample)
	}
	s.report.elapsed, s.report.peakHeap = time.Since(began), peakHeap()
	if ctx.Err() != nil {
		s.report.fail(inTime, "stopped after %v", o.limit)
	}
	if err := s.sandbox.Close(); err != nil {
		return nil, err
	}
	if left := s.outside.close(); len(left) > 0 {
		return nil, fmt.Errorf("runs that failed have left the files %.200q", left)
	}
	s.report.workers, s.report.sparesKilled = s.workers.counts()
	s.report.checkMemory()
	s.checkStats()
	return s.report, before.compare(s.report)
}

func (s *soak) config() sandbox.Config {
	return sandbox.Config{
		Limits:    sandbox.Limits{Timeout: runTimeout, Memory: runMemory, FileOps: 10, NetRequests: 1},
		FS:        sandbox.FSPolicy{Mounts: []sandbox.Mount{{Path: "/tmp", Scratch: true}, {Path: "/data", Dir: s.outside.dir, Writable: true}}},
		Net:       sandbox.NetPolicy{Allow: []string{s.outside.server.Listener.Addr().String()}, AllowLoopback: true, AllowHTTP: true},
		Env:       map[string]string{"ENDLESS": s.outside.server.URL},
		Isolation: s.workers,
		Redaction: sandbox.Redaction{Secrets: allSecrets(), PII: true},
		// Hostile scripts must reach the limits.
		Validator: sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil }),
		Admission: sandbox.Admission{
			MaxConcurrent: maxConcurrent, MaxPerCaller: maxConcurrent / 2, MaxMemory: int64(s.callers+maxConcurrent) * runMemory,
			MaxWait: s.limit, MemoryPressure: 98,
		},
		Logger: slog.New(slog.NewJSONHandler(&s.report.audit, nil)),
		Tools: []sandbox.Tool{
			rowsTool,
			sandbox.NewTool("sign", "Appends the caller's name.", func(ctx context.Context, text string) (string, error) {
				info, _ := sandbox.RunInfoFrom(ctx)
				return text + " " + info.Caller, nil
			}),
			sandbox.NewTool("started", "Says that the script is running.", func(_ context.Context, token string) (bool, error) {
				action, ok := s.onStart.LoadAndDelete(token)
				if ok {
					action.(func())()
				}
				return ok, nil
			}),
		},
	}
}

// round shares the runs numbered from first up to end among the callers.
func (s *soak) round(ctx context.Context, first, end int) {
	var (
		taken   atomic.Int64
		callers sync.WaitGroup
	)
	for c := range s.callers {
		callers.Go(func() {
			for ctx.Err() == nil {
				n := first + int(taken.Add(1)) - 1
				if n >= end {
					return
				}
				if n%floodEvery == 0 {
					callers.Go(func() { s.flood(ctx, n) })
				}
				if n%quietEvery == 0 {
					callers.Go(func() { s.quiet(ctx, n) })
				}
				s.perform(ctx, n, fmt.Sprintf("caller-%d", c))
			}
		})
	}
	callers.Wait()
}

// A trial is one numbered run.
type trial struct {
	*soak
	n      int
	caller string
	token  string // unique to the run, and in all that it returns and prints
	random *rand.Rand
}

func (s *soak) newTrial(n int, caller string) *trial {
	return &trial{soak: s, n: n, caller: caller, token: fmt.Sprintf("%s%d;", marker, n), random: rand.New(rand.NewPCG(s.seed, uint64(n)))}
}

func (s *soak) perform(ctx context.Context, n int, caller string) {
	if n%spareEvery == 0 {
		s.workers.killSpare()
	}
	t := s.newTrial(n, caller)
	k, failed := harmless[t.random.IntN(len(harmless))], harmlessRuns
	if n%10 == 9 {
		k, failed = troubled[n/10%len(troubled)], troubledRuns // in turn, so that a short soak has them all
	}
	err := k.run(ctx, t)
	s.report.countKind(k.name)
	if errors.Is(err, errWrong) {
		failed = results
	}
	if err != nil && ctx.Err() == nil {
		s.report.fail(failed, "run %d (%s): %v", n, k.name, err)
	}
}

// A runner is a Sandbox or a Session.
type runner interface {
	Run(context.Context, string, ...sandbox.RunOption) (*sandbox.Result, error)
}

// run runs a script, with $TOKEN and $N filled in, and counts the outcome.
func (t *trial) run(ctx context.Context, on runner, script string, opts ...sandbox.RunOption) (*sandbox.Result, error) {
	res, err := on.Run(ctx, t.fill(script+"\n// $TOKEN"), append(opts, sandbox.WithCaller(t.caller))...)
	t.report.countRun(res, err)
	return res, err
}

// checkStats compares the closed Sandbox's Stats with what the callers saw.
func (s *soak) checkStats() {
	got, r := s.sandbox.Stats(), s.report
	if !maps.Equal(got.Runs, r.outcomes) {
		r.fail(statsAgree, "Runs is %v; callers saw %v", got.Runs, r.outcomes)
	}
	if !maps.Equal(got.Denials, r.denials) {
		r.fail(statsAgree, "Denials is %v; callers saw %v", got.Denials, r.denials)
	}
	if used := (sandbox.Usage{Wall: got.Wall, CPU: got.CPU, PeakMemory: got.PeakMemory}); used != r.usage {
		r.fail(statsAgree, "the totals are %+v; callers saw %+v", used, r.usage)
	}
	if got.Running|got.Queued|got.AwaitingApproval|got.Sessions|got.Workers|got.IdleWorkers != 0 || got.ReservedMemory != 0 {
		r.fail(statsAgree, "a gauge is not zero after Close: %+v", got)
	}
	if records := r.audit.runs.Load(); records != r.total {
		r.fail(statsAgree, "%d audit records for %d runs", records, r.total)
	}
}
