package modules

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is a script's require, module and exports, and node:module.
var Library = realm.Library{
	Name: "modules", Globals: []string{"require", "module", "exports"}, Modules: []string{"module"},
	Load: func(r *realm.Realm) *goja.Object {
		script, globals := Script(r, nil), r.VM.CreateObject(nil)
		for i, v := range script.Outer()[:3] {
			r.Put(globals, []string{"exports", "require", "module"}[i], v)
		}
		r.Lazy(globals, "node:module", func() goja.Value { return nodeModule(r) })
		return globals
	},
}

func nodeModule(r *realm.Realm) goja.Value {
	o := r.VM.NewObject()
	r.Put(o, "builtinModules", stringList(r, r.Catalog().Modules()))
	r.Put(o, "isBuiltin", r.Function("isBuiltin", 1, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(r.Catalog().HasModule(strings.TrimPrefix(call.Argument(0).String(), "node:")))
	}))
	r.Put(o, "createRequire", r.Function("createRequire", 1, func(call goja.FunctionCall) goja.Value {
		file := call.Argument(0).String()
		if u, err := url.Parse(file); err == nil && u.Scheme == "file" {
			file = u.Path
		}
		if !path.IsAbs(file) {
			panic(r.NewError("TypeError", "ERR_INVALID_ARG_VALUE", "createRequire takes an absolute path or a file's URL"))
		}
		var from id // anywhere else is as good as a script
		switch {
		case slices.Contains(r.Job.Modules, file[1:]):
			from = id{hosted, file[1:]}
		case strings.HasPrefix(file, wire.ProjectRoot+"/") && r.Job.Task != wire.RunScript, strings.HasPrefix(file, wire.PackagesRoot+"/") && r.Job.Packages:
			dir, name := path.Split(file)
			from = id{inTree, path.Join(dir, cmp.Or(name, "index.js"))}
		}
		return (&File{Realm: r, id: from}).requireFunction()
	}))
	return o
}

func stringList(r *realm.Realm, list []string) goja.Value {
	items := make([]any, len(list))
	for i, s := range list {
		items[i] = s
	}
	return r.VM.NewArray(items...)
}

// Outer makes the file's exports, require, module, __filename and __dirname. A package's
// ES module has none of them, as in Node: some look for them to learn where they are.
func (f *File) Outer() []goja.Value {
	exports := f.VM.NewObject()
	if f.setExports(exports); f.kind == inTree && !f.own && f.unit.ES {
		return slices.Repeat([]goja.Value{goja.Undefined()}, 5)
	}
	require, filename, dirname := f.requireFunction(), f.VM.ToValue(f.path()), f.VM.ToValue(path.Dir(f.path()))
	parent := goja.Null() // old code takes that for a sign that it is the program
	if !f.script {
		parent = f.VM.NewObject()
		if f.parent != nil && f.parent.module != nil {
			parent = f.parent.module
		}
	}
	f.Put(f.module, "id", filename)
	f.Put(f.module, "path", dirname)
	f.Put(f.module, "filename", filename)
	f.Put(f.module, "loaded", f.VM.ToValue(false))
	f.Define(f.module, "parent", parent)
	f.Define(f.module, "require", require)
	return []goja.Value{exports, require, f.module, filename, dirname}
}

func (f *File) setExports(exports goja.Value) {
	f.module = f.VM.NewObject()
	f.Put(f.module, "exports", exports)
}

func (f *File) markLoaded() { _ = f.module.Set("loaded", true) } // it may be frozen

func (f *File) requireFunction() *goja.Object {
	resolve := func(call goja.FunctionCall) id {
		if !goja.IsString(call.Argument(0)) {
			panic(f.InvalidType("id", "of type string", call.Argument(0)))
		}
		return f.mustResolve(request{call.Argument(0).String(), true})
	}
	require := f.Function("require", 1, func(call goja.FunctionCall) goja.Value { return f.open(resolve(call)).required() })
	f.Put(require, "resolve", f.Function("resolve", 1, func(call goja.FunctionCall) goja.Value {
		if found := resolve(call); found.kind == inTree {
			return f.VM.ToValue(found.name)
		}
		return call.Argument(0)
	}))
	main := goja.Undefined()
	if entry := realm.State[registry](f.Realm).main; entry != nil && entry.module != nil {
		main = entry.module
	} else if f.script {
		main = f.module
	}
	f.Put(require, "main", main)
	f.Put(require, "cache", f.VM.NewDynamicObject(requireCache{f.Realm}))
	return require
}

func (f *File) required() goja.Value {
	if f.unlessFailed().run(); f.pending != nil {
		err := f.NewError("Error", "ERR_REQUIRE_ASYNC_MODULE", "require() cannot be used on '"+f.shownName()+"', which has a top-level await")
		f.SetHint(err, "Use import instead.")
		panic(err)
	}
	if f.module == nil {
		panic(f.NewError("TypeError", "", "the module '"+f.name+"' is needed for its own loading"))
	}
	if f.isES() {
		if getter := f.export("module.exports"); getter != nil {
			return f.Call(getter, goja.Undefined())
		}
	}
	return f.exports()
}

// A requireCache shows the files that have run. One that is deleted runs again.
type requireCache struct{ r *realm.Realm }

func (c requireCache) Get(path string) goja.Value {
	if f := registryOf(c.r).byID[id{inTree, path}]; f != nil && f.module != nil {
		return f.module
	}
	return nil
}

func (c requireCache) Set(string, goja.Value) bool {
	panic(c.r.NewError("Error", "ERR_NOT_SUPPORTED", "assigning to require.cache is not supported in the sandbox"))
}

func (c requireCache) Has(path string) bool { return c.Get(path) != nil }

func (c requireCache) Delete(path string) bool {
	if c.Has(path) {
		delete(registryOf(c.r).byID, id{inTree, path})
	}
	return true
}

func (c requireCache) Keys() (paths []string) {
	for id := range registryOf(c.r).byID {
		if c.Has(id.name) {
			paths = append(paths, id.name)
		}
	}
	slices.Sort(paths)
	return paths
}
