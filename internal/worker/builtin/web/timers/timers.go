// Package timers gives scripts setTimeout and its relatives. It is written in
// Go so that the first timer of a run needs nothing compiled.
package timers

import (
	_ "embed" // for promises.js
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is the timer functions.
var Library = realm.Library{
	Name: "timers",
	Globals: []string{
		"setTimeout", "setInterval", "setImmediate",
		"clearTimeout", "clearInterval", "clearImmediate", "queueMicrotask",
	},
	Modules: []string{"timers", "timers/promises"},
	Load:    load,
}

//go:embed promises.js
var promisesText string

var parts = realm.Parts{"timers/promises": {Name: "timers/promises", Text: promisesText}}

// A handle is the state behind a Timeout or an Immediate. As a dynamic object
// with no properties it is opaque to scripts.
type handle struct {
	timer     *loop.Timer
	immediate bool
	id        int64 // 0 until the script converts the timer to a number
}

func (*handle) Get(string) goja.Value       { return nil }
func (*handle) Set(string, goja.Value) bool { return false }
func (*handle) Has(string) bool             { return false }
func (*handle) Delete(string) bool          { return true }
func (*handle) Keys() []string              { return nil }

var handleKey = goja.NewSymbol("timer")

type timers struct {
	*realm.Realm
	timeout, immediate *goja.Object // prototypes, made on first use
	byID               map[int64]*handle
	lastID             int64
}

func load(r *realm.Realm) *goja.Object {
	t := &timers{Realm: r, byID: map[int64]*handle{}}
	r.OnRetire(func() { clear(t.byID) })
	exports := r.VM.CreateObject(nil)
	export := func(name string, length int, fn realm.Native) { r.Put(exports, name, r.Function(name, length, fn)) }
	export("setTimeout", 2, func(call goja.FunctionCall) goja.Value { return t.schedule(call, false) })
	export("setInterval", 2, func(call goja.FunctionCall) goja.Value { return t.schedule(call, true) })
	export("setImmediate", 1, t.setImmediate)
	export("clearTimeout", 1, t.clear)
	export("clearInterval", 1, t.clear)
	export("clearImmediate", 1, t.clear)
	export("queueMicrotask", 1, t.queueMicrotask)
	t.addModules(exports)
	return exports
}

// addModules adds the modules, which are made only when a script asks for them.
func (t *timers) addModules(exports *goja.Object) {
	getter := func(get func() goja.Value) goja.Value {
		return t.Function("get", 0, func(goja.FunctionCall) goja.Value { return get() })
	}
	t.AddParts(exports, parts, nil)
	t.Lazy(exports, "timers", func() goja.Value {
		module := t.VM.NewObject()
		for _, name := range []string{"setTimeout", "clearTimeout", "setImmediate", "clearImmediate", "setInterval", "clearInterval"} {
			t.Put(module, name, exports.Get(name))
		}
		promises := getter(func() goja.Value { return exports.Get("timers/promises") })
		_ = module.DefineAccessorProperty("promises", promises, nil, goja.FLAG_TRUE, goja.FLAG_TRUE) // new, so cannot fail
		return module
	})
	custom, ok := t.Call(t.Intrinsic("Symbol.for"), goja.Undefined(), t.VM.ToValue("nodejs.util.promisify.custom")).(*goja.Symbol)
	if !ok { // the script has replaced Symbol.for
		return
	}
	for _, name := range []string{"setTimeout", "setImmediate"} {
		get := getter(func() goja.Value { return exports.Get("timers/promises").ToObject(t.VM).Get(name) })
		_ = exports.Get(name).ToObject(t.VM).DefineAccessorPropertySymbol(custom, get, nil, goja.FLAG_FALSE, goja.FLAG_TRUE)
	}
}

// bind returns a function that calls the first argument with those after skip.
func (t *timers) bind(call goja.FunctionCall, skip int, this goja.Value) func() {
	fn := t.Callback(call.Argument(0))
	args := slices.Clone(call.Arguments[min(skip, len(call.Arguments)):])
	return func() { t.Call(fn, this, args...) }
}

func (t *timers) schedule(call goja.FunctionCall, repeat bool) goja.Value {
	if t.timeout == nil {
		t.timeout = t.prototype("Timeout")
	}
	o := t.VM.CreateObject(t.timeout)
	callback := t.bind(call, 2, o)
	ms := call.Argument(1).ToFloat()
	if !(ms >= 1 && ms <= math.MaxInt32) {
		ms = 1
	}
	h := &handle{}
	h.timer = t.Loop.After(time.Duration(ms)*time.Millisecond, repeat, func() {
		if !repeat {
			delete(t.byID, h.id)
		}
		callback()
	})
	return t.attach(o, h)
}

func (t *timers) setImmediate(call goja.FunctionCall) goja.Value {
	if t.immediate == nil {
		t.immediate = t.prototype("Immediate")
	}
	o := t.VM.CreateObject(t.immediate)
	return t.attach(o, &handle{timer: t.Loop.Immediately(t.bind(call, 1, o)), immediate: true})
}

func (t *timers) queueMicrotask(call goja.FunctionCall) goja.Value {
	callback := t.bind(call, len(call.Arguments), goja.Undefined())
	t.Then(goja.Undefined(), func(goja.Value) { t.Guard(callback) }, nil)
	return goja.Undefined()
}

func (t *timers) attach(o *goja.Object, h *handle) goja.Value {
	_ = o.DefineDataPropertySymbol(handleKey, t.VM.NewDynamicObject(h), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	return o
}

// find returns the handle of a timer or of its number, or nil.
func (t *timers) find(v goja.Value) *handle {
	if o, ok := v.(*goja.Object); ok {
		if state, ok := o.GetSymbol(handleKey).(*goja.Object); ok {
			h, _ := state.Export().(*handle)
			return h
		}
	} else if goja.IsNumber(v) || goja.IsString(v) {
		return t.byID[v.ToInteger()]
	}
	return nil
}

func (t *timers) clear(call goja.FunctionCall) goja.Value {
	if h := t.find(call.Argument(0)); h != nil {
		t.stop(h)
	}
	return goja.Undefined()
}

func (t *timers) stop(h *handle) {
	h.timer.Stop()
	delete(t.byID, h.id)
}

func (t *timers) prototype(class string) *goja.Object {
	p := t.VM.NewObject()
	constructor := t.Function(class, 0, func(goja.FunctionCall) goja.Value { return goja.Undefined() })
	t.Define(constructor, "prototype", p)
	t.Define(p, "constructor", constructor)
	// A method that gives nil returns its timer, for chaining.
	method := func(name string, fn func(*handle) goja.Value) goja.Value {
		return t.Function(name, 0, func(call goja.FunctionCall) goja.Value {
			h := t.find(call.This)
			if h == nil {
				panic(t.InvalidThis(class))
			}
			if v := fn(h); v != nil {
				return v
			}
			return call.This
		})
	}
	define := func(name string, fn func(*handle) goja.Value) { t.Define(p, name, method(name, fn)) }
	define("ref", func(h *handle) goja.Value { h.timer.SetReferenced(true); return nil })
	define("unref", func(h *handle) goja.Value { h.timer.SetReferenced(false); return nil })
	define("hasRef", func(h *handle) goja.Value { return t.VM.ToValue(h.timer.Referenced()) })
	// A script that ends with setTimeout(...) has no value.
	define("toJSON", func(*handle) goja.Value { return goja.Undefined() })
	if dispose, ok := t.Intrinsic("Symbol.dispose").(*goja.Symbol); ok {
		stop := method("[Symbol.dispose]", func(h *handle) goja.Value { t.stop(h); return goja.Undefined() })
		_ = p.DefineDataPropertySymbol(dispose, stop, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	if class == "Timeout" {
		define("close", func(h *handle) goja.Value { t.stop(h); return nil })
		define("refresh", func(h *handle) goja.Value {
			if !h.immediate {
				h.timer.Refresh()
			}
			return nil
		})
		_ = p.DefineDataPropertySymbol(goja.SymToPrimitive, method("", t.number), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	return p
}

func (t *timers) number(h *handle) goja.Value {
	if h.id == 0 {
		t.lastID++
		h.id = t.lastID
		t.byID[h.id] = h
	}
	return t.VM.ToValue(h.id)
}
