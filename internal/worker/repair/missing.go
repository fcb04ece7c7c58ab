package repair

import (
	_ "embed" // for the JavaScript source

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja lacks these parts of the language.

//go:embed missing.js
var missingText string

var (
	missingSource  = realm.Source{Name: "missing", Text: missingText}
	missingLibrary = realm.Library{
		Name:    "missing",
		Globals: []string{"WeakRef", "FinalizationRegistry", "SuppressedError", "DisposableStack", "AsyncDisposableStack"},
		Load: func(r *realm.Realm) *goja.Object {
			return r.Evaluate(&missingSource, map[string]realm.Native{"isConstructor": func(call goja.FunctionCall) goja.Value {
				_, ok := goja.AssertConstructor(call.Argument(0))
				return r.VM.ToValue(ok)
			}})
		},
	}
	symbolLibrary = realm.Amended("Symbol", func(r *realm.Realm, symbol *goja.Object) *goja.Object {
		for _, name := range []string{"dispose", "asyncDispose"} {
			_ = symbol.DefineDataProperty(name, goja.NewSymbol("Symbol."+name), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
		}
		if dispose, ok := symbol.Get("dispose").(*goja.Symbol); ok {
			addIteratorDispose(r, dispose)
		}
		return symbol
	})
	arrayLibrary = realm.Amended("Array", func(r *realm.Realm, array *goja.Object) *goja.Object {
		r.Forward(array, "fromAsync", 1, "missing", "fromAsync")
		return array
	})
)

// addIteratorDispose lets a using declaration close an iterator.
func addIteratorDispose(r *realm.Realm, key *goja.Symbol) {
	dispose := r.Function("[Symbol.dispose]", 0, func(call goja.FunctionCall) goja.Value {
		if end := call.This.ToObject(r.VM).Get("return"); end != nil && !goja.IsUndefined(end) && !goja.IsNull(end) {
			r.Call(end, call.This)
		}
		return goja.Undefined()
	})
	prototype := r.Standard("Iterator").Get("prototype").(*goja.Object)
	_ = prototype.DefineDataPropertySymbol(key, dispose, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // fails only if the script froze it
}
