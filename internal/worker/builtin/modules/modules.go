// Package modules resolves require and import. Names resolve to the built-in
// modules and the host's, and to nothing else: there is no search path and no file.
package modules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is require, module and exports.
var Library = realm.Library{
	Name:    "modules",
	Globals: []string{"require", "module", "exports"},
	Load:    load,
}

type loader struct {
	*realm.Realm
	require    *goja.Object
	hosted     map[string]*hostedModule
	namespaces map[string]*goja.Object
}

func load(r *realm.Realm) *goja.Object {
	l := &loader{Realm: r, hosted: map[string]*hostedModule{}, namespaces: map[string]*goja.Object{}}
	l.require = r.Function("require", 1, func(call goja.FunctionCall) goja.Value {
		if !goja.IsString(call.Argument(0)) {
			panic(r.InvalidType("id", "of type string", call.Argument(0)))
		}
		return l.resolve(call.Argument(0).String(), "MODULE_NOT_FOUND")
	})
	module, moduleExports := r.VM.NewObject(), r.VM.NewObject()
	r.Put(module, "exports", moduleExports)
	r.Put(l.require, "main", module)

	exports := r.VM.CreateObject(nil)
	r.Put(exports, "require", l.require)
	r.Put(exports, "module", module)
	r.Put(exports, "exports", moduleExports)
	r.Put(exports, "import", r.Function("import", 1, l.importNames))
	return exports
}

// Available reports whether a script may import name.
func Available(catalog *realm.Catalog, job *wire.Job, name string) bool {
	return catalog.HasModule(strings.TrimPrefix(name, "node:")) || slices.Contains(job.Modules, name)
}

func (l *loader) resolve(name, code string) goja.Value {
	if module := l.BuiltinModule(strings.TrimPrefix(name, "node:")); module != nil {
		return module
	}
	if slices.Contains(l.Job.Modules, name) {
		return l.hostedExports(name)
	}
	err := l.NewError("Error", code, "Cannot find module '"+realm.Clip(name, wire.MaxName)+"'")
	l.SetHint(err, "Packages and files cannot be imported here. The modules are: "+strings.Join(slices.Concat(l.Job.Modules, l.Catalog().Modules()), ", ")+".")
	panic(err)
}

// importNames gives the namespace of its first argument, which must export the rest.
func (l *loader) importNames(call goja.FunctionCall) goja.Value {
	name := call.Argument(0).String()
	namespace := l.namespace(name)
	for _, export := range call.Arguments[min(1, len(call.Arguments)):] {
		if namespace.Get(export.String()) == nil {
			err := l.NewError("SyntaxError", "", "The requested module '"+name+"' does not provide an export named '"+export.String()+"'")
			l.SetHint(err, strconv.Quote(name)+" exports: "+strings.Join(namespace.Keys(), ", ")+".")
			panic(err)
		}
	}
	return namespace
}

// namespace presents a module as Node presents CommonJS to import: its exports
// are the default, and each of their properties is a named export too. What was
// written as an ES module keeps its own default, as it does in bundlers.
func (l *loader) namespace(name string) *goja.Object {
	module, key := l.resolve(name, "ERR_MODULE_NOT_FOUND"), strings.TrimPrefix(name, "node:")
	if namespace := l.namespaces[key]; namespace != nil {
		return namespace
	}
	compiledFromES := false
	namespace := l.VM.CreateObject(nil)
	if o, ok := module.(*goja.Object); ok {
		// Getters keep an ES module's bindings live, and a built-in's parts lazy.
		// Those of CommonJS are copied, as in Node.
		commonJS := l.hosted[name] != nil && !l.hosted[name].es && o.Get("__esModule") == nil
		for _, export := range o.Keys() {
			if commonJS {
				value := goja.Undefined()
				_ = l.VM.Try(func() { value = cmp.Or(o.Get(export), value) }) // Node too passes over a getter that throws
				_ = namespace.DefineDataProperty(export, value, goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE)
				continue
			}
			get := l.Function(export, 0, func(goja.FunctionCall) goja.Value { return cmp.Or(o.Get(export), goja.Undefined()) })
			_ = namespace.DefineAccessorProperty(export, get, nil, goja.FLAG_TRUE, goja.FLAG_TRUE)
		}
		compiledFromES = o.Get("__esModule") != nil && o.Get("default") != nil
	}
	if hosted := l.hosted[name]; !compiledFromES && (hosted == nil || !hosted.es) {
		l.Put(namespace, "default", module)
	}
	_ = namespace.DefineDataPropertySymbol(goja.SymToStringTag, l.VM.ToValue("Module"), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	l.namespaces[key] = namespace
	return namespace
}
