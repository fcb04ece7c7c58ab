//go:build linux

package main

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestShortSoak(t *testing.T) {
	for name, o := range map[string]options{
		"fresh":  {runs: 200, callers: 32, reuse: 1},
		"reused": {runs: 120, callers: 4, reuse: 20},
	} {
		t.Run(name, func(t *testing.T) {
			o.limit, o.seed = 3*time.Minute, 1
			r, err := drive(t.Context(), o)
			if err != nil {
				t.Fatal(err)
			}
			if !r.passed() || r.total < int64(o.runs) || len(r.kinds) != len(harmless)+len(troubled)+1 || r.quiet.total == 0 || r.sparesKilled == 0 {
				t.Errorf("want every claim to hold, every kind to run and a spare to be killed:\n%s", r)
			}
		})
	}
}

func TestWrongResultsAreNoticed(t *testing.T) {
	s := &soak{sandbox: sandbox.New(sandbox.Config{Limits: sandbox.Limits{Timeout: runTimeout}}), report: newReport(options{})}
	defer s.sandbox.Close()
	run := &trial{soak: s, n: 1, token: marker + "1;"}
	for _, script := range []string{`console.log("$TOKEN"); 2`, `console.log("soak-run-2;"); 1`} {
		if err := run.expect(t.Context(), s.sandbox, script, "$N"); !errors.Is(err, errWrong) {
			t.Errorf("%s gave %v", script, err)
		}
	}
}

func TestLeaksAreNoticed(t *testing.T) {
	before, err := takeCensus()
	if err != nil {
		t.Fatal(err)
	}
	w, err := sandbox.Process{}.StartWorker(t.Context(), sandbox.WorkerSpec{Stderr: os.Stderr})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		w.Kill()
		_, _ = w.Conn.Close(), w.Wait()
	}()
	r := newReport(options{})
	r.memory = []memorySample{{}, {heap: 2 * maxHeapGrowth}}
	r.checkMemory()
	if err := before.compare(r); err != nil {
		t.Fatal(err)
	}
	for _, c := range []claim{noProcesses, noDescriptors, noGoroutines, flatMemory} {
		if r.failures[c] == 0 {
			t.Errorf("the report still says %q", c)
		}
	}
}
