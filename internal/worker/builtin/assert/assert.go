// Package assert gives scripts Node's assert module, and deep equality to other built-ins.
package assert

import (
	"bytes"
	_ "embed" // for the JavaScript sources

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed assert.js
	assertText string
	//go:embed equal.js
	equalText string
	//go:embed error.js
	errorText string
	//go:embed throws.js
	throwsText string
)

var parts = realm.Parts{
	"assert assert/strict":   {Name: "assert", Text: assertText},
	"isEqual":                {Name: "assert/equal", Text: equalText},
	"AssertionError failure": {Name: "assert/error", Text: errorText},
	"outcomes":               {Name: "assert/throws", Text: throwsText},
}

// Library is the assert modules. For other built-ins it also exports isEqual(a, b, mode); see equal.js.
var Library = realm.Library{Name: "assert", Modules: []string{"assert", "assert/strict"}, Load: load}

func load(r *realm.Realm) *goja.Object { return r.EvaluateParts(parts, natives(r)) }

func natives(r *realm.Realm) map[string]realm.Native {
	return map[string]realm.Native{
		"kind": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(inspect.Kind(call.Argument(0))) },
		"namedKeys": func(call goja.FunctionCall) goja.Value {
			var keys []any
			for _, key := range inspect.NamedKeys(call.Argument(0).ToObject(r.VM)) {
				keys = append(keys, key)
			}
			return r.VM.NewArray(keys...)
		},
		"sameBytes": func(call goja.FunctionCall) goja.Value {
			a, _ := r.Bytes(call.Argument(0))
			b, _ := r.Bytes(call.Argument(1))
			return r.VM.ToValue(bytes.Equal(a, b))
		},
		"diff": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(diff(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).ToBoolean()))
		},
		// caller gives the text of the script's call that is under way, or "".
		"caller": func(goja.FunctionCall) goja.Value {
			if frames := r.Frames(r.Site(), 1); len(frames) > 0 && frames[0].File == r.File {
				return r.VM.ToValue(callAt(r.Job.Source, frames[0].Line, frames[0].Column))
			}
			return r.VM.ToValue("")
		},
		"setStack": func(call goja.FunctionCall) goja.Value {
			r.SetStack(call.Argument(0).ToObject(r.VM), r.Site())
			return goja.Undefined()
		},
		"error": func(call goja.FunctionCall) goja.Value {
			return r.NewError("TypeError", call.Argument(0).String(), call.Argument(1).String())
		},
		"invalidType": func(call goja.FunctionCall) goja.Value {
			return r.InvalidType(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2))
		},
	}
}
