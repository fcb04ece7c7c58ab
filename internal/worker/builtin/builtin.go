// Package builtin lists everything that a script gets beyond the language.
package builtin

import (
	"sync"

	"github.com/sandbox/sandbox/internal/worker/builtin/assert"
	"github.com/sandbox/sandbox/internal/worker/builtin/buffer"
	"github.com/sandbox/sandbox/internal/worker/builtin/clone"
	"github.com/sandbox/sandbox/internal/worker/builtin/console"
	"github.com/sandbox/sandbox/internal/worker/builtin/crypto"
	"github.com/sandbox/sandbox/internal/worker/builtin/datetime"
	"github.com/sandbox/sandbox/internal/worker/builtin/encoding"
	"github.com/sandbox/sandbox/internal/worker/builtin/events"
	"github.com/sandbox/sandbox/internal/worker/builtin/eventtarget"
	"github.com/sandbox/sandbox/internal/worker/builtin/fetch"
	"github.com/sandbox/sandbox/internal/worker/builtin/fs"
	"github.com/sandbox/sandbox/internal/worker/builtin/inspect"
	"github.com/sandbox/sandbox/internal/worker/builtin/intl"
	"github.com/sandbox/sandbox/internal/worker/builtin/language"
	"github.com/sandbox/sandbox/internal/worker/builtin/modules"
	"github.com/sandbox/sandbox/internal/worker/builtin/path"
	"github.com/sandbox/sandbox/internal/worker/builtin/performance"
	"github.com/sandbox/sandbox/internal/worker/builtin/process"
	"github.com/sandbox/sandbox/internal/worker/builtin/sorting"
	"github.com/sandbox/sandbox/internal/worker/builtin/timers"
	"github.com/sandbox/sandbox/internal/worker/builtin/tools"
	"github.com/sandbox/sandbox/internal/worker/builtin/url"
	"github.com/sandbox/sandbox/internal/worker/builtin/util"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Catalog returns the built-in libraries.
var Catalog = sync.OnceValue(func() *realm.Catalog {
	return realm.NewCatalog(
		console.Library,
		inspect.Library,
		jsonvalue.Library,
		language.Library,
		language.Array,
		language.Math,
		language.Symbol,
		sorting.Library,
		modules.Library,
		process.Library,
		timers.Library,
		performance.Library,
		clone.Library,
		crypto.Library,
		events.Library,
		assert.Library,
		util.Library,
		path.Library,
		datetime.Library,
		datetime.Date,
		intl.Library,
		intl.TypedArrays,
		eventtarget.Library,
		url.Library,
		encoding.Library,
		buffer.Library,
		tools.Library,
		fetch.Library,
		fs.Library,
	)
})
