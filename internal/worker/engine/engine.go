// Package engine runs a compiled script in a realm, and says how it ended.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// errReturned ends a run at a top-level return, whatever timers are left.
var errReturned = errors.New("returned")

// A run is one script on its way to a value.
type run struct {
	*realm.Realm
	unit  *compile.Unit
	file  string // the name of unit in stacks
	input goja.Value

	session *Session // nil outside one
	over    bool     // the Session has gone on to later runs

	last, exported goja.Value // the last expression and the default export, if any
	reachedEnd     bool       // control fell off the end, rather than returning
	returned       bool

	value    goja.Value // nil until the script's value has settled
	implicit bool       // value is only the last expression

	thrown      goja.Value // the last value thrown that is not an error, and where
	thrownStack []goja.StackFrame
}

// Run runs unit until nothing is pending. Cancelling ctx interrupts it.
func Run(ctx context.Context, r *realm.Realm, unit *compile.Unit, job *wire.Job, host loop.Host) *wire.Done {
	return (&run{Realm: r, unit: unit, file: compile.FileName}).execute(ctx, job, host)
}

func (s *run) execute(ctx context.Context, job *wire.Job, host loop.Host) (done *wire.Done) {
	r, unit := s.Realm, s.unit
	defer func() {
		if cause := recover(); cause != nil {
			done = Crash(cause)
		}
	}()
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		r.VM.Interrupt(realm.ErrInterrupted)
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted // or it could strike the realm's next run
		}
	}()

	r.Begin(job, host)
	r.File = s.file
	r.AddSource(s.file, unit.Position)
	r.AfterDrain = func() {
		if s.returned {
			r.End(errReturned)
		}
	}
	dispatch := r.Dispatch
	if unit.Module {
		dispatch = r.Drain
	}
	if dispatch(s.start) {
		r.RunLoop(func() bool { return ctx.Err() != nil })
	}
	end := r.Ended()
	if ctx.Err() == nil {
		end = s.finish(end)
	}
	var exit *realm.Exit
	if errors.Is(end, errReturned) || errors.As(end, &exit) && exit.Code == 0 {
		r.Loop.FinishCalls()
		end = nil
	}
	switch {
	case end != nil:
		return s.failure(end)
	case ctx.Err() != nil:
		return &wire.Done{Outcome: wire.Interrupted}
	case s.value != nil:
		return s.result()
	case exit != nil:
		return &wire.Done{}
	}
	return &wire.Done{Outcome: wire.Exception, Failure: wire.Failure{
		Name:    "Error",
		Message: "the script awaits a promise that nothing can settle",
		Hint:    "No timer or request is pending. Make sure that every path calls resolve or reject.",
	}}
}

// finish lets the script's exit listeners run, and applies process.exitCode. It
// takes and gives the reason for which the run ended, nil if it ran out of work.
// Listeners can fail a run but not save one, and none runs after a limit is hit.
func (s *run) finish(end error) error {
	var uncaught *realm.Uncaught
	switch {
	case errors.As(end, &uncaught):
		s.ExitStatus = &realm.Exit{Code: 1}
		_ = s.Finish() // the first failure is the one to report
	case end == nil || errors.Is(end, errReturned):
		if late := s.Finish(); late != nil && !errors.Is(late, errReturned) {
			return late
		}
		if s.ExitStatus != nil && s.ExitStatus.Code != 0 {
			return s.ExitStatus
		}
	}
	return end
}

func (s *run) start() {
	s.input = goja.Undefined()
	if len(s.Job.Input) > 0 {
		var err error
		if s.input, err = jsonvalue.Decode(s.VM, string(s.Job.Input)); err != nil {
			panic(s.NewError("SyntaxError", "", "input: "+err.Error()))
		}
		s.Job.Input = nil
	}
	entry := s.RunProgram(s.unit.Program, realm.Needs(s.unit.Needs))
	if s.session == nil {
		s.Define(s.VM.GlobalObject(), "input", s.input)
	} else {
		s.session.setInput(s.input)
		s.Resume()
		entry = s.Call(entry, goja.Undefined(), s.session.object)
	}
	hooks := s.hooks()
	var body goja.Value
	switch thrown := s.VM.Try(func() { body = s.Call(entry, goja.Undefined(), hooks) }); {
	case thrown != nil:
		s.reject(thrown.Value())
	case s.unit.Awaits:
		s.await(body.(*goja.Object), s.bodyDone)
	default:
		s.resolve(body, s.bodyDone)
	}
}

