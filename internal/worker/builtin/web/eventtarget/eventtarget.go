// Package eventtarget gives scripts EventTarget, AbortController, DOMException
// and their relatives, as Node has them: events have no tree to travel through.
package eventtarget

import (
	_ "embed" // for the JavaScript sources

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed eventtarget.js
var text string

var source = realm.Source{Name: "eventtarget", Text: text}

// Library is the event classes. For other built-ins it also exports
// isAbortSignal(value), which a look-alike does not pass; whenAborted(signal, callback), which
// no other listener can stop, and whose result undoes it; and Node's AbortError(signal).
var Library = realm.Library{
	Name:    "eventtarget",
	Globals: []string{"EventTarget", "Event", "CustomEvent", "AbortController", "AbortSignal", "DOMException"},
	Load:    load,
}

func load(r *realm.Realm) *goja.Object {
	return r.Evaluate(&source, map[string]realm.Native{
		"now": func(goja.FunctionCall) goja.Value {
			return r.VM.ToValue(float64(r.Elapsed().Microseconds()) / 1000)
		},
		// report makes its argument an uncaught exception, once the other listeners have run.
		"report": func(call goja.FunctionCall) goja.Value {
			reason := call.Argument(0)
			r.NextTick(func() { r.Fail(reason) })
			return goja.Undefined()
		},
		"legacyCode": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(legacyCode(call.Argument(0).String()))
		},
		"defineCodes": func(call goja.FunctionCall) goja.Value {
			defineCodes(r, call.Argument(0).ToObject(r.VM))
			return goja.Undefined()
		},
	})
}

// Exception returns a DOMException.
func Exception(r *realm.Realm, name, message string) *goja.Object {
	return r.Construct(r.Library("eventtarget").Get("DOMException"), r.VM.ToValue(message), r.VM.ToValue(name))
}
