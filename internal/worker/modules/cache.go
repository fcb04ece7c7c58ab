package modules

import (
	"strings"
	"sync"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
)

// cache holds the latest module of each name, for a process that is reused.
var cache struct {
	sync.Mutex
	entries map[string]cacheEntry
	size    int
}

type cacheEntry struct {
	source string
	unit   *compile.Unit
}

// maxCached bounds the bytes of source in the cache. It matters only in the host's own
// process, where policies come and go.
const maxCached = 8 << 20

// held is the modules that came before the first job. Only a worker process has any. They
// are apart from the cache, since the host decides whether a job may use them, and they
// are never let go, since their memory would become room that the job does not pay for.
var held = map[string]heldModule{}

type heldModule struct {
	source   string
	unit     func() (*compile.Unit, error)
	imported func()
}

// Hold compiles a module ahead of its import, which reports any error. The first import
// that uses this copy calls imported.
func Hold(m wire.Module, imported func()) {
	name := strings.TrimPrefix(m.Name, wire.HeldFile(""))
	unit := sync.OnceValues(func() (*compile.Unit, error) { return compileModule(name, m.Source) })
	if held[m.Name] = (heldModule{m.Source, unit, sync.OnceFunc(imported)}); !isJSON(name, m.Source) {
		_, _ = unit()
	}
}

func compileModule(name, source string) (*compile.Unit, error) {
	if wire.IsDependency(name) { // old packages have Latin-1 in their comments, which Node lets pass
		source = strings.ToValidUTF8(source, "\uFFFD")
	}
	return compile.File(source, compile.Options{Name: name, Language: compile.LanguageOf(name), Module: true})
}

func compileOnce(name, source string) (*compile.Unit, error) {
	cache.Lock()
	entry, ok := cache.entries[name]
	cache.Unlock()
	if ok && entry.source == source {
		return entry.unit, nil
	}
	unit, err := compileModule(name, source)
	if err != nil {
		return nil, err
	}
	cache.Lock()
	defer cache.Unlock()
	const least = 1 << 10 // for what an entry takes beside its source
	if cache.entries == nil || cache.size > maxCached {
		cache.entries, cache.size = map[string]cacheEntry{}, 0
	}
	cache.entries[name], cache.size = cacheEntry{source, unit}, cache.size+least+len(source)
	return unit, nil
}
