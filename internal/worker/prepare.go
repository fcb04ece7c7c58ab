package worker

import (
	"context"
	"runtime"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/builtin/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// In a new process most of a small script's time goes to page faults and to tables
// that are built on first use, and a throwaway script pays for those just as well.
const (
	typeScriptRehearsal = "interface P { x: number }\nconst f = (p: P[]): number[] => p.map((q: P): number => q.x * 2); f(input as P[])"
	// Libraries look for these as they load.
	libraryRehearsal = "[Buffer, process, setTimeout, require('util'), new Date, RegExp('^' + /[a-z]+\\d*?/.source, 'g').test('a')].length"
	plainRehearsal   = "const a = input.map((x, i) => ({x, s: `${i}`.trim()})).filter(o => o.x > 0).sort((p, q) => p.x - q.x); let n = 0\n" +
		"for (const {x} of a) n += Math.abs(x * 2); console.log(a, JSON.stringify(a)); [await n, a.reduce(t => t + 1, 0)]"
)

// The job's own realm makes these ahead of time.
var (
	commonGlobals  = []string{"Array", "JSON", "Map", "Math", "Number", "Object", "Promise", "Set", "String", "Symbol", "console"}
	libraryGlobals = []string{"Buffer", "DataView", "Date", "Reflect", "RegExp", "TypeError", "Uint8Array", "WeakMap"}
)

// prepare is what a spare does while it waits. It runs nothing of the modules.
func (s *server) prepare(p *wire.Prepare) {
	for _, m := range p.Modules {
		modules.Precompile(m.Name, m.Source)
	}
	if len(p.Modules) > 0 {
		rehearse(libraryRehearsal)
		s.realm.Preload(libraryGlobals...)
	}
	s.realm.Expect(realm.Needs{Async: true, Generators: true, Global: len(p.Modules) > 0})
	s.realm.Preload(commonGlobals...)
	rehearse(typeScriptRehearsal)
	rehearse(plainRehearsal)
	// What is freed stays mapped, so the job allocates without page faults. The
	// collection empties the allocator's caches, and the last rehearsal fills them.
	runtime.GC()
	rehearse(plainRehearsal)
	if s.prepared != nil {
		s.prepared()
	}
	s.send(&wire.Prepared{})
}

// rehearse runs source in a realm of its own, and tells the host nothing.
func rehearse(source string) *wire.Done {
	stage := &server{realm: realm.New(builtin.Catalog()), send: func(wire.Message) {}}
	return stage.do(&job{ctx: context.Background(), Job: &wire.Job{
		Source: source, Input: []byte("[1,2]"), Review: wire.ReviewFindings, DataSize: 1 << 10, OutputSize: 1 << 10, ClockStep: time.Millisecond,
	}})
}
