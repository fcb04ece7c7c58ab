package modules

import (
	"encoding/base64"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/analyze"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/resolve"
)

// Entry compiles and validates a project's entry, and those of its own files that it leads
// to by literal names. It runs none of them, and throws if the entry could not start.
func Entry(r *realm.Realm) *File {
	g := registryOf(r)
	f := &File{Realm: r, script: r.Job.Task == wire.RunProject, own: true, state: started}
	file, err := g.resolver.Entry(r.Job.Entry)
	f.throwIf(err, false)
	f.id = id{inTree, file}
	g.byID[f.id] = f
	if f.load(); f.unit == nil {
		panic(f.NewError("TypeError", "", "the entry, "+f.shownName()+", is data and not code"))
	}
	if f.script {
		g.main, f.state, r.Main = f, started, file
	}
	return f
}

// Unit is the file's code.
func (f *File) Unit() *compile.Unit { return f.unit }

// Run runs the file. It gives a promise if the top level has yet to finish.
func (f *File) Run() goja.Value {
	if f.run(); f.pending != nil {
		return f.pending
	}
	return goja.Undefined()
}

// Functions lists the exports that can be called.
func (f *File) Functions() goja.Value {
	var names []string
	for _, name := range f.namespaceObject().Keys() {
		_ = f.VM.Try(func() { // a name may be that of a type
			if _, ok := goja.AssertFunction(f.namespaceObject().Get(name)); ok {
				names = append(names, name)
			}
		})
	}
	return stringList(f.Realm, names)
}

// CallExport calls one of Functions.
func (f *File) CallExport(name string, argument goja.Value) goja.Value {
	this := goja.Undefined()
	if !f.isES() {
		this = f.exports()
	}
	return f.Call(f.namespaceObject().Get(name), this, argument)
}

// compileOwn compiles one of a project's own files, and puts it to the Validator.
func (f *File) compileOwn(source string, options compile.Options) (*compile.Unit, error) {
	type edge struct {
		id
		static bool
	}
	var (
		edges    []edge
		analysis *wire.Analysis
	)
	options.Entry = f.script
	options.Inspect = func(tree compile.Tree) {
		analysis = analyze.Script(tree, analyze.Setting{AllowEval: f.Job.AllowEval, Find: func(name string, how analyze.How) (string, bool) {
			found, _ := f.resolve(request{name, how == analyze.Required})
			if found.kind != inTree {
				return f.Find(name, how)
			}
			if !wire.IsDependency(found.name) {
				edges = append(edges, edge{found, how == analyze.Static})
			}
			return "", true
		}})
	}
	unit, err := compile.File(source, options)
	if err != nil {
		return nil, err
	}
	if analysis.File = f.name; f.Job.Review.Wants(analysis) && !f.Loop.Review(analysis) {
		f.abandon()
	}
	f.fetchMap(source)
	for _, e := range edges {
		// A fault in what is imported later is thrown then, where it can be caught.
		if m := f.open(e.id); e.static || f.Ended() != nil {
			m.unlessFailed()
		}
	}
	return unit, nil
}

// fetchMap gets the file's source map now, since the host serves nothing after a timeout.
// It is read when a stack first needs it.
func (f *File) fetchMap(source string) {
	address := compile.MapURL(source)
	if address == "" {
		return
	}
	g, file := registryOf(f.Realm), f.name
	read := func() string {
		_, encoded, _ := strings.Cut(address, ";base64,")
		text, _ := base64.StdEncoding.DecodeString(encoded)
		return string(text)
	}
	if !strings.HasPrefix(address, "data:") {
		u, err := url.Parse(address)
		if err != nil || u.IsAbs() {
			return
		}
		if file, _ = g.fetch(&wire.SourceRequest{Paths: []string{path.Join(path.Dir(f.name), u.Path)}, Map: true}); file == "" {
			return
		}
		read = func() string { return g.Text(file) }
	}
	g.maps[f.shownName()] = sync.OnceValue(func() *compile.SourceMap {
		return compile.ParseSourceMap(read(), path.Dir(resolve.Shown(file)))
	})
}
