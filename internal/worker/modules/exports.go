package modules

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/compile"
)

// An export is handed over as a getter, so that an importer sees the variable change.
// The names of an ES module are known before it runs, and those of any other only after.

// isES reports whether the file's exports are those of its export statements.
func (f *File) isES() bool {
	return f.unit != nil && f.unit.Exports != nil && (f.script || !f.unit.Assigns)
}

func (f *File) getter(get func() goja.Value) goja.Value {
	return f.Function("get", 0, func(goja.FunctionCall) goja.Value { return cmp.Or(get(), goja.Undefined()) })
}

// later returns a getter that stands for the one that find gives when it is first needed.
func (f *File) later(find func() goja.Value) goja.Value {
	var found goja.Value
	return f.getter(func() goja.Value {
		if found == nil {
			found = find()
		}
		return f.Call(found, goja.Undefined())
	})
}

// bind gives a getter of a module's namespace or, given a name too, of that export.
func (f *File) bind(args []goja.Value) goja.Value {
	name := args[0].String()
	m := f.imported(name)
	if len(args) == 1 {
		return f.getter(func() goja.Value { return m.namespaceObject() })
	}
	export := args[1].String()
	find := func() goja.Value {
		if getter := m.export(export); getter != nil {
			return getter
		}
		err := f.NewError("SyntaxError", "", "The requested module '"+name+"' does not provide an export named '"+export+"'")
		f.SetHint(err, strconv.Quote(name)+" exports: "+strings.Join(m.namespaceObject().Keys(), ", ")+".")
		panic(err)
	}
	if !f.script && !f.own && !m.isES() {
		return f.later(find) // a library may import more of Node than it uses
	}
	return find()
}

// IfPresent is the hook bind, for a module that is not to run until the getter is called.
// It gives nil if there is no such module, or no such export that is known of.
func (f *File) IfPresent(args []goja.Value) goja.Value {
	if found, _ := f.resolve(request{args[0].String(), false}); found.kind == nothing {
		return nil
	}
	m, args := f.imported(args[0].String()), slices.Clone(args)
	if len(args) > 1 && (m.isES() || m.state == finished) {
		return m.export(args[1].String())
	}
	return f.later(func() goja.Value {
		m.run()
		return f.bind(args)
	})
}

// Default gives the default export, or nil. That of a CommonJS entry can only be a function.
func (f *File) Default() goja.Value {
	if f.isES() {
		if getter := f.export("default"); getter != nil {
			return f.Call(getter, goja.Undefined())
		}
	} else if f.kind == inTree {
		v := f.exports()
		if o, ok := v.(*goja.Object); ok && o.Get("__esModule") != nil {
			v = o.Get("default")
		}
		if _, ok := goja.AssertFunction(v); ok {
			return v
		}
	}
	return nil
}

// An origin is the variable or the namespace that an export leads to. With no file it leads nowhere.
type origin struct {
	file *File
	compile.Export
}

// origin follows an export through other modules. A name that two export * offer with
// different meanings is ambiguous.
func (f *File) origin(name string, seen map[origin]bool) (found origin, ambiguous bool) {
	here := origin{f, compile.Export{Name: name}}
	switch {
	case !f.isES() && f.run().namespaceObject().Get(name) != nil:
		return here, false
	case !f.isES() || seen[here]:
		return origin{}, false
	}
	seen[here] = true
	switch e, ok := f.unit.Exports[name]; {
	case ok && e.Whole:
		return origin{f.imported(e.Module), compile.Export{Whole: true}}, false
	case ok && e.Module != "":
		return f.imported(e.Module).origin(e.Name, seen)
	case ok:
		return origin{f, e}, false
	case name == "default":
		return origin{}, false
	}
	for _, star := range f.unit.Stars {
		o, ambiguous := f.imported(star).origin(name, seen)
		if ambiguous || o.file != nil && found.file != nil && o != found && o.file.isES() && found.file.isES() {
			return origin{}, true
		}
		found = cmp.Or(found, o)
	}
	return found, false
}

