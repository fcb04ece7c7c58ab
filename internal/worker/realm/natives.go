package realm

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// commonNative returns one of the natives that every Source has, or nil. Those
// that give an error take the arguments of the method that they call.
func (r *Realm) commonNative(name string) Native {
	text := func(call goja.FunctionCall, i int) string { return call.Argument(i).String() }
	complaint := func(about func(name, expected string, got goja.Value) *goja.Object) Native {
		return func(call goja.FunctionCall) goja.Value { return about(text(call, 0), text(call, 1), call.Argument(2)) }
	}
	switch name {
	case "error":
		return func(call goja.FunctionCall) goja.Value {
			return r.NewError(text(call, 0), text(call, 1), text(call, 2))
		}
	case "invalidType":
		return complaint(r.InvalidType)
	case "invalidValue":
		return complaint(r.InvalidValue)
	case "outOfRange":
		return complaint(r.OutOfRange)
	case "invalidThis":
		return func(call goja.FunctionCall) goja.Value { return r.InvalidThis(text(call, 0)) }
	case "missing":
		return func(call goja.FunctionCall) goja.Value {
			var names []string
			for _, name := range call.Arguments {
				names = append(names, name.String())
			}
			return r.MissingArguments(names...)
		}
	case "wellFormed": // leaving the engine replaces lone surrogates
		return func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(text(call, 0)) }
	case "newTarget":
		return r.NewTarget
	case "nextTick":
		return r.QueueTick
	case "warn":
		return func(call goja.FunctionCall) goja.Value {
			r.Print(true, text(call, 0)+"\n")
			return goja.Undefined()
		}
	case "setStack":
		return func(call goja.FunctionCall) goja.Value {
			r.SetStack(call.Argument(0).ToObject(r.VM), r.Site())
			return goja.Undefined()
		}
	case "publish":
		return r.publish
	case "placeholder":
		return func(call goja.FunctionCall) goja.Value { return r.Placeholder(call.Argument(0).ToObject(r.VM)) }
	}
	return nil
}

type placeholders []*goja.Object

// Placeholder notes that fn does nothing but fail, with an error that names what is lacking. It returns fn.
func (r *Realm) Placeholder(fn *goja.Object) *goja.Object {
	all := State[placeholders](r)
	*all = append(*all, fn)
	return fn
}

// IsPlaceholder reports whether v has been given to Placeholder.
func (r *Realm) IsPlaceholder(v goja.Value) bool {
	fn, _ := v.(*goja.Object)
	return slices.Contains(*State[placeholders](r), fn)
}

// NewTarget takes what goja says is new.target, and gives what it really is. It must be
// called straight from the function. See repair/newtarget.go.
func (r *Realm) NewTarget(call goja.FunctionCall) goja.Value {
	if target, ok := call.Argument(0).(*goja.Object); ok && peek.CalledFromGo(r.VM) {
		return target
	}
	return goja.Undefined()
}

// QueueTick is process.nextTick.
func (r *Realm) QueueTick(call goja.FunctionCall) goja.Value {
	fn, args := r.Callback(call.Argument(0)), slices.Clone(call.Arguments[1:])
	r.NextTick(func() { r.Call(fn, goja.Undefined(), args...) })
	return goja.Undefined()
}

// StringArgument returns v if it is a string, and otherwise throws as Node does.
func (r *Realm) StringArgument(name string, v goja.Value) string {
	if !goja.IsString(v) {
		panic(r.InvalidType(name, "of type string", v))
	}
	return v.String()
}

// publish makes a class look like a web interface: its members are enumerable,
// and its instances carry its name as their tag.
func (r *Realm) publish(call goja.FunctionCall) goja.Value {
	class := call.Argument(0).ToObject(r.VM)
	prototype := class.Get("prototype").ToObject(r.VM)
	enumerable := r.VM.CreateObject(nil)
	r.Put(enumerable, "enumerable", r.VM.ToValue(true))
	for _, name := range prototype.GetOwnPropertyNames() {
		if name != "constructor" {
			r.Call(r.Intrinsic("Object.defineProperty"), goja.Undefined(), prototype, r.VM.ToValue(name), enumerable)
		}
	}
	_ = prototype.DefineDataPropertySymbol(goja.SymToStringTag, class.Get("name"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	return goja.Undefined()
}

// natives is the prototype of a Source's native object. It makes each function when first read.
type natives struct {
	realm  *Realm
	own    map[string]Native
	object *goja.Object
}

func (r *Realm) nativeObject(own map[string]Native) *goja.Object {
	n := &natives{realm: r, own: own}
	n.object = r.VM.CreateObject(r.VM.NewDynamicObject(n))
	return n.object
}

func (n *natives) Get(name string) goja.Value {
	fn := n.own[name]
	if fn == nil {
		if fn = n.realm.commonNative(name); fn == nil {
			return nil
		}
	}
	f := n.realm.Function(name, 0, fn)
	n.realm.Put(n.object, name, f)
	return f
}

func (n *natives) Has(name string) bool      { return n.Get(name) != nil }
func (*natives) Set(string, goja.Value) bool { return false }
func (*natives) Delete(string) bool          { return false }
func (*natives) Keys() []string              { return nil }

// Parts are the sources of one library, by the names that they export, with spaces between.
type Parts map[string]*Source

// EvaluateParts returns the exports of all the parts. Each is evaluated when one of its own is first read.
func (r *Realm) EvaluateParts(parts Parts, natives map[string]Native) *goja.Object {
	return r.AddParts(r.VM.CreateObject(nil), parts, natives)
}

// AddParts is EvaluateParts for a library that has other exports too. It returns exports.
func (r *Realm) AddParts(exports *goja.Object, parts Parts, natives map[string]Native) *goja.Object {
	for names, source := range parts {
		for name := range strings.FieldsSeq(names) {
			get := r.Function(name, 0, func(goja.FunctionCall) goja.Value {
				defer r.startLoading(builtinPrefix + source.Name)()
				made := r.Evaluate(source, natives)
				for _, key := range made.Keys() {
					r.Put(exports, key, made.Get(key))
				}
				return made.Get(name)
			})
			_ = exports.DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_TRUE) // no script can reach exports
		}
	}
	return exports
}
