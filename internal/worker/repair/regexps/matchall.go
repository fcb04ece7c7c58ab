package regexps

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
)

// iterators is what the results of matchAll share.
type iterators struct {
	prototype *goja.Object
	steps     *goja.Object // a WeakMap from each to the function that gives its next match
	get, set  realm.Native
}

func (w *world) makeIterators() *iterators {
	weakMap := w.Standard("WeakMap")
	methods := weakMap.Get("prototype").ToObject(w.VM)
	it := &iterators{
		prototype: w.VM.CreateObject(w.Standard("Iterator").Get("prototype").ToObject(w.VM)),
		steps:     w.Construct(weakMap), get: w.callable(methods.Get("get")), set: w.callable(methods.Get("set")),
	}
	w.Define(it.prototype, "next", w.Function("next", 0, func(call goja.FunctionCall) goja.Value {
		step := w.callable(it.get(goja.FunctionCall{This: it.steps, Arguments: []goja.Value{call.This}}))
		if step == nil {
			panic(w.VM.NewTypeError("%%RegExpStringIterator%%.prototype.next method called on incompatible receiver"))
		}
		value, result := step(goja.FunctionCall{This: goja.Undefined()}), w.VM.NewObject()
		w.Put(result, "value", value)
		w.Put(result, "done", w.VM.ToValue(goja.IsUndefined(value)))
		return result
	}))
	must(it.prototype.DefineDataPropertySymbol(goja.SymToStringTag, w.VM.ToValue("RegExp String Iterator"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return it
}

func (w *world) matchAll(re *goja.Object, s *subject, _ goja.Value) goja.Value {
	species := w.species(re)
	letters, flags := w.flagsOf(re)
	searcher := w.Construct(species, re, letters)
	setLastIndex(searcher, toLength(get(re, "lastIndex")))

	if w.iterators == nil {
		w.iterators = w.makeIterators()
	}
	done := false
	step := w.Function("next", 0, func(goja.FunctionCall) goja.Value {
		if done {
			return goja.Undefined()
		}
		result, _ := w.executeOn(searcher, s, flags)
		if done = result == nil || !flags.Has(matcher.Global); result == nil {
			return goja.Undefined()
		}
		return result
	})
	iterator := w.VM.CreateObject(w.iterators.prototype)
	w.iterators.set(goja.FunctionCall{This: w.iterators.steps, Arguments: []goja.Value{iterator, step}})
	return iterator
}
