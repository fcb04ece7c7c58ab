// Package runner runs a compiled script in a realm, and says how it ended.
package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// errReturned ends a run at a top-level return, whatever timers are left.
var errReturned = errors.New("returned")

// A run is one script on its way to a value.
type run struct {
	*realm.Realm
	unit  *compile.Unit
	file  *modules.File
	input goja.Value

	session *Session // nil outside one
	over    bool     // the Session has gone on to later runs

	last       goja.Value // the last expression, if any
	reachedEnd bool       // control fell off the end, rather than returning
	returned   bool
	rejected   bool // it threw, as opposed to one of its callbacks

	value    goja.Value // nil until the script's value has settled
	implicit bool       // value is only the last expression
}

// Run runs unit, or without one the job's project, until nothing is pending. r has begun
// the job. Cancelling ctx interrupts it.
func Run(ctx context.Context, r *realm.Realm, unit *compile.Unit) *wire.Done {
	s := &run{Realm: r, unit: unit}
	return s.execute(ctx, s.begin)
}

// begin is the first turn of a script or a project, and reports whether the run goes on.
func (s *run) begin() bool {
	if s.unit != nil {
		s.file = modules.Script(s.Realm, s.unit)
	} else if !s.Dispatch(s.openEntry) {
		return false
	}
	if s.unit.ES {
		return s.Drain(s.start)
	}
	return s.Dispatch(s.start)
}

func (s *run) openEntry() {
	s.file = modules.Entry(s.Realm)
	s.unit = s.file.Unit()
}

func (s *run) execute(ctx context.Context, begin func() bool) (done *wire.Done) {
	r := s.Realm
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

	r.Position = s.position
	r.AfterDrain = func() {
		if s.returned {
			r.End(errReturned)
		}
	}
	if begin() {
		r.RunLoop(func() bool { return ctx.Err() != nil })
	}
	end := r.Ended()
	if ctx.Err() == nil {
		end = s.finish(end)
	}
	early := end != nil || r.Loop.LooseTimers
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
		return s.keepFiles(s.result(), early)
	case exit != nil:
		return s.keepFiles(&wire.Done{}, early)
	}
	return &wire.Done{Outcome: wire.Exception, Failure: wire.Failure{
		Name:    "Error",
		Message: "the script awaits a promise that nothing can settle",
		Hint:    "No timer or request is pending. Make sure that every path calls resolve or reject.",
	}}
}

// keepFiles closes what a run that has succeeded left open for writing. The run fails if that does.
func (s *run) keepFiles(done *wire.Done, early bool) *wire.Done {
	if done.Outcome != wire.Succeeded || !s.Loaded("fs") {
		return done
	}
	err := s.Enter(func() { s.Call(s.Library("fs").Get("keepOpenFiles"), goja.Undefined(), s.VM.ToValue(early)) })
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		err = &realm.Uncaught{Value: thrown.Value()}
	}
	if err != nil {
		return s.failure(err)
	}
	return done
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

func (s *run) readInput() {
	s.input = goja.Undefined()
	if len(s.Job.Input) > 0 {
		var err error
		if s.input, err = jsonvalue.Decode(s.VM, string(s.Job.Input)); err != nil {
			panic(s.NewError("SyntaxError", "", "input: "+err.Error()))
		}
		s.Job.Input = nil
	}
}

func (s *run) start() {
	s.readInput()
	var outer []goja.Value
	if s.Job.Task == wire.RunProject {
		outer = s.file.Outer()
	}
	if s.session == nil {
		s.Define(s.VM.GlobalObject(), "input", s.input)
	} else {
		s.session.input.set(s.Realm, s.input)
		s.Resume()
		outer = append(outer, s.session.object)
	}
	var body goja.Value
	switch thrown := s.VM.Try(func() { body = s.unit.Start(s.Realm, s.hook, outer...) }); {
	case thrown != nil:
		s.reject(thrown.Value())
	case s.unit.Async:
		s.await(body.(*goja.Object), s.bodyDone)
	default:
		s.resolve(body, s.bodyDone)
	}
}

// hook makes the hooks that package compile lists.
func (s *run) hook(name string) realm.Native {
	switch name {
	case "value":
		return func(call goja.FunctionCall) goja.Value {
			s.last = call.Argument(0)
			return s.last
		}
	case "end":
		return func(goja.FunctionCall) goja.Value {
			s.reachedEnd = true
			return goja.Undefined()
		}
	}
	if hook := s.file.Hook(name); hook != nil {
		return hook
	}
	return s.sessionHook(name)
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
	s.rejected = true
	s.value = goja.Undefined() // for when the script has a handler for uncaught exceptions
	s.Fail(reason)
}

func (s *run) bodyDone(returned goja.Value) {
	if !s.reachedEnd {
		s.value, s.returned = returned, true
		return
	}
	v, call := s.file.Default(), true
	if v == nil {
		v, call, s.implicit = s.last, s.unit.CallValue, true
	}
	if v == nil {
		v = goja.Undefined()
	}
	if _, callable := goja.AssertFunction(v); callable && call {
		v, s.implicit = s.Call(v, goja.Undefined(), s.input), false
	}
	s.resolve(v, func(v goja.Value) {
		if s.value = v; s.implicit && s.unit.EndsInWrite && v.StrictEquals(s.VM.ToValue(true)) {
			s.value = goja.Undefined()
		} else if s.implicit && s.isEmitter(v) { // as after source.pipe(process.stdout), where it would spoil the output
			s.value = goja.Undefined()
		}
	})
}

func (s *run) isEmitter(v goja.Value) (is bool) {
	if o, ok := v.(*goja.Object); ok && (s.Loaded("events") || s.Loaded("process")) {
		_ = s.VM.Try(func() {
			_, on := goja.AssertFunction(o.Get("on"))
			_, once := goja.AssertFunction(o.Get("once"))
			is = on && once
		})
	}
	return is
}

func (s *run) result() *wire.Done {
	var (
		data    []byte
		loss    *jsonvalue.Loss
		refused error
		thrown  *goja.Exception
	)
	err := s.Enter(func() { data, loss, refused = jsonvalue.Encode(s.VM, s.value, s.Job.DataSize, s.drain()) })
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
	s.note(loss)
	return &wire.Done{Value: data}
}

// Crash reports a Go panic in the engine or the compiler.
func Crash(cause any) *wire.Done {
	message := plaintext.Clip(fmt.Sprint(cause), wire.MaxErrorText)
	// Go refuses, with a panic, an allocation that could never succeed.
	for _, sign := range []string{"makeslice", "growslice", "Repeat output length overflow", "too large"} {
		if strings.Contains(message, sign) {
			return &wire.Done{Outcome: wire.OutOfMemory}
		}
	}
	return &wire.Done{Outcome: wire.Crashed, Failure: wire.Failure{Message: message}}
}
