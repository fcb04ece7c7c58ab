package worker

import (
	"context"
	"runtime"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// rehearsalDelay leaves a busy host's CPU to its jobs: under load, a spare is
// taken before this has passed.
const rehearsalDelay = 3 * time.Millisecond

// rehearsals are what a spare does while it waits. In a new process most of a
// small script's time goes to page faults and to tables that are built on first
// use, and a throwaway script pays for those just as well.
var rehearsals = []func(){
	func() {
		rehearse("const a = input.map((x, i) => ({x, s: `${i}`.trim()})).filter(o => o.x > 0); let n = 0\n" +
			"for (const {x} of a) n += Math.abs(x * 2); console.log(a, JSON.stringify(a)); [await n, a.reduce(t => t + 1, 0)]")
	},
	func() {
		rehearse("interface P { x: number }\nconst f = (p: P[]): number[] => p.map(q => q.x * 2); f(input as P[])")
	},
	// What is freed stays mapped, so the job allocates without page faults.
	runtime.GC,
}

// rehearseUntilJob returns when a job has come or nothing is left to rehearse.
func (s *server) rehearseUntilJob() {
	wait := rehearsalDelay
	for _, step := range rehearsals {
		select {
		case <-s.busy:
			return
		case <-time.After(wait): // which also lets listen look at the stream
		}
		step()
		wait = time.Microsecond
	}
}

// rehearse runs source in a realm of its own, and tells the host nothing.
func rehearse(source string) {
	stage := &server{realm: realm.New(builtin.Catalog()), send: func(wire.Message) {}}
	stage.do(&job{ctx: context.Background(), Job: &wire.Job{
		Source: source, Input: []byte("[1,2]"), Review: wire.ReviewFindings, DataSize: 1 << 10, OutputSize: 1 << 10, ClockStep: time.Millisecond,
	}})
}
