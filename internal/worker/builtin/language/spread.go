package language

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/peek"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var engineSpread = realm.Fragment("(a, b) => ({__proto__: null, ...a, ...b})")

// Spread returns a function that builds an object literal, in one call or several. Its
// arguments are the object so far, or null; whether this is the last call; names and
// their values; and perhaps a value to spread.
//
// The object has no prototype until the end, so that assignment can meet no setter.
// Nothing done to it can fail, since no script has seen it.
func Spread(r *realm.Realm) realm.Native {
	prototype := r.VM.NewObject().Prototype()
	var engine goja.Value
	return func(call goja.FunctionCall) goja.Value {
		object, started := call.Argument(0).(*goja.Object)
		if !started {
			object = r.VM.CreateObject(nil)
		}
		last, parts := call.Argument(1).ToBoolean(), call.Arguments[2:]
		for ; len(parts) > 1; parts = parts[2:] {
			_ = object.Set(parts[0].String(), parts[1])
		}
		if len(parts) == 1 && !copyPlain(object, parts[0]) {
			if engine == nil {
				engine = r.RunProgram(engineSpread(), realm.Needs{})
			}
			object = r.Call(engine, goja.Undefined(), object, parts[0]).(*goja.Object)
		}
		if last {
			_ = object.SetPrototype(prototype)
		}
		return object
	}
}

// copyPlain copies v, unless it is a string or an object that has more than enumerable
// data properties with ASCII names.
func copyPlain(target *goja.Object, v goja.Value) bool {
	source, ok := v.(*goja.Object)
	if !ok {
		return !goja.IsString(v)
	}
	p, ok := peek.Plain(source)
	if !ok || p.Symbols {
		return false
	}
	var few [8]goja.Value
	values := few[:0]
	for _, name := range p.Names {
		value := p.Data(name)
		if value == nil || name.AsUtf16() != nil {
			return false
		}
		values = append(values, value)
	}
	for i, name := range p.Names {
		_ = target.Set(string(name), values[i])
	}
	return true
}
