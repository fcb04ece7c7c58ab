package peek

import (
	"runtime/debug"
	"sync"
)

// The modules whose internals the worker leans on.
const (
	Goja    = "github.com/dop251/goja"
	Esbuild = "github.com/evanw/esbuild"
)

// The versions in go.mod, which the tests run against.
const (
	gojaVersion    = "v0.0.0-20261203221755-2444fb574d84"
	esbuildVersion = "v0.28.2"
)

var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// Pinned reports whether this program was built with the very version of Goja or
// Esbuild that the library was tested with. It is false if the build does not say.
func Pinned(module string) bool {
	info, ok := buildInfo()
	return ok && (ownBuild(info) || pinnedIn(info.Deps, module))
}

// ownBuild reports whether a build that lists no dependencies, such as a test binary,
// was made from the library's own go.mod.
func ownBuild(info *debug.BuildInfo) bool {
	return len(info.Deps) == 0 && info.Main.Path == "github.com/sandbox/sandbox"
}

func pinnedIn(deps []*debug.Module, module string) bool {
	for _, dep := range deps {
		if dep.Path == module && dep.Replace == nil {
			return module == Goja && dep.Version == gojaVersion || module == Esbuild && dep.Version == esbuildVersion
		}
	}
	return false
}
