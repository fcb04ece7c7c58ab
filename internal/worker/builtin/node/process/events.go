package process

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// maxEmitDepth bounds the nesting of emit, which can be its own listener: the
// engine does not count calls from one native function to another.
const maxEmitDepth = 1000

type listener struct {
	fn          goja.Value
	once, fired bool
}

// installEvents adds the everyday part of EventEmitter. Any event can be
// listened for; those that a sandbox lacks, such as signals, never fire.
func (p *process) installEvents() {
	o := p.object
	method := func(name string, fn realm.Native) { p.Define(o, name, p.Function(name, 0, fn)) }
	method("on", p.adder(false, false))
	method("once", p.adder(true, false))
	method("prependListener", p.adder(false, true))
	method("prependOnceListener", p.adder(true, true))
	method("off", func(call goja.FunctionCall) goja.Value {
		event, fn := eventOf(call), p.listenerOf(call)
		for _, l := range slices.Backward(p.listeners[event]) {
			if l.fn.SameAs(fn) {
				p.remove(event, l)
				break
			}
		}
		return o
	})
	p.Define(o, "addListener", o.Get("on"))
	p.Define(o, "removeListener", o.Get("off"))
	method("removeAllListeners", func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) == 0 {
			clear(p.listeners)
		}
		delete(p.listeners, eventOf(call))
		return o
	})
	method("emit", func(call goja.FunctionCall) goja.Value {
		return p.VM.ToValue(p.emit(eventOf(call), slices.Clone(call.Arguments[min(1, len(call.Arguments)):])...))
	})
	method("listenerCount", func(call goja.FunctionCall) goja.Value { return p.VM.ToValue(len(p.listeners[eventOf(call)])) })
	method("listeners", func(call goja.FunctionCall) goja.Value {
		var fns []any
		for _, l := range p.listeners[eventOf(call)] {
			fns = append(fns, l.fn)
		}
		return p.VM.NewArray(fns...)
	})
	most := p.VM.ToValue(10) // only kept: there is no warning to put off
	method("getMaxListeners", func(goja.FunctionCall) goja.Value { return most })
	method("setMaxListeners", func(call goja.FunctionCall) goja.Value {
		most = call.Argument(0)
		return o
	})
}

func eventOf(call goja.FunctionCall) any {
	if symbol, ok := call.Argument(0).(*goja.Symbol); ok {
		return symbol
	}
	return call.Argument(0).String()
}

func (p *process) listenerOf(call goja.FunctionCall) goja.Value {
	if _, ok := goja.AssertFunction(call.Argument(1)); !ok {
		panic(p.InvalidType("listener", "of type function", call.Argument(1)))
	}
	return call.Argument(1)
}

func (p *process) adder(once, first bool) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		event, l := eventOf(call), &listener{fn: p.listenerOf(call), once: once}
		if p.listeners == nil {
			p.listeners = map[any][]*listener{}
			p.connect()
		}
		if first {
			p.listeners[event] = slices.Insert(p.listeners[event], 0, l)
		} else {
			p.listeners[event] = append(p.listeners[event], l)
		}
		return p.object
	}
}

func (p *process) remove(event any, l *listener) {
	if i := slices.Index(p.listeners[event], l); i >= 0 {
		p.listeners[event] = slices.Delete(p.listeners[event], i, i+1)
	}
}

// emit calls the listeners that the event has now, and reports whether it has any.
func (p *process) emit(event any, args ...goja.Value) bool {
	if p.depth >= maxEmitDepth {
		panic(p.NewError("RangeError", "", "Maximum call stack size exceeded"))
	}
	p.depth++
	defer func() { p.depth-- }()
	listeners := slices.Clone(p.listeners[event])
	for _, l := range listeners {
		if l.once {
			if l.fired {
				continue
			}
			l.fired = true
			p.remove(event, l)
		}
		p.Call(l.fn, p.object, args...)
	}
	return len(listeners) > 0
}
