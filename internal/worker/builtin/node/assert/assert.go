// Package assert gives scripts Node's assert module, and deep equality to other built-ins.
package assert

import (
	"bytes"
	"embed"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"assert assert/strict":   realm.Embedded(files, "assert.js", "assert"),
	"isEqual":                realm.Embedded(files, "equal.js", "assert/equal"),
	"AssertionError failure": realm.Embedded(files, "error.js", "assert/error"),
	"diff":                   realm.Embedded(files, "edits.js", "assert/edits"),
	"outcomes":               realm.Embedded(files, "throws.js", "assert/throws"),
}

// Library is the assert modules. For other built-ins it also exports isEqual(a, b, mode); see equal.js,
// and util's diff.
var Library = realm.Library{Name: "assert", Modules: []string{"assert", "assert/strict"}, Load: load}

func load(r *realm.Realm) *goja.Object { return r.EvaluateParts(parts, natives(r)) }

func natives(r *realm.Realm) map[string]realm.Native {
	return map[string]realm.Native{
		"kind": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(inspect.Kind(call.Argument(0))) },
		"namedKeys": func(call goja.FunctionCall) goja.Value {
			var keys []any
			for _, key := range peek.NamedKeys(call.Argument(0).ToObject(r.VM)) {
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
		// marks gives the mark of each edit between two lists of words.
		"marks": func(call goja.FunctionCall) goja.Value {
			var marks []byte
			for _, e := range (differ{actual: strings.Fields(call.Argument(0).String()), expected: strings.Fields(call.Argument(1).String())}).edits() {
				marks = append(marks, e.mark)
			}
			return r.VM.ToValue(string(marks))
		},
		// caller gives the text of the script's call that is under way, or "".
		"caller": func(goja.FunctionCall) goja.Value {
			if source, line, column := r.Caller(); source != "" {
				return r.VM.ToValue(callAt(source, line, column))
			}
			return r.VM.ToValue("")
		},
	}
}