// await calls next with the value of a promise. If that is known now it does so at
// once, so that a throw stops the script before its queued microtasks, as in Node.
func (s *run) await(promise *goja.Object, next func(goja.Value)) {
	switch p := realm.AsPromise(promise); p.State() {
	case goja.PromiseStateFulfilled:
		next(p.Result())
	case goja.PromiseStateRejected:
		s.Then(promise, nil, func(goja.Value) {}) // reported here, so not again as unhandled
		s.reject(p.Result())
	default:
		s.then(promise, func(v goja.Value) { s.Guard(func() { next(v) }) })
	}
}

// resolve calls next with v, or with what v settles to if it is a thenable. Most
// scripts have no promise, and this spares the engine from making the class.
func (s *run) resolve(v goja.Value, next func(goja.Value)) {
	o, ok := v.(*goja.Object)
	if !ok {
		next(v)
		return
	}
	if realm.AsPromise(o) == nil {
		var then goja.Value
		if thrown := s.VM.Try(func() { then = o.Get("then") }); thrown != nil {
			s.reject(thrown.Value())
			return
		}
		if _, callable := goja.AssertFunction(then); !callable {
			next(v)
			return
		}
		// This stands in for v, whose then must be read only once.
		o = s.VM.CreateObject(nil)
		s.Put(o, "then", s.Function("then", 2, func(call goja.FunctionCall) goja.Value { return s.Call(then, v, call.Arguments...) }))
	}
	s.then(o, func(v goja.Value) { s.Guard(func() { next(v) }) })
}

// then calls next or reject when v settles, unless the run is over by then.
func (s *run) then(v goja.Value, next func(goja.Value)) {
	unlessOver := func(fn func(goja.Value)) func(goja.Value) {
		return func(v goja.Value) {
			if !s.over {
				fn(v)
			}
		}
	}
	s.Then(v, unlessOver(next), unlessOver(s.reject))
}

func (s *run) reject(reason goja.Value) {
	s.value = goja.Undefined() // for when the script has a handler for uncaught exceptions
	s.Fail(reason)
}

func (s *run) bodyDone(returned goja.Value) {
	if !s.reachedEnd {
		s.value, s.returned = returned, true
		return
	}
	v, call := s.exported, true
	if v == nil {
		v, call, s.implicit = s.last, s.unit.CallValue, true
	}
	if v == nil {
		v = goja.Undefined()
	}
	if _, callable := goja.AssertFunction(v); callable && call {
		v, s.implicit = s.Call(v, goja.Undefined(), s.input), false
	}
	s.resolve(v, func(v goja.Value) { s.value = v })
}

func (s *run) result() *wire.Done {
	var (
		data    []byte
		refused error
		thrown  *goja.Exception
	)
	err := s.Enter(func() { data, refused = jsonvalue.Encode(s.VM, s.value, s.Job.DataSize) })
	switch {
	case errors.As(err, &thrown) && s.implicit:
		return &wire.Done{}
	case thrown != nil:
		return s.failure(&realm.Uncaught{Value: thrown.Value()})
	case err != nil:
		return s.failure(err)
	case errors.Is(refused, jsonvalue.ErrTooDeep):
		return &wire.Done{Outcome: wire.TooDeep, Failure: wire.Failure{Name: "RangeError", Message: refused.Error()}}
	case refused != nil:
		return &wire.Done{Outcome: wire.ValueTooLarge}
	}
	return &wire.Done{Value: data}
}

// Crash reports a Go panic in the engine or the compiler.
func Crash(cause any) *wire.Done {
	message := realm.Clip(fmt.Sprint(cause), wire.MaxErrorText)
	// Go refuses, with a panic, an allocation that could never succeed.
	for _, sign := range []string{"makeslice", "growslice", "Repeat output length overflow", "too large"} {
		if strings.Contains(message, sign) {
			return &wire.Done{Outcome: wire.OutOfMemory}
		}
	}
	return &wire.Done{Outcome: wire.Crashed, Failure: wire.Failure{Message: message}}
}
