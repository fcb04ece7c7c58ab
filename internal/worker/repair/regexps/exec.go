package regexps

import (
	"iter"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// find gives the start and end of each group, or nil. They hold until script code next runs.
func (w *world) find(p *pattern, s *subject, from int, sticky bool) []int32 {
	if from > s.Len() {
		return nil
	}
	spans := w.machine.Find(p.program, s.Text, from, sticky)
	if spans != nil && !p.builtin {
		w.last = lastMatch{*s, s.value, append(w.last.spans[:0], spans...)}
	}
	return spans
}

// findAll gives the matches of a global pattern.
func (w *world) findAll(p *pattern, s *subject) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for from := 0; ; {
			spans := w.find(p, s, from, p.flags.Has(matcher.Sticky))
			if spans == nil {
				return
			}
			if from = int(spans[1]); spans[0] == spans[1] {
				from = s.Next(from, p.flags.CodePoints())
			}
			if !yield(spans) {
				return
			}
		}
	}
}

// step is RegExpBuiltinExec, but for making the result.
func (w *world) step(re *goja.Object, s *subject) (*pattern, []int32) {
	from := toLength(re.Get("lastIndex"))
	p := patternOf(re) // only now, since valueOf may have called compile
	if !p.flags.Has(matcher.Global | matcher.Sticky) {
		return p, w.find(p, s, 0, false)
	}
	spans := w.find(p, s, from, p.flags.Has(matcher.Sticky))
	if from = 0; spans != nil {
		from = int(spans[1])
	}
	setLastIndex(re, from)
	return p, spans
}

func (w *world) builtinExec(re *goja.Object, s *subject) *goja.Object {
	p, spans := w.step(re, s)
	if spans == nil {
		return nil
	}
	items := make([]any, p.program.Groups)
	for i := range items {
		items[i] = s.capture(spans, int32(i))
	}
	result := w.VM.NewArray(items...)
	item := func(group int32) goja.Value { return items[group].(goja.Value) }
	peek.MarkMatch(result, w.VM.ToValue(spans[0]), s.value, w.groups(p, spans, item))
	if p.flags.Has(matcher.HasIndices) {
		for i := range items {
			if items[i] = goja.Undefined(); spans[2*i] >= 0 {
				items[i] = w.VM.NewArray(spans[2*i], spans[2*i+1])
			}
		}
		indices := w.VM.NewArray(items...)
		w.Put(indices, "groups", w.groups(p, spans, item))
		w.Put(result, "indices", indices)
	}
	return result
}

// groups makes the object of the named groups, or gives undefined.
func (w *world) groups(p *pattern, spans []int32, value func(group int32) goja.Value) goja.Value {
	if p.program.Names == nil {
		return goja.Undefined()
	}
	groups := w.VM.CreateObject(nil)
	for _, name := range p.program.Names {
		chosen := name.Groups[0]
		for _, group := range name.Groups {
			if spans[2*group] >= 0 {
				chosen = group
			}
		}
		w.Put(groups, name.Text, value(chosen))
	}
	return groups
}

// execute is RegExpExec, given re.exec. It gives nil for null.
func (w *world) execute(re *goja.Object, exec goja.Value, s *subject) *goja.Object {
	if _, ok := goja.AssertFunction(exec); !ok || exec == goja.Value(w.exec) {
		return w.builtinExec(w.regExpReceiver(goja.FunctionCall{This: re}, "exec"), s)
	}
	v := w.Call(exec, re, s.value)
	result, ok := v.(*goja.Object)
	if !ok && !goja.IsNull(v) {
		panic(w.VM.NewTypeError("%s is not an object or null", v.String()))
	}
	return result
}

func orNull(result *goja.Object) goja.Value {
	if result == nil {
		return goja.Null()
	}
	return result
}

// executeOn is one round of a global search. It steps over an empty match.
func (w *world) executeOn(re *goja.Object, s *subject, flags matcher.Flags) (result *goja.Object, matched goja.String) {
	if result = w.execute(re, re.Get("exec"), s); result == nil || !flags.Has(matcher.Global) {
		return result, nil
	}
	if matched = w.toString(get(result, "0")); matched.Length() == 0 {
		setLastIndex(re, s.Next(toLength(get(re, "lastIndex")), flags.CodePoints()))
	}
	return result, matched
}

func (w *world) execMethod(call goja.FunctionCall) goja.Value {
	return orNull(w.builtinExec(w.regExpReceiver(call, "exec"), w.subject(call.Argument(0))))
}

func (w *world) test(call goja.FunctionCall) goja.Value {
	re, s := w.receiver(call, "test"), w.subject(call.Argument(0))
	if p := patternOf(re); p != nil && p.receiver == re && !w.keeps("exec", w.exec) { // the argument has replaced it
		re = w.instance(p, w.prototype)
	}
	exec := re.Get("exec")
	if exec == goja.Value(w.exec) && patternOf(re) != nil {
		_, spans := w.step(re, s)
		return w.VM.ToValue(spans != nil)
	}
	return w.VM.ToValue(w.execute(re, exec, s) != nil)
}
