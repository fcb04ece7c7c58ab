package regexps

import (
	"strconv"

	"github.com/dop251/goja"
)

// lastMatch is what RegExp.$1 and its kin show.
type lastMatch struct {
	subject subject
	input   goja.Value
	spans   []int32
}

func (w *world) addLastMatch() {
	m := &w.last
	ignore := func(goja.FunctionCall) goja.Value { return goja.Undefined() }
	define := func(read func() goja.Value, write func(goja.FunctionCall) goja.Value, names ...string) {
		get := w.Function("get "+names[0], 0, func(goja.FunctionCall) goja.Value {
			if v := read(); !isNullish(v) {
				return v
			}
			return w.VM.ToValue("")
		})
		set := w.Function("set "+names[0], 1, write)
		for _, name := range names {
			must(w.constructor.DefineAccessorProperty(name, get, set, goja.FLAG_TRUE, goja.FLAG_FALSE))
		}
	}
	// show's read is called only if there has been a match with so many groups.
	show := func(groups int32, read func() goja.Value, names ...string) {
		define(func() goja.Value {
			if len(m.spans) <= 2*int(groups) {
				return nil
			}
			return read()
		}, ignore, names...)
	}
	define(func() goja.Value { return m.input }, func(call goja.FunctionCall) goja.Value {
		m.input = w.toString(call.Argument(0))
		return goja.Undefined()
	}, "input", "$_")
	show(0, func() goja.Value { return m.subject.capture(m.spans, 0) }, "lastMatch", "$&")
	show(1, func() goja.Value { return m.subject.capture(m.spans, int32(len(m.spans)/2-1)) }, "lastParen", "$+")
	show(0, func() goja.Value { return m.subject.piece(0, int(m.spans[0])) }, "leftContext", "$`")
	show(0, func() goja.Value { return m.subject.piece(int(m.spans[1]), m.subject.Len()) }, "rightContext", "$'")
	for group := int32(1); group <= 9; group++ {
		show(group, func() goja.Value { return m.subject.capture(m.spans, group) }, "$"+strconv.Itoa(int(group)))
	}
}
