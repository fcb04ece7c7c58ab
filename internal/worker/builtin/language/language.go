// Package language fills the gaps between goja and the language as Node has it.
package language

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library patches the engine's own objects.
var Library = realm.Library{Name: "language", Patch: patch}

func patch(r *realm.Realm) {
	r.Put(r.Intrinsic("Error").(*goja.Object), "stackTraceLimit", r.VM.ToValue(10))
	symbol := r.Intrinsic("Symbol").(*goja.Object)
	for _, name := range []string{"dispose", "asyncDispose"} {
		_ = symbol.DefineDataProperty(name, goja.NewSymbol("Symbol."+name), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	}
}