// export gives the getter of an export, or nil. It runs no ES module until the getter is called.
func (f *File) export(name string) goja.Value {
	o, _ := f.origin(name, map[origin]bool{})
	switch m := o.file; {
	case m == nil:
		return nil
	case o.Whole:
		return f.getter(func() goja.Value { return m.namespaceObject() })
	case !m.isES():
		return f.getter(func() goja.Value { return m.namespaceObject().Get(o.Name) })
	case m.getters == nil:
		return f.later(func() goja.Value { return m.run().getters[o.Getter] })
	default:
		return m.getters[o.Getter]
	}
}

// names adds to found those that the module may export.
func (f *File) names(found map[string]bool, seen map[*File]bool) {
	if seen[f] {
		return
	}
	seen[f] = true
	if !f.isES() {
		for _, name := range f.run().namespaceObject().Keys() {
			found[name] = true
		}
		return
	}
	for name := range f.unit.Exports {
		found[name] = true
	}
	for _, star := range f.unit.Stars {
		f.imported(star).names(found, seen)
	}
}

// withExports gives o an accessor for each export of an ES module.
func (f *File) withExports(o *goja.Object, configurable goja.Flag) *goja.Object {
	names := map[string]bool{}
	f.names(names, map[*File]bool{})
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if getter := f.export(name); getter != nil {
			_ = o.DefineAccessorProperty(name, getter, nil, configurable, goja.FLAG_TRUE) // o is new
		}
	}
	return o
}

// exports is what require gives.
func (f *File) exports() goja.Value {
	switch {
	case f.isES():
		if f.facade == nil {
			f.facade = f.withExports(f.VM.NewObject(), goja.FLAG_TRUE)
			f.Define(f.facade, "__esModule", f.VM.ToValue(true))
		}
		return f.facade
	case f.unit != nil && f.unit.Assigns && f.state == finished:
		return f.Call(f.getters[f.unit.Exports["default"].Getter], goja.Undefined())
	}
	return cmp.Or(f.module.Get("exports"), goja.Undefined())
}

// namespaceObject is what import gives.
func (f *File) namespaceObject() *goja.Object {
	if f.namespace != nil {
		return f.namespace
	}
	namespace := f.VM.CreateObject(nil)
	if f.isES() {
		f.withExports(namespace, goja.FLAG_FALSE)
	} else {
		f.run().fromCommonJS(namespace)
	}
	_ = namespace.DefineDataPropertySymbol(goja.SymToStringTag, f.VM.ToValue("Module"), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	if f.isES() || f.state == finished { // within a cycle, more may come
		f.namespace = namespace
		f.Call(f.Intrinsic("Reflect.preventExtensions"), goja.Undefined(), namespace)
	}
	return namespace
}

// fromCommonJS fills a namespace as Node does: the exports are the default, and each of
// their properties is a named export too. What was compiled from an ES module keeps its
// own default, as it does in bundlers.
func (f *File) fromCommonJS(namespace *goja.Object) {
	exports := f.exports()
	o, ok := exports.(*goja.Object)
	if !ok {
		f.Put(namespace, "default", exports)
		return
	}
	compiledFromES := f.unit != nil && o.Get("__esModule") != nil
	for _, name := range o.Keys() {
		// Getters keep the bindings of the former live, and a built-in's parts lazy.
		if compiledFromES || f.kind == builtIn {
			_ = namespace.DefineAccessorProperty(name, f.getter(func() goja.Value { return o.Get(name) }), nil, goja.FLAG_TRUE, goja.FLAG_TRUE)
			continue
		}
		value := goja.Undefined()
		_ = f.VM.Try(func() { value = cmp.Or(o.Get(name), value) }) // Node too passes over a getter that throws
		_ = namespace.DefineDataProperty(name, value, goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	}
	if !compiledFromES || o.Get("default") == nil {
		f.Put(namespace, "default", exports)
	}
}
