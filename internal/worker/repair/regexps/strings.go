package regexps

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// patchStrings replaces the methods that would make one of goja's RegExps. The
// others only call the methods of the RegExp that they are given.
func patchStrings(r *realm.Realm) {
	prototype := r.VM.ToValue("").ToObject(r.VM).Prototype()
	replace := func(name string, symbol *goja.Symbol) {
		peek.Wrap(func(*goja.Runtime, realm.Native) realm.Native {
			return func(call goja.FunctionCall) goja.Value { return worldOf(r).stringMethod(call, name, symbol) }
		})(r.VM, prototype.Get(name).(*goja.Object))
	}
	replace("match", goja.SymMatch)
	replace("matchAll", goja.SymMatchAll)
	replace("search", goja.SymSearch)
}

func (w *world) stringMethod(call goja.FunctionCall, name string, symbol *goja.Symbol) goja.Value {
	if isNullish(call.This) {
		panic(w.VM.NewTypeError("String.prototype.%s called on null or undefined", name))
	}
	invoke := func(method goja.Value, re *goja.Object, text goja.Value) goja.Value {
		fn := w.callable(method)
		if fn == nil {
			panic(w.VM.NewTypeError("The [%s] of the pattern is not a function", symbol.String()))
		}
		return fn(goja.FunctionCall{This: re, Arguments: []goja.Value{text}})
	}
	all := symbol == goja.SymMatchAll
	if re, ok := call.Argument(0).(*goja.Object); ok {
		if all && w.isRegExp(re) {
			if _, flags := w.flagsOf(re); !flags.Has(matcher.Global) {
				panic(w.VM.NewTypeError("String.prototype.matchAll called with a non-global RegExp argument"))
			}
		}
		if method := re.GetSymbol(symbol); !isNullish(method) {
			return invoke(method, re, call.This)
		}
	}
	text, flags := w.toString(call.This), goja.Undefined()
	if all {
		flags = w.VM.ToValue("g")
	}
	re := w.instance(w.patternFor(call.Argument(0), flags), w.prototype)
	return invoke(re.GetSymbol(symbol), re, text)
}
