// Package util gives scripts Node's util module.
package util

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"util":                realm.Embedded(files, "util.js", "util"),
	"util/types":          realm.Embedded(files, "types.js", "util/types"),
	"styleText":           realm.Embedded(files, "style.js", "util/style"),
	"parseEnv":            realm.Embedded(files, "env.js", "util/env"),
	"MIMEType MIMEParams": realm.Embedded(files, "mime.js", "util/mime"),
	"parseArgs":           realm.Embedded(files, "args.js", "util/args"),
}

// Library is the util modules.
var Library = realm.Library{Name: "util", Modules: []string{"util", "util/types"}, Load: load}

func load(r *realm.Realm) *goja.Object {
	return r.EvaluateParts(parts, map[string]realm.Native{
		"kind": func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(inspect.Kind(call.Argument(0))) },
	})
}
