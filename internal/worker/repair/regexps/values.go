package regexps

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// must lets what the engine threw travel on.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// defined turns the nil of a missing property into undefined.
func defined(v goja.Value) goja.Value {
	if v == nil {
		return goja.Undefined()
	}
	return v
}

func get(o *goja.Object, name string) goja.Value { return defined(o.Get(name)) }

func isNullish(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }

func toLength(v goja.Value) int { return int(min(max(v.ToNumber().ToInteger(), 0), 1<<53-1)) }

func setLastIndex(re *goja.Object, i int) { must(re.Set("lastIndex", i)) }

func (w *world) toString(v goja.Value) goja.String {
	for {
		switch s := v.(type) {
		case goja.String:
			return s
		case *goja.Symbol:
			panic(w.VM.NewTypeError("Cannot convert a Symbol value to a string"))
		case *goja.Object:
			v = s.ToString()
		default:
			v = w.VM.ToValue(v.String())
		}
	}
}

// callable gives v as a Go function, or nil. Realm.Call costs much more for each call.
func (w *world) callable(v goja.Value) realm.Native {
	if _, ok := goja.AssertFunction(v); !ok {
		return nil
	}
	if direct, ok := v.Export().(realm.Native); ok {
		return direct
	}
	return func(call goja.FunctionCall) goja.Value { return w.Call(v, call.This, call.Arguments...) }
}

func (w *world) incompatible(call goja.FunctionCall, method string) *goja.Object {
	if method[0] != '[' {
		method = "." + method
	}
	receiver := "#<Object>"
	if _, ok := call.This.(*goja.Object); !ok {
		receiver = call.This.String()
	}
	return w.VM.NewTypeError("Method RegExp.prototype%s called on incompatible receiver %s", method, receiver)
}

// receiver requires this to be an object.
func (w *world) receiver(call goja.FunctionCall, method string) *goja.Object {
	o, ok := call.This.(*goja.Object)
	if !ok {
		panic(w.incompatible(call, method))
	}
	return o
}

// regExpReceiver requires this to be a RegExp.
func (w *world) regExpReceiver(call goja.FunctionCall, method string) *goja.Object {
	if patternOf(call.This) == nil {
		panic(w.incompatible(call, method))
	}
	return call.This.(*goja.Object)
}

// A subject is a string that is searched.
type subject struct {
	value goja.String
	flat  goja.String // the same, to be cut; no script may get it
	matcher.Text
}

func (w *world) subject(v goja.Value) *subject {
	s := &subject{value: w.toString(v)}
	text := peek.TextOf(s.value)
	if s.flat, s.ASCII, s.Units = text.Flat, text.ASCII(), text.Units(); s.Len() > matcher.MaxText {
		panic(w.NewError("RangeError", "", "Invalid string length"))
	}
	return s
}

// smallText is the length up to which a subject may be kept by its pieces.
const smallText = 128

// piece copies a part of s, so that keeping it does not keep the rest.
func (s *subject) piece(from, to int) goja.String {
	switch {
	case to-from == s.Len():
		return s.value
	case s.Len() <= smallText:
		return s.flat.Substring(from, to)
	case s.Units != nil:
		return goja.StringFromUTF16(s.Units[from:to])
	}
	var b goja.StringBuilder
	b.WriteSubstring(s.flat, from, to)
	return b.String()
}

// capture gives what a group matched, or undefined.
func (s *subject) capture(spans []int32, group int32) goja.Value {
	if spans[2*group] < 0 {
		return goja.Undefined()
	}
	return s.piece(int(spans[2*group]), int(spans[2*group+1]))
}
