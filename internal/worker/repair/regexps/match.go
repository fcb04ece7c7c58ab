package regexps

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
)

func (w *world) match(re *goja.Object, s *subject, _ goja.Value) goja.Value {
	var flags matcher.Flags
	p := w.unmodified(re)
	if p != nil {
		flags = p.flags
	} else {
		_, flags = w.flagsOf(re)
	}
	if !flags.Has(matcher.Global) {
		return orNull(w.execute(re, re.Get("exec"), s))
	}
	setLastIndex(re, 0)
	var found []any
	if p != nil {
		for spans := range w.findAll(p, s) {
			found = append(found, s.capture(spans, 0))
		}
	} else {
		for result, matched := w.executeOn(re, s, flags); result != nil; result, matched = w.executeOn(re, s, flags) {
			found = append(found, matched)
		}
	}
	if found == nil {
		return goja.Null()
	}
	return w.VM.NewArray(found...)
}

func (w *world) search(re *goja.Object, s *subject, _ goja.Value) goja.Value {
	restore := func(lastIndex goja.Value) (was goja.Value) {
		if was = get(re, "lastIndex"); !was.SameAs(lastIndex) {
			must(re.Set("lastIndex", lastIndex))
		}
		return was
	}
	before := restore(w.VM.ToValue(0))
	result := w.execute(re, re.Get("exec"), s)
	if restore(before); result == nil {
		return w.VM.ToValue(-1)
	}
	return get(result, "index")
}
