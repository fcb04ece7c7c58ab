package modules

import (
	"maps"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/resolve"
)

// A registry is what one realm has loaded. It is the resolve.Tree, which it gets from the host.
type registry struct {
	*realm.Realm
	byID     map[id]*File
	main     *File // the entry of a project that is run
	resolver *resolve.Resolver
	texts    map[string]text // by path
	started  int             // how many modules have

	configs map[string]string                  // the tsconfig.json in each directory, or ""
	options map[string]compile.CompilerOptions // by path

	shown  map[string]bool // the names of files in stacks, and whether each is the project's own
	maps   map[string]func() *compile.SourceMap
	broken map[*goja.Object]wire.Position // the errors of files that do not compile
}

type text struct {
	source string
	held   bool
}

func registryOf(r *realm.Realm) *registry {
	g := realm.State[registry](r)
	if g.Realm == nil {
		*g = registry{
			Realm: r, byID: map[id]*File{}, resolver: resolve.New(g, r.Job.Packages), texts: map[string]text{},
			configs: map[string]string{}, options: map[string]compile.CompilerOptions{},
			shown: map[string]bool{}, maps: map[string]func() *compile.SourceMap{}, broken: map[*goja.Object]wire.Position{},
		}
		r.MapFrame = g.mapFrame
	}
	return g
}

// A fault is a request that the host could not serve.
type fault struct{ reply *wire.Reply }

func (f fault) Error() string { return f.reply.Fault.Message }

// First implements resolve.Tree.
func (g *registry) First(paths ...string) (string, error) {
	if _, known := g.texts[paths[0]]; known {
		return paths[0], nil
	}
	return g.fetch(&wire.SourceRequest{Paths: paths})
}

// Text implements resolve.Tree.
func (g *registry) Text(path string) string { return g.texts[path].source }

func (g *registry) fetch(q *wire.SourceRequest) (string, error) {
	var result wire.SourceResult
	switch reply := g.Loop.CallSync(wire.Call{Service: wire.Sources, Args: wire.Marshal(q)}); {
	case reply != nil && reply.Fault.Code != "":
		return "", fault{reply}
	case reply == nil || wire.Unmarshal(reply.Result, &result) != nil:
		return "", realm.ErrInterrupted
	case result.Held:
		module := held[wire.HeldFile(result.Path)]
		module.imported()
		g.texts[result.Path] = text{module.source, true}
	case result.New:
		g.texts[result.Path] = text{source: string(reply.Body)}
	}
	return result.Path, nil
}

// DropUnfinished sees to it that a realm's next run does not get half a module.
func DropUnfinished(r *realm.Realm) {
	g := realm.State[registry](r)
	maps.DeleteFunc(g.byID, func(_ id, m *File) bool { return m.settle() == started })
}

func (g *registry) mapFrame(f *realm.Frame) {
	if parsed := g.maps[f.File]; parsed != nil {
		if source, line, column := parsed().Origin(f.Line, f.Column); source != "" {
			f.File, f.Line, f.Column = source, line, column
			g.shown[f.File] = !wire.IsDependency(f.File)
		}
	}
}

// Position gives the first frame in a project's own files, or else the first in a package.
func Position(r *realm.Realm, frames []realm.Frame) (at wire.Position) {
	shown := realm.State[registry](r).shown
	for _, f := range frames {
		own, known := shown[f.File]
		if own || known && at.File == "" {
			at = wire.Position{File: f.File, Line: f.Line, Column: f.Column}
		}
		if own {
			break
		}
	}
	return at
}

// Broken gives the place of the fault, if err says that a file does not compile.
func Broken(r *realm.Realm, err *goja.Object) (wire.Position, bool) {
	at, ok := realm.State[registry](r).broken[err]
	return at, ok
}
