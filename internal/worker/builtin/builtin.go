// Package builtin lists everything that a script gets beyond the language.
package builtin

import (
	"slices"
	"sync"

	"github.com/sandbox/sandbox/internal/worker/builtin/attach"
	"github.com/sandbox/sandbox/internal/worker/builtin/intl"
	"github.com/sandbox/sandbox/internal/worker/builtin/intl/datetime"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/assert"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/buffer"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/events"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/fs"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/path"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/process"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/stream"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/util"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/zlib"
	"github.com/sandbox/sandbox/internal/worker/builtin/tools"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/clone"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/console"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/crypto"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/eventtarget"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/fetch"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/performance"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/streams"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/timers"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/url"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

// Catalog returns the built-in libraries.
var Catalog = sync.OnceValue(func() *realm.Catalog {
	return realm.NewCatalog(slices.Concat(repair.Libraries, stream.Libraries, streams.Libraries, zlib.Libraries, []realm.Library{
		console.Library,
		inspect.Library,
		jsonvalue.Library,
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
		attach.Library,
		fetch.Library,
		fs.Library,
	})...)
})

// Extend adds libraries to Catalog. It is for a worker process that has yet to start serving.
func Extend(more ...realm.Library) {
	extended := Catalog().With(more...)
	Catalog = func() *realm.Catalog { return extended }
}
