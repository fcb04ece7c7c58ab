package runner

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Lacks is analyze.Setting's, for a realm in which no script has run.
func Lacks(r *realm.Realm, path []string) (hint string, lacks bool) {
	// What these hold depends on the run.
	if slices.Contains([]string{"input", "tools", "module", "exports", "require", "arguments", "__dirname", "__filename"}, path[0]) {
		return "", false
	}
	_ = r.Enter(func() { // a getter that throws tells nothing
		var v goja.Value = r.VM.GlobalObject()
		names := path
		if module, ok := strings.CutPrefix(path[0], "node:"); ok {
			v, names = r.BuiltinModule(module), path[1:]
		}
		for i, name := range names {
			o, ok := v.(*goja.Object)
			if !ok {
				return
			}
			v = o.Get(name)
			lacks = (v == nil || r.IsPlaceholder(v)) && i == len(names)-1
		}
	})
	if len(path) == 1 {
		hint = hintForGlobal(path[0])
	}
	return hint, lacks
}
