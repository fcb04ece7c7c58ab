// Package repair holds every workaround for goja, one fault a file. A repair rewrites the
// syntax tree (rewrite.go says where), gives the rewritten code a hook to call, changes
// the engine's objects, or does several of these.
//
// Each has a test which shows that goja alone still has the fault. When an upgrade makes
// that test fail, delete the repair.
package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/regexps"
	"github.com/sandbox/sandbox/internal/worker/repair/sorting"
)

// Libraries are the repairs to the engine's objects.
var Libraries = []realm.Library{
	arrayBufferLibrary, bigIntLibrary, proxyLibrary,
	{Name: "repair", Patch: func(r *realm.Realm) {
		amendEngine(r)
		addCaptureStack(r)
		patchErrorToString(r)
		r.OnCapture(func() string { throwIfOverflowing(r); return noteNull(r) })
		patchRadix(r)
	}},
	asyncGeneratorLibrary, mapLibrary, setLibrary,
	missingLibrary, arrayLibrary, symbolLibrary, mathLibrary, regexps.Library, sorting.Library,
}

var hooks = map[string]func(*realm.Realm) realm.Native{
	"error":     errorHook,
	"throw":     throwHook,
	"adopt":     adoptHook,
	"delegate":  delegateHook,
	"bound":     boundHook,
	"forAwait":  forAwaitHook,
	"newTarget": func(r *realm.Realm) realm.Native { return r.NewTarget },
	"with":      withHook,
	"power":     powerHook,
	"ordered":   orderedHook,
	"remove":    removeHook,
	"values":    valuesHook,
	"literal":   literalHook,
	"regexp":    regexps.Literal,

	"receivingRegexp": regexps.ReceivingLiteral,
	"passingRegexp":   regexps.PassingLiteral,
}

type madeHooks struct{ byName map[string]goja.Value }

// Hook returns the function that rewritten code calls by name, or nil if no repair has one.
func Hook(r *realm.Realm, name string) goja.Value {
	made := realm.State[madeHooks](r)
	if made.byName[name] == nil && hooks[name] != nil {
		if made.byName == nil {
			made.byName = map[string]goja.Value{}
		}
		made.byName[name] = r.VM.ToValue(hooks[name](r))
	}
	return made.byName[name]
}
