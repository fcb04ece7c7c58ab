package realm

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja drains the microtask queue whenever a call from Go returns to an empty
// stack. This keeps one frame on the stack for the whole of a turn.
var anEntrance = Fragment("(turn) => turn()")

// Uncaught ends a run in which a value was thrown, or a promise rejected, and
// nothing handled it.
type Uncaught struct{ Value goja.Value }

func (*Uncaught) Error() string { return "uncaught exception" }

// Exit ends a run that called process.exit.
type Exit struct {
	Code  int
	Stack []goja.StackFrame
}

func (*Exit) Error() string { return "exit" }

// ErrInterrupted ends a run that the host asked to stop.
var ErrInterrupted = errors.New("interrupted")

// turn is the state of a run between and during callbacks.
type turn struct {
	enter goja.Callable
	body  *goja.Object // a native that calls task
	task  func()

	ticks     []func()
	rejected  []*goja.Promise // in the order of their rejection
	unhandled map[*goja.Promise]bool
	end       error

	count   int  // of the turns so far
	exiting bool // OnExit has been called in this run
}

func (t *turn) reset() {
	t.ticks, t.rejected, t.unhandled, t.end, t.exiting = nil, nil, nil, nil, false
}

func (r *Realm) prepareTurns() {
	t := &r.turn
	t.enter, _ = goja.AssertFunction(r.RunProgram(anEntrance()))
	queue := peek.Microtasks(r.VM)
	t.body = r.VM.ToValue(func(goja.FunctionCall) goja.Value {
		t.task()
		// goja would run them after this frame has gone, and OnCapture needs the frame.
		for jobs := []func(){}; len(*queue) > 0; {
			jobs, *queue = *queue, jobs[:0]
			for i, job := range jobs {
				if jobs[i] = nil; t.end == nil { // a native job would not notice the interrupt
					job()
				}
			}
		}
		return goja.Undefined()
	}).(*goja.Object)
}

// OnCapture has fn called whenever the engine captures the whole stack, as it does for each
// new error. goja has no such hook, but it then reads the name of each native function on
// the stack, and the turn's is always there. What fn gives is that name.
func (r *Realm) OnCapture(fn func() string) {
	name := r.VM.ToValue(func(goja.FunctionCall) goja.Value { return r.VM.ToValue(fn()) })
	_ = r.turn.body.DefineAccessorProperty("name", name, nil, goja.FLAG_TRUE, goja.FLAG_FALSE) // no script can reach it
}

// Enter runs task and then the microtasks. The error is a *goja.Exception, or
// one of goja's uncatchable errors.
func (r *Realm) Enter(task func()) error {
	r.turn.task = task
	_, err := r.turn.enter(goja.Undefined(), r.turn.body)
	return err
}

// Dispatch runs one callback of the event loop as Node does: the callback, then
// process.nextTick callbacks and microtasks until both queues are empty, then
// the check for unhandled rejections. It reports whether the run goes on.
func (r *Realm) Dispatch(callback func()) bool {
	return r.Drain(func() {
		r.Guard(callback)
		r.runTicks()
	})
}

// Drain is Dispatch, except that microtasks come before process.nextTick
// callbacks, as they do after the body of an ES module.
func (r *Realm) Drain(task func()) bool {
	t := &r.turn
	t.count++
	for t.end == nil {
		err := r.Enter(task)
		var thrown *goja.Exception
		switch {
		case t.end != nil:
		case errors.As(err, &thrown):
			t.end = &Uncaught{thrown.Value()}
		case err != nil:
			t.end = err
		case len(t.ticks) > 0:
			task = r.runTicks
		case len(t.rejected) > 0:
			task = r.reportRejections
		default:
			if r.AfterDrain != nil {
				r.AfterDrain()
			}
			if t.end == nil {
				return true
			}
		}
	}
	r.VM.ClearInterrupt()
	return false
}

// Guard runs callback, and treats what it throws as an uncaught exception.
func (r *Realm) Guard(callback func()) {
	if thrown := r.VM.Try(callback); thrown != nil {
		r.Fail(thrown.Value())
	}
}

// Fail treats reason as an uncaught exception.
func (r *Realm) Fail(reason goja.Value) { r.fail(reason, nil) }

func (r *Realm) fail(reason goja.Value, rejected *goja.Promise) {
	if r.Rescue == nil || r.turn.end != nil || !r.Rescue(reason, rejected) {
		r.End(&Uncaught{reason})
	}
}

