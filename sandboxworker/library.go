package sandboxworker

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/require"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// errNoLoader answers goja_nodejs when it has no loader for a name, and asks for a file.
var errNoLoader = errors.New("its loader is nil, and no package has registered one under that name")

// asLibraries presents modules as built-in ones, which a realm loads on first use.
func asLibraries(modules map[string]require.ModuleLoader) ([]realm.Library, error) {
	// By default, the first would read files and the second follow links.
	registry := require.NewRegistry(
		require.WithLoader(func(string) ([]byte, error) { return nil, errNoLoader }),
		require.WithPathResolver(func(base, name string) string { return path.Join(base, name) }),
	)
	libraries := []realm.Library{{Name: "go", Patch: explainPanics}}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `:\`) || len(name) > wire.MaxName {
			return nil, fmt.Errorf(`%.100q cannot name a module; write a name such as "csv" or "@acme/csv", of at most %d bytes`, name, wire.MaxName)
		}
		if loader := modules[name]; loader != nil {
			registry.RegisterNativeModule(name, loader)
		}
		libraries = append(libraries, realm.Library{
			Name: "go:" + name, Modules: []string{name},
			Load: func(r *realm.Realm) *goja.Object { return load(r, registry, name) },
		})
	}
	return libraries, nil
}

func load(r *realm.Realm, registry *require.Registry, name string) *goja.Object {
	realm.State[used](r).add(name)
	// Enable sets the global require, so it is shown a global object that is then dropped. What
	// it returns is not kept either, since it would remember a module whose loader threw.
	global := r.VM.GlobalObject()
	r.VM.SetGlobalObject(r.VM.CreateObject(nil))
	modules := registry.Enable(r.VM)
	r.VM.SetGlobalObject(global)

	module, err := modules.Require(name)
	if err != nil {
		panic(r.NewError("Error", "MODULE_NOT_FOUND", fmt.Sprintf("Cannot load the Go module '%s': %v", name, err)))
	}
	nameFunctions(r, name, module)
	exports := r.VM.CreateObject(nil)
	r.Put(exports, name, cmp.Or(module, goja.Undefined()))
	return exports
}

// used lists the Go modules that a realm has begun to load.
type used struct{ names []string }

func (u *used) add(name string) {
	if !slices.Contains(u.names, name) {
		u.names = append(u.names, name)
	}
}

// explainPanics says which modules to suspect. A module can make new functions at any
// time, so a panic is caught where the turn ends and not where the module is entered.
// It still ends the run and the process: whatever panicked may be left half changed.
func explainPanics(r *realm.Realm) {
	r.ExplainPanics(func(cause any) any {
		if names := realm.State[used](r).names; names != nil {
			return fmt.Sprintf("a Go panic, with the Go modules %q in use: %v", names, cause)
		}
		return cause
	})
}
