// Package process gives scripts a process object that tells nothing of the host.
package process

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is process, and the other names of the global object.
var Library = realm.Library{
	Name:    "process",
	Globals: []string{"process", "global", "self"},
	Modules: []string{"process"},
	Load:    load,
}

func load(r *realm.Realm) *goja.Object {
	process, env := r.VM.NewObject(), r.VM.NewObject()
	for _, v := range r.Job.Env {
		r.Put(env, v.Name, r.VM.ToValue(v.Value))
	}
	r.Put(process, "env", env)
	r.Put(process, "exit", r.Function("exit", 1, func(call goja.FunctionCall) goja.Value {
		r.End(&realm.Exit{Code: int(call.Argument(0).ToInteger()), Stack: r.Site()})
		return goja.Undefined()
	}))
	r.Put(process, "nextTick", r.Function("nextTick", 1, func(call goja.FunctionCall) goja.Value {
		fn := r.Callback(call.Argument(0))
		args := slices.Clone(call.Arguments[1:])
		r.NextTick(func() { r.Call(fn, goja.Undefined(), args...) })
		return goja.Undefined()
	}))
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "process", process)
	r.Put(exports, "global", r.VM.GlobalObject())
	r.Put(exports, "self", r.VM.GlobalObject())
	return exports
}
