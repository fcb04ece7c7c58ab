// Package language fills the gaps between goja and the language as Node has it.
package language

import (
	_ "embed" // for the JavaScript sources
	"sync"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed language.js
	languageText string
	//go:embed regexp.js
	regExpText string

	languageSource = realm.Source{Name: "language", Text: languageText}
	regExpSource   = realm.Source{Name: "regexp", Text: regExpText}
)

// Library patches the engine's own objects, and adds the classes that it lacks.
var Library = realm.Library{
	Name:    "language",
	Globals: []string{"WeakRef", "FinalizationRegistry", "SuppressedError", "DisposableStack", "AsyncDisposableStack"},
	Load:    load,
	Patch:   patch,
}

// Symbol and Array add what goja's lack.
var (
	Symbol = realm.Amended("Symbol", func(_ *realm.Realm, symbol *goja.Object) *goja.Object {
		for _, name := range []string{"dispose", "asyncDispose"} {
			_ = symbol.DefineDataProperty(name, goja.NewSymbol("Symbol."+name), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
		}
		return symbol
	})
	Array = realm.Amended("Array", func(r *realm.Realm, array *goja.Object) *goja.Object {
		r.Forward(array, "fromAsync", 1, "language", "fromAsync")
		return array
	})
)

func load(r *realm.Realm) *goja.Object {
	return r.Evaluate(&languageSource, map[string]realm.Native{
		"loadRegExp": func(goja.FunctionCall) goja.Value {
			return r.Evaluate(&regExpSource, map[string]realm.Native{"searchable": Searchable(r.VM)})
		},
	})
}

// RegExps returns the exports of regexp.js.
func RegExps(r *realm.Realm) *goja.Object {
	return r.Call(r.Library("language").Get("regExps"), goja.Undefined()).ToObject(r.VM)
}

// maxBacktracking is how many words a match may keep to go back to. regexp2's
// own limit fails (?:a|b)* on 25,000 characters; this one leaves the matter to
// the memory limit. goja has no option for it, and the default is shared by the
// whole process, so it is not touched until that process makes a realm.
const maxBacktracking = 1 << 26

var raiseBacktrackingLimit = sync.OnceFunc(func() {
	regexp2.DefaultOptimizationOptions.MaxBacktrackingStackSize = maxBacktracking
})

func patch(r *realm.Realm) {
	raiseBacktrackingLimit()
	patchErrors(r)
}

// maxErrorNesting bounds errors whose name or message is an error. The engine
// does not count calls between natives, so e.name = e would exhaust Go's stack.
const maxErrorNesting = 64

func patchErrors(r *realm.Realm) {
	class := r.Standard("Error")
	r.Define(class, "captureStackTrace", r.Function("captureStackTrace", 2, func(call goja.FunctionCall) goja.Value {
		target, ok := call.Argument(0).(*goja.Object)
		if !ok {
			panic(r.NewError("TypeError", "", "Invalid argument "+call.Argument(0).String()))
		}
		r.CaptureStack(target, call.Argument(1))
		return goja.Undefined()
	}))
	r.Put(class, "stackTraceLimit", r.VM.ToValue(10))

	prototype := class.Get("prototype").(*goja.Object)
	toString, depth := prototype.Get("toString"), 0
	r.Define(prototype, "toString", r.Function("toString", 0, func(call goja.FunctionCall) goja.Value {
		if depth >= maxErrorNesting {
			panic(r.NewError("RangeError", "", "Maximum call stack size exceeded"))
		}
		depth++
		defer func() { depth-- }()
		if depth == 1 {
			_ = r.VM.Try(func() { r.NormalizeError(call.This) }) // a stack that throws is no concern of toString
		}
		return r.WithCode(call.This, r.Call(toString, call.This))
	}))
}
