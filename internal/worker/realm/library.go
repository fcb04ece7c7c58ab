package realm

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// A Library is one family of built-ins. It costs nothing until a script uses it.
type Library struct {
	Name string
	// Globals and Modules name the exports that are globals, and those that
	// scripts can import (with or without "node:"). A standard global that is
	// listed but not exported stays the engine's, which Load may change in place.
	Globals, Modules []string
	// Load makes the exports, once in each realm that needs them.
	Load func(*Realm) *goja.Object
	// Patch, if set, changes the engine's own objects in every new realm. Every
	// run pays for it, so it should only install functions that load the rest.
	Patch func(*Realm)
}

// Amended returns a Library that changes one of the engine's global objects when a
// script first reads it. amend gives what the script gets. Nothing that guards the
// host may rest on it, as a constructor can also be reached from its instances.
func Amended(global string, amend func(r *Realm, original *goja.Object) *goja.Object) Library {
	return Library{
		Name: global, Globals: []string{global},
		Load: func(r *Realm) *goja.Object {
			exports := r.VM.CreateObject(nil)
			r.Put(exports, global, amend(r, r.Standard(global)))
			return exports
		},
	}
}

// A Catalog indexes the libraries of a realm.
type Catalog struct {
	libraries               []Library
	names, globals, modules map[string]*Library
}

// NewCatalog indexes libraries.
func NewCatalog(libraries ...Library) *Catalog {
	c := &Catalog{libraries, map[string]*Library{}, map[string]*Library{}, map[string]*Library{}}
	for i := range libraries {
		lib := &libraries[i]
		c.names[lib.Name] = lib
		for _, name := range lib.Globals {
			c.globals[name] = lib
		}
		for _, name := range lib.Modules {
			c.modules[name] = lib
		}
	}
	return c
}

// Globals lists the globals that the libraries add.
func (c *Catalog) Globals() []string { return slices.Sorted(maps.Keys(c.globals)) }

// Modules lists the built-in modules.
func (c *Catalog) Modules() []string { return slices.Sorted(maps.Keys(c.modules)) }

// HasModule reports whether name, given without "node:", is a built-in module.
func (c *Catalog) HasModule(name string) bool { return c.modules[name] != nil }

// Library returns the exports of the named library, loading it if need be.
func (r *Realm) Library(name string) *goja.Object {
	exports, ok := r.loaded[name]
	if !ok {
		exports = r.catalog.names[name].Load(r)
		r.loaded[name] = exports
	}
	return exports
}

// Loaded reports whether the script has used the named library.
func (r *Realm) Loaded(name string) bool { return r.loaded[name] != nil }

// BuiltinModule returns a built-in module, named without "node:", or nil. Where
// a module and a global share a name but differ, the module is the export
// "node:" + name.
func (r *Realm) BuiltinModule(name string) goja.Value {
	lib := r.catalog.modules[name]
	if lib == nil {
		return nil
	}
	exports := r.Library(lib.Name)
	if module := exports.Get("node:" + name); module != nil {
		return module
	}
	return exports.Get(name)
}

// Forward gives o a method that loads a library when first called, and then
// calls the named export with the same this and arguments.
func (r *Realm) Forward(o *goja.Object, method string, length int, library, export string) {
	fn := r.Function(method, length, func(call goja.FunctionCall) goja.Value {
		return r.Call(r.Library(library).Get(export), call.This, call.Arguments...)
	})
	_ = o.DefineDataProperty(method, fn, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE) // fails only if the script froze o
}

// A Source is a built-in written in JavaScript. Its text is the body of a strict
// function with three parameters: exports, the object to fill; native, the Go
// functions given to Evaluate; and library(name), which gives another library's
// exports. It is compiled once in a process.
type Source struct {
	Name, Text string

	once    sync.Once
	program *goja.Program
	needs   Needs
}

func (s *Source) compile() {
	s.needs = Needs{Async: strings.Contains(s.Text, "async"), Generators: strings.Contains(s.Text, "*")}
	text := `(function (exports, native, library) {"use strict";` + s.Text + "\n})"
	tree, err := goja.Parse(builtinPrefix+s.Name, text, parser.WithDisableSourceMaps)
	if err == nil {
		s.program, err = goja.CompileAST(tree, true)
	}
	if err != nil {
		panic("built-in " + s.Name + ": " + err.Error())
	}
}

// builtinPrefix starts the file name of a Source, whose frames stacks omit.
const builtinPrefix = "node:"

// Evaluate runs s and returns its exports.
func (r *Realm) Evaluate(s *Source, natives map[string]Native) *goja.Object {
	s.once.Do(s.compile)
	exports, native := r.VM.CreateObject(nil), r.VM.CreateObject(nil)
	for name, fn := range natives {
		r.Put(native, name, r.Function(name, 0, fn))
	}
	library := r.Function("library", 1, func(call goja.FunctionCall) goja.Value {
		return r.Library(call.Argument(0).String())
	})
	r.Call(r.RunProgram(s.program, s.needs), goja.Undefined(), exports, native, library)
	return exports
}

// Catalog returns the realm's libraries.
func (r *Realm) Catalog() *Catalog { return r.catalog }
