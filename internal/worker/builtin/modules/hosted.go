package modules

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/language"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A hostedModule is one of Config.Modules, in one realm.
type hostedModule struct {
	module *goja.Object
	es     bool
	thrown goja.Value // what loading it threw, which is thrown again on each try
}

// hostedExports loads a module once. Within a cycle it gives the exports so far.
func (l *loader) hostedExports(name string) goja.Value {
	m := l.hosted[name]
	if m == nil {
		m = &hostedModule{module: l.VM.NewObject()}
		l.hosted[name] = m
		finished := false
		defer func() {
			if !finished { // the run ended meanwhile, and a Session's next must not get half a module
				delete(l.hosted, name)
			}
		}()
		if thrown := l.VM.Try(func() { l.evaluate(name, m) }); thrown != nil {
			m.thrown = thrown.Value()
		}
		finished = true
	}
	if m.thrown != nil {
		panic(m.thrown)
	}
	if exports := m.module.Get("exports"); exports != nil {
		return exports
	}
	return goja.Undefined()
}

func (l *loader) evaluate(name string, m *hostedModule) {
	exports := l.VM.NewObject()
	l.Put(m.module, "exports", exports)
	reply := l.Loop.CallSync(wire.Call{Service: wire.Modules, Args: []byte(name)})
	if reply == nil {
		l.End(realm.ErrInterrupted)
		return
	}
	source := string(reply.Body)
	if string(reply.Result) == wire.HeldModule {
		source = held[name]
	}
	unit, err := compiled(name, source)
	if err != nil {
		panic(l.NewError("SyntaxError", "", "Module '"+name+"' does not compile: "+err.Error()))
	}
	m.es = unit.Module
	l.AddSource(name, unit.Position)
	l.AddSubjects(name, unit.Subject)
	if unit.ReadsLastMatch() {
		l.Call(language.RegExps(l.Realm).Get("track"), goja.Undefined())
	}
	l.Call(l.RunProgram(unit.Program, realm.Needs(unit.Needs)), exports, exports, l.require, m.module)
}

// cache holds the latest module of each name, for a process that is reused.
var cache struct {
	sync.Mutex
	entries map[string]cacheEntry
}

type cacheEntry struct {
	source string
	unit   *compile.Unit
}

// maxCached matters only in the host's own process, where policies come and go.
const maxCached = 64

// held is the source of the modules that came before the first job. Only a worker
// process has any.
var held = map[string]string{}

// Precompile compiles a module ahead of its import, which reports any error.
func Precompile(name, source string) {
	held[name] = source
	_, _ = compiled(name, source)
}

func compiled(name, source string) (*compile.Unit, error) {
	cache.Lock()
	entry, ok := cache.entries[name]
	cache.Unlock()
	if ok && entry.source == source {
		return entry.unit, nil
	}
	entry.source = source
	var err error
	if entry.unit, err = compile.Library(name, entry.source); err != nil {
		return nil, err
	}
	cache.Lock()
	defer cache.Unlock()
	if cache.entries == nil || len(cache.entries) >= maxCached {
		cache.entries = map[string]cacheEntry{}
	}
	cache.entries[name] = entry
	return entry.unit, nil
}
