package worker

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// In a new process most of a small script's time goes to page faults and to tables
// that are built on first use, and a throwaway script pays for those just as well.
const (
	typeScriptRehearsal = "interface P { x: number }\nconst f = (p: P[]): number[] => p.map((q: P): number => q.x * 2); f(input as P[])"
	// Libraries look for these as they load.
	libraryRehearsal = "[Buffer, process, setTimeout, require('util'), new Date, RegExp('^' + /[a-z]+\\d*?/.source, 'g').test('a')].length"
	plainRehearsal   = "const a = [...input, 3], b = [{a}, {}]\nconst c = a.map((x, i) => ({x, s: `${i}`.trim()})).filter(o => o.x > 0).sort((p, q) => p.x - q.x); let n = 0\n" +
		"for (const {x} of c) n += Math.abs(x * 2); console.log(c, JSON.stringify(b)); [await n, a.reduce(t => t + 1, 0)]"
)

// The job's own realm makes these ahead of time.
var (
	commonGlobals  = []string{"Array", "JSON", "Map", "Math", "Number", "Object", "Promise", "Set", "String", "Symbol", "console"}
	libraryGlobals = []string{"Buffer", "DataView", "Date", "Reflect", "RegExp", "TypeError", "Uint8Array", "WeakMap"}
)

// prepare is what a spare does while it waits. It runs nothing of the modules.
func (s *server) prepare(p *wire.Prepare) {
	switch p.Step {
	case wire.Compile:
		size := new(int64)
		s.lastHeld = size
		var total int64
		for _, m := range p.Modules {
			total += m.Weight()
			modules.Hold(m, func() {
				// The module now counts against the budget, so the collector has that much less.
				debug.SetMemoryLimit(max(0, debug.SetMemoryLimit(-1)-*size*m.Weight()/total))
			})
		}
	case wire.Trim:
		debug.FreeOSMemory()
		before := s.trimmed
		if s.trimmed = heldMemory(); s.lastHeld != nil {
			*s.lastHeld, s.lastHeld = max(0, s.trimmed-before), nil
		}
	case wire.Rehearse:
		s.warmUp()
	}
	s.send(&wire.Prepared{})
}

func (s *server) warmUp() {
	if s.trimmed > 0 { // it holds modules
		rehearse(libraryRehearsal)
		s.realm.Preload(libraryGlobals...)
		s.realm.Own("globalThis")
	}
	s.realm.Preload(commonGlobals...)
	rehearse(typeScriptRehearsal)
	rehearse(plainRehearsal)
	// What is freed stays mapped, so the job allocates without page faults. The
	// collection empties the allocator's caches, and the last rehearsals fill them.
	collectOnLargeStack()
	rehearse(typeScriptRehearsal)
	rehearse(plainRehearsal)
	if s.prepared != nil {
		s.prepared()
	}
}

// collectOnLargeStack collects garbage. Go then starts goroutines with stacks of the average size
// that it saw, and this frame raises that to what the many goroutines of esbuild would grow to.
//
//go:noinline
func collectOnLargeStack() {
	var frame [120 << 10]byte
	runtime.GC()
	runtime.KeepAlive(&frame)
}

// rehearse runs source in a realm of its own, and tells the host nothing.
func rehearse(source string) *wire.Done {
	stage := &server{realm: realm.New(builtin.Catalog()), send: func(wire.Message) {}}
	// The job comes through the codec, whose first use has a cost too. Neither call can fail.
	var stream bytes.Buffer
	_ = wire.NewWriter(&stream).Write(&wire.Job{
		Source: source, Input: []byte("[1,2]"), Review: wire.ReviewFindings, DataSize: 1 << 10, OutputSize: 1 << 10, ClockStep: time.Millisecond,
	})
	m, _ := wire.NewReader(&stream).Read(anySize)
	j := newJob(m.(*wire.Job))
	j.proceed <- true
	return stage.do(j)
}
