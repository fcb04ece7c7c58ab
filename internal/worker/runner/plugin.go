package runner

import (
	"context"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// An Instance is a plugin's entry, which has run once, in a realm that is kept.
type Instance struct {
	entry *modules.File
	input globalInput
}

// Load runs the job's project until nothing but intervals is pending. Its value is the
// names of the functions that the entry exports. If the job names one, it calls that instead
// as soon as the top level has finished.
func (p *Instance) Load(ctx context.Context, r *realm.Realm) *wire.Done {
	r.Loop.LooseIntervals = true
	s := &run{Realm: r}
	return p.do(ctx, s, func() bool {
		return s.Dispatch(s.openEntry) && s.Dispatch(func() {
			s.readInput()
			p.input.set(r, s.input)
			p.entry = s.file
			s.resolve(p.entry.Run(), func(goja.Value) {
				if r.Job.Export != "" {
					p.call(s)
				} else {
					s.value = p.entry.Functions()
				}
			})
		})
	})
}

// Call calls an export. Once its value has settled, the call waits for the host's replies
// but not for timers.
func (p *Instance) Call(ctx context.Context, r *realm.Realm) *wire.Done {
	s := &run{Realm: r, unit: new(compile.Unit)}
	return p.do(ctx, s, func() bool {
		return s.Dispatch(func() {
			s.readInput()
			p.input.set(r, s.input)
			s.Resume()
			p.call(s)
		})
	})
}

func (p *Instance) call(s *run) {
	s.Loop.LooseIntervals = false
	var v goja.Value
	if thrown := s.VM.Try(func() { v = p.entry.CallExport(s.Job.Export, s.input) }); thrown != nil {
		s.reject(thrown.Value())
		return
	}
	s.resolve(v, func(v goja.Value) { s.value, s.Loop.LooseTimers = v, true })
}

func (p *Instance) do(ctx context.Context, s *run, begin func() bool) *wire.Done {
	r := s.Realm
	done := s.execute(ctx, begin)
	// An export that throws leaves a sound instance, unless it leaves work half done.
	done.Spent = s.value == nil || r.Ended() != nil && (!s.rejected || r.Loop.Calling())
	r.Retire()
	*s = run{Realm: r, over: true}
	p.input.value = goja.Undefined()
	return done
}
