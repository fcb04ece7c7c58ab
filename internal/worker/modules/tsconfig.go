package modules

import (
	"maps"
	"path"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/resolve"
)

// dialect is that of the nearest tsconfig.json above one of a project's own files.
func (f *File) dialect() compile.Dialect {
	g := registryOf(f.Realm)
	for dir := path.Dir(f.name); dir != path.Dir(wire.ProjectRoot); dir = path.Dir(dir) {
		config, known := g.configs[dir]
		if !known {
			var err error
			config, err = g.First(dir + "/tsconfig.json")
			f.throwIf(err, false)
			g.configs[dir] = config
		}
		if config != "" {
			return f.compilerOptions(config).Dialect()
		}
	}
	return compile.Dialect{}
}

// compilerOptions passes over a base that is not there: it is usually a package for development.
func (f *File) compilerOptions(config string) compile.CompilerOptions {
	g := registryOf(f.Realm)
	if options, known := g.options[config]; known {
		return options
	}
	own, bases, err := compile.ReadTSConfig(g.Text(config))
	f.throwIfBroken(resolve.Shown(config), err)

	options := compile.CompilerOptions{}
	g.options[config] = options // which ends a cycle
	thrown := f.VM.Try(func() {
		for _, name := range bases {
			for _, candidate := range []string{name, name + "/tsconfig.json"} {
				if base, _ := g.resolver.File(resolve.Request{Importer: config, Name: candidate, Required: true}); path.IsAbs(base) && path.Ext(base) == ".json" {
					maps.Copy(options, f.compilerOptions(base))
					break
				}
			}
		}
	})
	if thrown != nil {
		delete(g.options, config)
		panic(thrown.Value())
	}
	maps.Copy(options, own)
	return options
}
