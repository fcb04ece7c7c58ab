package inspect

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

const libraryName = "inspect"

// Library exports inspect, format, formatWithOptions and stripVTControlCharacters, as Node's util module has them.
// The functions of this package need it in the realm's catalog.
var Library = realm.Library{Name: libraryName, Load: load}

// state is what the package keeps for each realm.
type state struct {
	inspect  *goja.Object
	defaults *goja.Object // inspect.defaultOptions; nil until a script asks for it
	nesting  int          // see maxNesting

	custom          *goja.Symbol
	constructorKey  goja.Value
	objectPrototype *goja.Object
}

func stateOf(r *realm.Realm) *state {
	r.Library(libraryName) // fills it in
	return realm.State[state](r)
}

func load(r *realm.Realm) *goja.Object {
	vm, s := r.VM, realm.State[state](r)
	*s = state{constructorKey: vm.ToValue("constructor"), objectPrototype: vm.NewObject().Prototype()}
	custom, ok := r.Call(r.Intrinsic("Symbol.for"), goja.Undefined(), vm.ToValue("nodejs.util.inspect.custom")).(*goja.Symbol)
	if !ok {
		panic(vm.NewTypeError("Symbol.for did not return a symbol"))
	}
	s.custom = custom
	s.inspect = r.Function("inspect", 2, func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(With(r, call.Argument(0), s.optionsOf(call)))
	})
	r.Put(s.inspect, "custom", custom)
	s.defineDefaultOptions(r)

	exports := vm.CreateObject(nil)
	r.Put(exports, "inspect", s.inspect)
	export := func(name string, length int, fn func(goja.FunctionCall) string) {
		r.Put(exports, name, r.Function(name, length, func(call goja.FunctionCall) goja.Value { return vm.ToValue(fn(call)) }))
	}
	export("format", 0, func(call goja.FunctionCall) string { return Format(r, call.Arguments) })
	export("formatWithOptions", 1, func(call goja.FunctionCall) string {
		opts := s.options()
		opts.Read(objectArgument(r, "inspectOptions", call.Argument(0)))
		return format(r, opts, call.Arguments[1:])
	})
	export("stripVTControlCharacters", 1, func(call goja.FunctionCall) string {
		return stripControls(r.StringArgument("str", call.Argument(0)))
	})
	return exports
}

// optionsOf reads the arguments of inspect(value, options) or inspect(value, showHidden, depth, colors).
func (s *state) optionsOf(call goja.FunctionCall) Options {
	opts := s.options()
	if depth := call.Argument(2); !goja.IsUndefined(depth) {
		opts.set("depth", depth)
	}
	if colors := call.Argument(3); !goja.IsUndefined(colors) {
		opts.set("colors", colors)
	}
	if second := call.Argument(1); isBoolean(second) {
		opts.set("showHidden", second)
	} else {
		opts.Read(second)
	}
	return opts
}

func (s *state) defineDefaultOptions(r *realm.Realm) {
	defaults := func() *goja.Object {
		if s.defaults == nil {
			opts := s.options()
			s.defaults = opts.export(r)
			r.Call(r.Intrinsic("Object.seal"), goja.Undefined(), s.defaults)
		}
		return s.defaults
	}
	getter := r.Function("get", 0, func(goja.FunctionCall) goja.Value { return defaults() })
	setter := r.Function("set", 1, func(call goja.FunctionCall) goja.Value {
		return r.Call(r.Intrinsic("Object.assign"), goja.Undefined(), defaults(), objectArgument(r, "options", call.Argument(0)))
	})
	_ = s.inspect.DefineAccessorProperty("defaultOptions", getter, setter, goja.FLAG_FALSE, goja.FLAG_FALSE) // new, so cannot fail
}

func objectArgument(r *realm.Realm, name string, v goja.Value) *goja.Object {
	o, ok := v.(*goja.Object)
	if !ok || isFunction(o) {
		panic(r.InvalidType(name, "of type object", v))
	}
	return o
}
