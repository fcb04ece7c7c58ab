// Package diagnostics gives scripts the modules through which Node's packages offer to be traced:
// diagnostics_channel, and AsyncResource of async_hooks. No built-in publishes on a channel.
package diagnostics

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"diagnostics_channel": realm.Embedded(files, "channel.js", "diagnostics_channel"),
	"async_hooks":         realm.Embedded(files, "hooks.js", "async_hooks"),
}

// Library is the two modules.
var Library = realm.Library{
	Name:    "diagnostics",
	Modules: []string{"diagnostics_channel", "async_hooks"},
	Load:    func(r *realm.Realm) *goja.Object { return r.EvaluateParts(parts, nil) },
}
