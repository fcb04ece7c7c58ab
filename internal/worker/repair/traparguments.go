package repair

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// The list that goja gives to a Proxy's apply and construct traps is a window on its
// stack. One that a trap keeps, as spies and queues do, changes with later calls. So the
// proxy of a function gets a stand-in for its handler, which gives the traps a copy.
var proxyLibrary = realm.Amended("Proxy", func(r *realm.Realm, class *goja.Object) *goja.Object {
	withStandIn := func(args []goja.Value) []goja.Value {
		call := goja.FunctionCall{Arguments: args}
		_, callable := goja.AssertFunction(call.Argument(0))
		if handler, ok := call.Argument(1).(*goja.Object); ok && callable {
			mendInstanceOf(r)
			return []goja.Value{args[0], r.VM.NewDynamicObject(&copyingHandler{r, handler})}
		}
		return args
	}
	peek.WrapNew(func(engine peek.Construct) peek.Construct {
		return func(args []goja.Value, newTarget *goja.Object) *goja.Object {
			return engine(withStandIn(args), newTarget)
		}
	})(r.VM, class)
	revocable := class.Get("revocable")
	r.Define(class, "revocable", r.Function("revocable", 2, func(call goja.FunctionCall) goja.Value {
		return r.Call(revocable, call.This, withStandIn(call.Arguments)...)
	}))
	return class
})

type copyingHandler struct {
	realm   *realm.Realm
	handler *goja.Object
}

// ProxyHandler gives the handler that the script made a proxy with.
func ProxyHandler(p goja.Proxy) *goja.Object {
	handler := p.Handler()
	if handler != nil && handler.ExportType() == copyingHandlerType {
		return handler.Export().(*copyingHandler).handler
	}
	return handler
}

var copyingHandlerType = reflect.TypeFor[*copyingHandler]()

func (h *copyingHandler) Get(name string) goja.Value {
	r, trap := h.realm, h.handler.Get(name)
	if _, callable := goja.AssertFunction(trap); !callable {
		return trap
	}
	return r.VM.ToValue(func(call goja.FunctionCall) goja.Value {
		args := slices.Clone(call.Arguments)
		switch name {
		case "apply":
			args[2] = copyList(r, args[2].(*goja.Object))
		case "construct":
			args[1] = copyList(r, args[1].(*goja.Object))
		}
		return r.Call(trap, h.handler, args...)
	})
}

func (*copyingHandler) Has(string) bool             { return false }
func (*copyingHandler) Set(string, goja.Value) bool { return false }
func (*copyingHandler) Delete(string) bool          { return false }
func (*copyingHandler) Keys() []string              { return nil }

func copyList(r *realm.Realm, list *goja.Object) *goja.Object {
	items := make([]any, list.Get("length").ToInteger())
	for i := range items {
		items[i] = cmp.Or(list.GetIdx(int64(i)), goja.Undefined())
	}
	return r.VM.NewArray(items...)
}
