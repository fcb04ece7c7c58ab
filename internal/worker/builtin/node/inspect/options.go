package inspect

import (
	"math"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// CompactLegacy is the value of Options.Compact for "compact: true".
const CompactLegacy = -1

// allGetters is the value of Options.getters for "getters: true".
const allGetters = "all"

// Options are util.inspect's options. Start from Defaults.
type Options struct {
	Depth            float64 // levels to open below the outermost
	BreakLength      float64
	Compact          float64 // innermost levels that may share a line, or CompactLegacy
	MaxArrayLength   int
	MaxStringLength  int
	Colors           bool
	CustomInspect    bool
	NumericSeparator bool
	ShowHidden       bool
	ShowProxy        bool

	nullDepth  bool // Depth is infinite, and was given as null
	sorted     bool
	comparator goja.Value
	getters    string // which getters to run: "", "get", "set" or allGetters
	stylize    goja.Value
	given      *goja.Object // the script's options, whose unknown keys are passed on to custom inspectors
}

// optionNames is in the order in which Node lists them.
var optionNames = [...]string{
	"showHidden", "depth", "colors", "customInspect", "showProxy", "maxArrayLength", "maxStringLength",
	"breakLength", "compact", "sorted", "getters", "numericSeparator",
}

// Defaults gives the realm's default options, which a script may have changed through inspect.defaultOptions.
func Defaults(r *realm.Realm) Options { return stateOf(r).options() }

func (s *state) options() Options {
	opts := Options{Depth: 2, BreakLength: 80, Compact: 3, MaxArrayLength: 100, MaxStringLength: 10000, CustomInspect: true}
	if s.defaults != nil {
		opts.Read(s.defaults)
		opts.given = nil
	}
	return opts
}

// Read applies the options that a script's object holds. It ignores a value that is not an object.
func (o *Options) Read(v goja.Value) {
	given, ok := v.(*goja.Object)
	if !ok {
		return
	}
	o.given = given
	for _, name := range given.Keys() {
		o.set(name, get(given, name))
	}
}

func (o *Options) set(name string, v goja.Value) {
	switch name {
	case "showHidden":
		o.ShowHidden = v.ToBoolean()
	case "depth":
		o.Depth, o.nullDepth = limit(v), goja.IsNull(v)
	case "colors":
		o.Colors = v.ToBoolean()
	case "customInspect":
		o.CustomInspect = v.ToBoolean()
	case "showProxy":
		o.ShowProxy = v.ToBoolean()
	case "maxArrayLength":
		o.MaxArrayLength = int(min(max(limit(v), 0), math.MaxInt32))
	case "maxStringLength":
		o.MaxStringLength = int(min(max(limit(v), 0), math.MaxInt32))
	case "breakLength":
		if o.BreakLength = limit(v); goja.IsNull(v) {
			o.BreakLength = 0
		}
	case "compact":
		if o.Compact = 0; goja.IsNumber(v) && v.ToFloat() >= 1 {
			o.Compact = v.ToFloat()
		} else if isTrue(v) {
			o.Compact = CompactLegacy
		}
	case "sorted":
		if o.sorted, o.comparator = v.ToBoolean(), nil; isFunction(v) {
			o.comparator = v
		}
	case "getters":
		if o.getters = ""; isTrue(v) {
			o.getters = allGetters
		} else if goja.IsString(v) && v.String() != allGetters {
			o.getters = v.String()
		}
	case "numericSeparator":
		o.NumericSeparator = v.ToBoolean()
	case "stylize":
		if isFunction(v) {
			o.stylize = v
		}
	}
}

func isBoolean(v goja.Value) bool {
	_, object := v.(*goja.Object)
	if object || goja.IsString(v) {
		return false
	}
	_, ok := v.Export().(bool)
	return ok
}

func isTrue(v goja.Value) bool { return isBoolean(v) && v.ToBoolean() }

// limit reads a number for which null, like anything that is no number, means no limit.
func limit(v goja.Value) float64 {
	if n := v.ToFloat(); !goja.IsNull(v) && !math.IsNaN(n) {
		return n
	}
	return math.Inf(1)
}

// export is the options as a script sees them.
func (o *Options) export(r *realm.Realm) *goja.Object {
	vm := r.VM
	size := func(n int) goja.Value {
		if n == math.MaxInt32 {
			return goja.PositiveInf()
		}
		return vm.ToValue(n)
	}
	depth, compact, sorted, getters := vm.ToValue(o.Depth), vm.ToValue(o.Compact), vm.ToValue(o.sorted), vm.ToValue(o.getters)
	if o.nullDepth {
		depth = goja.Null()
	}
	if o.Compact < 1 {
		compact = vm.ToValue(o.Compact == CompactLegacy)
	}
	if o.comparator != nil {
		sorted = o.comparator
	}
	if o.getters == "" || o.getters == allGetters {
		getters = vm.ToValue(o.getters == allGetters)
	}
	object := vm.NewObject()
	for i, v := range [len(optionNames)]goja.Value{
		vm.ToValue(o.ShowHidden), depth, vm.ToValue(o.Colors), vm.ToValue(o.CustomInspect), vm.ToValue(o.ShowProxy),
		size(o.MaxArrayLength), size(o.MaxStringLength), vm.ToValue(o.BreakLength), compact, sorted, getters,
		vm.ToValue(o.NumericSeparator),
	} {
		r.Put(object, optionNames[i], v)
	}
	return object
}

// optionsForScript is the second argument of a custom inspector.
func (p *printer) optionsForScript() *goja.Object {
	object, colors := p.export(p.r), p.Colors
	stylize := p.stylize
	if stylize == nil || colors {
		stylize = p.r.Function("stylize", 2, func(call goja.FunctionCall) goja.Value {
			if !colors {
				return call.Argument(0)
			}
			return p.r.VM.ToValue(colorize(call.Argument(0).String(), style(call.Argument(1).String())))
		})
	}
	p.r.Put(object, "stylize", stylize)
	if p.given != nil {
		for _, name := range p.given.Keys() {
			if object.Get(name) == nil {
				p.r.Put(object, name, get(p.given, name))
			}
		}
	}
	return object
}
