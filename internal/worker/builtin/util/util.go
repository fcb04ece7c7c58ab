// Package util gives scripts Node's util module.
package util

import (
	_ "embed" // for the JavaScript sources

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
	natives := r.WithCommon(map[string]realm.Native{
		"kind": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(inspect.Kind(call.Argument(0))) },
		// Leaving the engine replaces lone surrogates.
		"wellFormed": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(call.Argument(0).String()) },
	})
	natives["types"], natives["style"], natives["args"] = r.Lazy(&typesSource, natives), r.Lazy(&styleSource, natives), r.Lazy(&argsSource, natives)
	return r.Evaluate(&utilSource, natives)
}