// End stops the run before the script's next instruction; no catch or finally
// block runs. The first reason given stands.
func (r *Realm) End(reason error) {
	if r.turn.end == nil {
		r.turn.end = reason
	}
	r.VM.Interrupt(reason)
}

// RunLoop runs the event loop until nothing is pending and BeforeExit adds
// nothing more, or until the run ends or stopped reports true.
func (r *Realm) RunLoop(stopped func() bool) {
	r.Loop.Run()
	for r.BeforeExit != nil && !r.Job.Session && !stopped() && r.Dispatch(r.BeforeExit) {
		before := r.turn.count
		r.Loop.Run()
		if r.turn.count == before {
			return
		}
	}
}

// Exit calls OnExit, unless this run has done so, and then ends the run with
// ExitStatus.
func (r *Realm) Exit() {
	r.announceExit()
	r.End(cmp.Or(r.ExitStatus, &Exit{}))
}

func (r *Realm) announceExit() {
	if r.OnExit != nil && !r.turn.exiting {
		r.turn.exiting = true
		r.OnExit()
	}
}

// Finish is the last turn of a run that ran out of work, returned or threw: it
// calls OnExit, unless this run has done so. It returns what ended that turn,
// or nil. A Session goes on after its runs, so there only Exit calls OnExit.
func (r *Realm) Finish() error {
	if r.OnExit == nil || r.turn.exiting || r.Job.Session {
		return nil
	}
	r.turn.reset()
	r.Dispatch(r.announceExit)
	return r.turn.end
}

// Ended returns why the run has ended, or nil if it has not.
func (r *Realm) Ended() error { return r.turn.end }

// NextTick queues callback as process.nextTick does.
func (r *Realm) NextTick(callback func()) { r.turn.ticks = append(r.turn.ticks, callback) }

func (r *Realm) runTicks() {
	t := &r.turn
	for len(t.ticks) > 0 && t.end == nil {
		tick := t.ticks[0]
		t.ticks[0], t.ticks = nil, t.ticks[1:]
		r.Guard(tick)
	}
}

func (r *Realm) trackRejection(p *goja.Promise, operation goja.PromiseRejectionOperation) {
	t := &r.turn
	if operation == goja.PromiseRejectionHandle {
		delete(t.unhandled, p)
		// The usual case, which must not pile up in a long chain of microtasks.
		if last := len(t.rejected) - 1; last >= 0 && t.rejected[last] == p {
			t.rejected = t.rejected[:last]
		}
		return
	}
	if t.unhandled == nil {
		t.unhandled = map[*goja.Promise]bool{}
	}
	t.unhandled[p] = true
	t.rejected = append(t.rejected, p)
}

func (r *Realm) reportRejections() {
	t := &r.turn
	rejected := t.rejected
	t.rejected = nil
	for _, p := range rejected {
		if t.unhandled[p] && t.end == nil {
			delete(t.unhandled, p)
			r.fail(p.Result(), p)
		}
	}
}

// Then calls one of two functions when v, a promise or any other value, settles.
func (r *Realm) Then(v goja.Value, fulfilled, rejected func(goja.Value)) {
	react := func(fn func(goja.Value)) goja.Value {
		if fn == nil {
			return goja.Undefined()
		}
		return r.Function("", 0, func(call goja.FunctionCall) goja.Value {
			fn(call.Argument(0))
			return goja.Undefined()
		})
	}
	promise := r.Call(r.Intrinsic("Promise.resolve"), r.Intrinsic("Promise"), v)
	r.Call(r.Intrinsic("Promise.prototype.then"), promise, react(fulfilled), react(rejected))
}

// AsPromise returns the promise that o is, or nil.
func AsPromise(o *goja.Object) *goja.Promise {
	if o.ExportType() != reflect.TypeFor[*goja.Promise]() {
		return nil
	}
	return o.Export().(*goja.Promise)
}

// NewPromise returns a pending promise, and the functions that settle it.
func (r *Realm) NewPromise() (promise goja.Value, resolve, reject func(goja.Value)) {
	p, fulfil, fail := r.VM.NewPromise()
	rethrow := func(settle func(any) error) func(goja.Value) {
		return func(v goja.Value) {
			if err := settle(v); err != nil {
				panic(err)
			}
		}
	}
	return r.VM.ToValue(p), rethrow(fulfil), rethrow(fail)
}
