package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// The object of a with statement is asked for every name inside it, those of hooks too. A
// proxy would see them, and might claim to have them, so it gets a veil.

var veil = realm.Fragment(`(o, Proxy, set, remove) => new Proxy({}, {
	has: (_, key) => key[0] !== "%" && key in o, get: (_, key) => o[key],
	set: (_, key, value) => set(o, key, value), deleteProperty: (_, key) => remove(o, key),
})`)

func withHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		v := call.Argument(0)
		for o, _ := v.(*goja.Object); o != nil; o = o.Prototype() {
			if peek.KindOf(o) == peek.Proxy {
				return r.Call(r.RunProgram(veil()), goja.Undefined(), v, r.Intrinsic("Proxy"), r.Intrinsic("Reflect.set"), r.Intrinsic("Reflect.deleteProperty"))
			}
		}
		return v
	}
}
