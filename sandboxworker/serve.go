// Package sandboxworker is the main of a separate worker executable whose scripts can
// import modules written in Go. They are goja_nodejs's native modules, unchanged, and
// they run inside the worker, under its confinement and the run's limits.
//
// A module is as exposed to hostile scripts as the engine is, and has no more authority:
// no files, no network, no environment. Whatever needs those is a sandbox.Tool.
package sandboxworker

import (
	"fmt"
	"os"

	"github.com/dop251/goja_nodejs/require"

	"github.com/sandbox/sandbox/internal/worker"
	"github.com/sandbox/sandbox/internal/worker/builtin"
)

// Serve is sandbox.ServeWorker with Go modules, by the names that scripts import or
// require. It never returns. The host names the executable in sandbox.Process.Command.
//
// A loader is called on its module's first use in each run or Session. A nil loader means
// the one that a package has registered under that name, with [require.RegisterNativeModule]
// or [require.RegisterCoreModule]. Registered modules that are not listed are not served.
//
// A name is like a package's: "csv" or "@acme/csv". For any other, the worker says so and
// exits. A Go module takes the place of a built-in module of the same name, and gives way
// to one in sandbox.Config.Modules.
func Serve(modules map[string]require.ModuleLoader) {
	libraries, err := asLibraries(modules)
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandboxworker:", err)
		os.Exit(1)
	}
	builtin.Extend(libraries...)
	worker.Main()
}
