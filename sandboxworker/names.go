package sandboxworker

import (
	"reflect"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// nameDepth reaches exports.namespace.Class.prototype.method.
const nameDepth = 4

// nameFunctions names the Go functions among a module's exports after their properties,
// as JavaScript would. goja names each after its Go symbol, import path included.
func nameFunctions(r *realm.Realm, module string, exports goja.Value) {
	type member struct {
		name  string
		value goja.Value
		depth int
	}
	seen := map[*goja.Object]bool{}
	for queue := []member{{module, exports, 0}}; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		o, ok := m.value.(*goja.Object)
		if !ok || seen[o] {
			continue
		}
		seen[o] = true
		_, callable := goja.AssertFunction(o)
		if callable && strings.Contains(realm.NameOf(o), ".") {
			_ = o.DefineDataProperty("name", r.VM.ToValue(m.name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE) // fails only if the module froze it
		}
		if m.depth == nameDepth || !callable && o.ExportType() != reflect.TypeFor[map[string]any]() {
			continue
		}
		for _, key := range o.GetOwnPropertyNames() {
			// By descriptor, so that no getter runs.
			if d, ok := r.Call(r.Intrinsic("Object.getOwnPropertyDescriptor"), goja.Undefined(), o, r.VM.ToValue(key)).(*goja.Object); ok {
				queue = append(queue, member{key, d.Get("value"), m.depth + 1}, member{"get " + key, d.Get("get"), nameDepth}, member{"set " + key, d.Get("set"), nameDepth})
			}
		}
	}
}
