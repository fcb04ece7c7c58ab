// Package modules resolves require and import. Names resolve to built-in modules
// and to nothing else: there is no search path and no file behind them.
package modules

import (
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
	namespaces map[string]*goja.Object
}

func load(r *realm.Realm) *goja.Object {
	l := &loader{Realm: r, namespaces: map[string]*goja.Object{}}
	require := r.Function("require", 1, func(call goja.FunctionCall) goja.Value {
		if !goja.IsString(call.Argument(0)) {
			panic(r.InvalidType("id", "of type string", call.Argument(0)))
		}
		return l.require(call.Argument(0).String(), "MODULE_NOT_FOUND")
	})
	module, moduleExports := r.VM.NewObject(), r.VM.NewObject()
	r.Put(module, "exports", moduleExports)
	r.Put(require, "main", module)

	exports := r.VM.CreateObject(nil)
	r.Put(exports, "require", require)
	r.Put(exports, "module", module)
	r.Put(exports, "exports", moduleExports)
	r.Put(exports, "import", r.Function("import", 1, l.importNames))
	return exports
}

// Available reports whether a script may import name.
func Available(catalog *realm.Catalog, name string) bool {
	return catalog.HasModule(strings.TrimPrefix(name, "node:"))
}

func (l *loader) require(name, code string) goja.Value {
	if module := l.BuiltinModule(strings.TrimPrefix(name, "node:")); module != nil {
		return module
	}
	err := l.NewError("Error", code, "Cannot find module '"+realm.Clip(name, wire.MaxName)+"'")
	l.SetHint(err, "Packages and files cannot be imported here. The modules are: "+strings.Join(l.Catalog().Modules(), ", ")+".")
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
// are the default, and each of their properties is a named export too.
func (l *loader) namespace(name string) *goja.Object {
	key := strings.TrimPrefix(name, "node:")
	if namespace := l.namespaces[key]; namespace != nil {
		return namespace
	}
	module := l.require(name, "ERR_MODULE_NOT_FOUND")
	namespace := l.VM.CreateObject(nil)
	if o, ok := module.(*goja.Object); ok {
		for _, export := range o.Keys() {
			l.Put(namespace, export, o.Get(export))
		}
	}
	l.Put(namespace, "default", module)
	_ = namespace.DefineDataPropertySymbol(goja.SymToStringTag, l.VM.ToValue("Module"), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	l.namespaces[key] = namespace
	return namespace
}
