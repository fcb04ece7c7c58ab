package repair

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's instanceof throws if the class is a Proxy. mendInstanceOf is called for each
// proxy of a function, so that a script with none keeps the engine's own operator.
func mendInstanceOf(r *realm.Realm) {
	type instanceOfMended bool
	mended := realm.State[instanceOfMended](r)
	if *mended {
		return
	}
	*mended = true
	// No script can have replaced either property.
	hasInstance := r.Standard("Function").Get("prototype").(*goja.Object).GetSymbol(goja.SymHasInstance).(*goja.Object)
	peek.Wrap(func(_ *goja.Runtime, ordinary peek.Native) peek.Native { return instanceOfProxy(r, ordinary) })(r.VM, hasInstance)
}

func instanceOfProxy(r *realm.Realm, ordinary peek.Native) peek.Native {
	return func(call goja.FunctionCall) goja.Value {
		class, _ := call.This.(*goja.Object)
		o, ok := call.Argument(0).(*goja.Object)
		if _, callable := goja.AssertFunction(call.This); !callable || class.ExportType() != proxyType {
			return ordinary(call)
		}
		if !ok {
			return r.VM.ToValue(false)
		}
		prototype, ok := class.Get("prototype").(*goja.Object)
		if !ok {
			panic(r.NewError("TypeError", "", "Function has non-object prototype in instanceof check"))
		}
		for o = o.Prototype(); o != nil && o != prototype; {
			o = o.Prototype()
		}
		return r.VM.ToValue(o != nil)
	}
}

var proxyType = reflect.TypeFor[goja.Proxy]()
