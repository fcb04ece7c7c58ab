package sandbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
)

const (
	maxModules    = 1024
	maxModuleSize = 32 * mib
)

// moduleSet is Config.Modules. A job carries only the names; the worker asks for
// the source of those that the script imports.
type moduleSet struct {
	names   []string
	sources map[string]string
}

func compileModules(sources map[string]string, p *problems) moduleSet {
	set := moduleSet{slices.Sorted(maps.Keys(sources)), maps.Clone(sources)}
	if len(sources) > maxModules {
		p.addf("Modules has %d modules; the most is %d", len(sources), maxModules)
	}
	for _, name := range set.names {
		switch {
		case name == "" || len(name) > wire.MaxName || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '(' }):
			p.addf("Modules has the name %.80q, which is empty, too long, or holds a space, a parenthesis or a control character", name)
		case strings.HasPrefix(name, "node:") || isScriptName(name) || builtin.Catalog().HasModule(name):
			p.addf("Modules has the name %q, which is reserved", name)
		case len(sources[name]) > maxModuleSize:
			p.addf("Modules[%q] is over the limit of %s", name, formatBytes(maxModuleSize))
		}
	}
	return set
}

// isScriptName matches the names that stacks give a script, and a Session's scripts.
func isScriptName(name string) bool {
	stem, ok := strings.CutSuffix(name, ".js")
	stem = strings.TrimRight(stem, "0123456789")
	return ok && (stem == "script" || stem == "script-")
}

func (r *run) openModules() broker.Service {
	return &moduleService{sources: r.sandbox.policy.modules.sources, workers: r.sandbox.workers, worker: r.worker, sent: map[string]bool{}}
}

type moduleService struct {
	sources map[string]string
	workers *pool.Pool[reuseKey]
	worker  *pool.Worker
	sent    map[string]bool
}

func (s *moduleService) Call(c *wire.Call) (broker.Task, error) {
	name := string(c.Args)
	source, ok := s.sources[name]
	if !ok || s.sent[name] {
		return nil, errors.New("a request for a module that was not offered, or was sent already")
	}
	s.sent[name] = true
	s.workers.Want(wire.Module{Name: name, Source: source})
	return func(context.Context) broker.Answer {
		if s.worker.Holds(name) {
			return broker.Answer{Reply: wire.Reply{Result: []byte(wire.HeldModule)}}
		}
		return broker.Answer{Reply: wire.Reply{Body: []byte(source)}}
	}, nil
}

func (s *moduleService) Close() int { return len(s.sent) }
