package realm

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/sandbox/sandbox/internal/worker/syntax"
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

// With returns a catalog that has more libraries, which take any name that they share with c's.
func (c *Catalog) With(more ...Library) *Catalog {
	return NewCatalog(slices.Concat(c.libraries, more)...)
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
		lib := r.catalog.names[name]
		if lib == nil {
			panic(r.VM.NewTypeError("there is no built-in library named %q", name))
		}
		defer r.startLoading(name)()
		exports = lib.Load(r)
		r.loaded[name] = exports
	}
	return exports
}

// startLoading throws if name is needed for its own loading. A script can bring
// that about too, by replacing a function that a library calls as it loads.
func (r *Realm) startLoading(name string) (done func()) {
	if i := slices.Index(r.loading, name); i >= 0 {
		panic(r.VM.NewTypeError("built-ins load in a cycle: %s -> %s", strings.Join(r.loading[i:], " -> "), name))
	}
	r.loading = append(r.loading, name)
	return func() { r.loading = r.loading[:len(r.loading)-1] }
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

// Lazy gives o, which must be new, an enumerable getter whose value is built when it is first read.
func (r *Realm) Lazy(o *goja.Object, name string, build func() goja.Value) {
	var v goja.Value
	get := r.Function(name, 0, func(goja.FunctionCall) goja.Value {
		if v == nil {
			v = build()
		}
		return v
	})
	_ = o.DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// A Source is a built-in written in JavaScript. Its text is the body of a strict
// function with three parameters: exports, the object to fill; native, the Go
// functions given to Evaluate and those of commonNative; and library(name), which
// gives another library's exports. It is compiled once in a process. Its regular
// expressions are those of the library "regexps", as a script's are.
type Source struct {
	Name, Text string

	read    func() ([]byte, error) // if set, gives the text
	once    sync.Once
	program *goja.Program
}

// Embedded returns the Source whose text is one of a package's files.
func Embedded(files embed.FS, file, name string) *Source {
	return &Source{Name: name, read: func() ([]byte, error) { return files.ReadFile(file) }}
}

func (s *Source) compile() {
	if s.read != nil {
		text, err := s.read()
		if err != nil {
			panic(err)
		}
		s.Text = string(text)
	}
	text := `(function (exports, native, library, regExpLiteral) {"use strict";` + s.Text + "\n})"
	tree, err := goja.Parse(builtinPrefix+s.Name, text, parser.WithDisableSourceMaps)
	if err == nil {
		syntax.Rewrite(tree, func(ast.Node) bool { return true }, func(n ast.Node, place *ast.Expression) {
			if literal, ok := n.(*ast.RegExpLiteral); ok {
				*place = syntax.Call(syntax.Name("regExpLiteral", literal.Idx), literal.Idx, syntax.Spelling(literal))
			}
		})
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
	exports, native := r.VM.CreateObject(nil), r.nativeObject(natives)
	library := r.Function("library", 1, func(call goja.FunctionCall) goja.Value {
		return r.Library(call.Argument(0).String())
	})
	var literal Native
	regExpLiteral := r.Function("RegExp", 0, func(call goja.FunctionCall) goja.Value {
		if literal == nil {
			literal = r.Library("regexps").Get("builtinLiteral").Export().(Native)
		}
		return literal(call)
	})
	r.Call(r.RunProgram(s.program), goja.Undefined(), exports, native, library, regExpLiteral)
	return exports
}

// Catalog returns the realm's libraries.
func (r *Realm) Catalog() *Catalog { return r.catalog }
