// Package util gives scripts Node's util module.
package util

import (
	_ "embed" // for the JavaScript sources
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed util.js
	utilText string
	//go:embed types.js
	typesText string
	//go:embed style.js
	styleText string
	//go:embed args.js
	argsText string

	utilSource  = realm.Source{Name: "util", Text: utilText}
	typesSource = realm.Source{Name: "util/types", Text: typesText}
	styleSource = realm.Source{Name: "util/style", Text: styleText}
	argsSource  = realm.Source{Name: "util/args", Text: argsText}
)

// Library is the util modules.
var Library = realm.Library{Name: "util", Modules: []string{"util", "util/types"}, Load: load}

func load(r *realm.Realm) *goja.Object {
	natives := natives(r)
	// lazy returns a function that gives the exports of s, compiled on its first call.
	lazy := func(s *realm.Source) realm.Native {
		var exports *goja.Object
		return func(goja.FunctionCall) goja.Value {
			if exports == nil {
				exports = r.Evaluate(s, natives)
			}
			return exports
		}
	}
	natives["types"], natives["style"], natives["args"] = lazy(&typesSource), lazy(&styleSource), lazy(&argsSource)
	return r.Evaluate(&utilSource, natives)
}

func natives(r *realm.Realm) map[string]realm.Native {
	return map[string]realm.Native{
		"kind": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(inspect.Kind(call.Argument(0))) },
		// Leaving the engine replaces lone surrogates.
		"wellFormed": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(call.Argument(0).String()) },
		"nextTick": func(call goja.FunctionCall) goja.Value {
			fn, args := r.Callback(call.Argument(0)), slices.Clone(call.Arguments[1:])
			r.NextTick(func() { r.Call(fn, goja.Undefined(), args...) })
			return goja.Undefined()
		},
		"warn": func(call goja.FunctionCall) goja.Value {
			r.Print(true, call.Argument(0).String()+"\n")
			return goja.Undefined()
		},
		"error": func(call goja.FunctionCall) goja.Value {
			return r.NewError(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).String())
		},
		"invalidType": func(call goja.FunctionCall) goja.Value {
			name := call.Argument(0).String()
			err := r.InvalidType(name, call.Argument(1).String(), call.Argument(2))
			if !strings.Contains(name, ".") {
				return err
			}
			return r.NewError("TypeError", "ERR_INVALID_ARG_TYPE", strings.Replace(err.Get("message").String(), "argument", "property", 1))
		},
	}
}
