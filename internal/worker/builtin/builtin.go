// Package builtin lists everything that a script gets beyond the language.
package builtin

import (
	"sync"

	"github.com/sandbox/sandbox/internal/worker/builtin/console"
	"github.com/sandbox/sandbox/internal/worker/builtin/inspect"
	"github.com/sandbox/sandbox/internal/worker/builtin/language"
	"github.com/sandbox/sandbox/internal/worker/builtin/modules"
	"github.com/sandbox/sandbox/internal/worker/builtin/process"
	"github.com/sandbox/sandbox/internal/worker/builtin/timers"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Catalog returns the built-in libraries.
var Catalog = sync.OnceValue(func() *realm.Catalog {
	return realm.NewCatalog(
		console.Library,
		inspect.Library,
		language.Library,
		modules.Library,
		process.Library,
		timers.Library,
	)
})
