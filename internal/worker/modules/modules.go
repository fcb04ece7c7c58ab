// Package modules finds, runs and links what a file imports or requires: the built-in
// modules, the host's, and the files of a project and of packages. No name leads to a mount.
package modules

import (
	"cmp"
	"net/url"
	"path"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A File is a script or a module, in one realm.
type File struct {
	*realm.Realm
	id
	script bool          // it gives the run its value
	own    bool          // it is a project's, and so is validated
	unit   *compile.Unit // nil for a built-in module and for JSON
	// strictInterop says that it imports CommonJS as Node does, and not as bundlers do.
	strictInterop bool
	requests      map[request]id

	state   state
	pending *goja.Object // a promise, while the top level awaits
	thrown  goja.Value   // what loading it threw, which is thrown again on each try
	order   int          // in which it started
	cycle   *File        // the first to start of the importers that its own imports lead back to
	module  *goja.Object // CommonJS's
	parent  *File        // what first asked for it
	getters []goja.Value // see compile.Export

	namespace, facade *goja.Object // what import and require give, once asked for
	// A CommonJS file has a view, which is the file to importers with strictInterop.
	view, viewed *File
}

type state uint8

const (
	compiled state = iota
	started
	finished
)

// Script returns the File of a script that is about to start. unit may be nil if it is not.
func Script(r *realm.Realm, unit *compile.Unit) *File {
	return &File{Realm: r, script: true, strictInterop: true, unit: unit, state: started}
}

// open gives the module with an id: compiled or failed, but perhaps not run.
func (f *File) open(id id) *File {
	loaded := registryOf(f.Realm)
	m := loaded.byID[id]
	if m == nil {
		m = &File{Realm: f.Realm, id: id, own: id.kind == inTree && !wire.IsDependency(id.name), state: started, parent: f}
		loaded.byID[id] = m
		m.attempt(m.load)
	}
	return m
}

func (f *File) imported(name string) *File {
	m := f.open(f.mustResolve(request{name, false})).unlessFailed()
	if !f.strictInterop || m.kind != inTree || m.unit == nil || m.unit.ES {
		return m
	}
	if m.view == nil {
		m.view = &File{Realm: f.Realm, id: m.id, viewed: m}
	}
	return m.view
}

// attempt keeps what fn throws.
func (f *File) attempt(fn func()) {
	if thrown := f.VM.Try(fn); thrown != nil {
		f.thrown, f.state = thrown.Value(), finished
	}
}

func (f *File) unlessFailed() *File {
	if f.settle(); f.thrown != nil {
		panic(f.thrown)
	}
	return f
}

// settle takes note if the top level has stopped awaiting.
func (f *File) settle() state {
	if f.pending != nil {
		switch p := realm.AsPromise(f.pending); p.State() {
		case goja.PromiseStateRejected:
			f.pending, f.state, f.thrown = nil, finished, p.Result()
		case goja.PromiseStateFulfilled:
			f.pending, f.state = nil, finished
		}
	}
	return f.state
}

// run runs the module's top level, once. Within a cycle it returns at once.
func (f *File) run() *File {
	if f.viewed != nil {
		f.module, f.state = f.viewed.run().module, f.viewed.state
	} else if f.state == compiled {
		g := registryOf(f.Realm)
		g.started++
		f.state, f.order = started, g.started
		f.attempt(func() {
			result := f.unit.Start(f.Realm, f.Hook, f.Outer()...)
			if !f.unit.Async {
				f.state = finished
				f.markLoaded()
			} else if f.pending = result.(*goja.Object); realm.AsPromise(f.pending).State() != goja.PromiseStateFulfilled {
				f.Then(f.pending, nil, func(goja.Value) {}) // a failure is its importers' to report
			}
		})
	}
	return f.unlessFailed()
}

// awaited gives the module that f must wait for, having imported m. A cycle has finished only
// when its first module has. While that is still running its imports, f is part of the cycle.
func (f *File) awaited(m *File) *File {
	first := m
	for first.cycle != nil {
		first = first.cycle
	}
	if first.settle() == started && first.pending != nil {
		return first
	}
	if first.state == started && first.order < cmp.Or(f.cycle, f).order && first.order > 0 {
		f.cycle = first
	}
	return m
}

// Hook makes those of package compile's hooks that concern modules, and gives nil for the rest.
func (f *File) Hook(name string) realm.Native {
	switch name {
	case "export":
		return func(call goja.FunctionCall) goja.Value {
			f.getters = slices.Clone(call.Arguments)
			return goja.Undefined()
		}
	case "import":
		return func(call goja.FunctionCall) goja.Value {
			if m := f.awaited(f.imported(call.Argument(0).String()).run()); m.pending != nil {
				return m.pending
			}
			return goja.Undefined()
		}
	case "bind":
		return func(call goja.FunctionCall) goja.Value { return f.bind(call.Arguments) }
	case "bindLater":
		return func(call goja.FunctionCall) goja.Value {
			export := slices.Clone(call.Arguments)
			return f.later(func() goja.Value { return f.bind(export) })
		}
	case "importDynamic":
		return f.importDynamic
	case "importPhase":
		return func(call goja.FunctionCall) goja.Value {
			promise, _, reject := f.NewPromise()
			reject(f.VM.Try(func() {
				panic(f.NewError("SyntaxError", "", "import.source and import.defer are not supported: use import for '"+plaintext.Clip(call.Argument(0).String(), wire.MaxName)+"'"))
			}).Value())
			return promise
		}
	case "meta":
		meta := f.meta()
		return func(goja.FunctionCall) goja.Value { return meta }
	}
	return nil
}

func fileURL(file string) string { return (&url.URL{Scheme: "file", Path: file}).String() }

func (f *File) meta() *goja.Object {
	meta := f.VM.CreateObject(nil)
	f.Put(meta, "dirname", f.VM.ToValue(path.Dir(f.path())))
	f.Put(meta, "filename", f.VM.ToValue(f.path()))
	f.Put(meta, "main", f.VM.ToValue(f.script))
	f.Put(meta, "resolve", f.Function("resolve", 1, func(call goja.FunctionCall) goja.Value {
		name := call.Argument(0).String()
		if u, err := (&url.URL{Scheme: "file", Path: f.path()}).Parse(name); err == nil && f.kind == inTree && isRelative(name) {
			return f.VM.ToValue(u.String()) // which need not exist
		}
		found := f.mustResolve(request{name, false})
		if found.kind == builtIn || found.kind == lacking {
			return f.VM.ToValue("node:" + found.name)
		}
		return f.VM.ToValue(fileURL(found.path()))
	}))
	f.Put(meta, "url", f.VM.ToValue(fileURL(f.path())))
	return meta
}

func (f *File) importDynamic(call goja.FunctionCall) goja.Value {
	promise, resolve, reject := f.NewPromise()
	try := func(fn func()) {
		if thrown := f.VM.Try(fn); thrown != nil {
			reject(thrown.Value())
		}
	}
	try(func() {
		name := call.Argument(0).String()
		f.checkAttributes(call.Argument(1))
		m := f.imported(name)
		// The module runs after the code that asked for it, as in Node.
		f.Then(goja.Undefined(), func(goja.Value) {
			try(func() {
				done := func(goja.Value) { try(func() { resolve(m.unlessFailed().namespaceObject()) }) }
				if m.run(); m.pending != nil {
					f.Then(m.pending, done, done)
				} else {
					done(nil)
				}
			})
		}, nil)
	})
	return promise
}

// checkAttributes takes the second argument of import(). What is JSON is known by its name.
func (f *File) checkAttributes(options goja.Value) {
	object := func(v goja.Value) *goja.Object {
		o, ok := v.(*goja.Object)
		if !ok && v != nil && !goja.IsUndefined(v) {
			panic(f.NewError("TypeError", "", "The options of import() and their with must be objects"))
		}
		return o
	}
	if o := object(options); o != nil {
		if attributes := object(o.Get("with")); attributes != nil {
			for _, key := range attributes.Keys() {
				if value := attributes.Get(key); key != "type" || !f.VM.ToValue("json").StrictEquals(value) {
					panic(f.NewError("TypeError", "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED", compile.OnlyJSON))
				}
			}
		}
	}
}
