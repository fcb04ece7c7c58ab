package pool

import (
	"context"
	"errors"
	"strings"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

// Modules returns the service that gives one job on w the sources that it imports.
// Spares are told to prepare them. What w has prepared is charged to run.
func (p *Pool[Key]) Modules(w *Worker, run *watch.Watch, sources map[string]string) broker.Service {
	return &moduleService{sources: sources, want: p.Want, worker: w, run: run, sent: map[string]bool{}}
}

type moduleService struct {
	sources map[string]string
	want    func(...Module)
	worker  *Worker
	run     *watch.Watch
	sent    map[string]bool
}

func (s *moduleService) Call(c *wire.Call) (broker.Task, error) {
	name := string(c.Args)
	source, ok := s.sources[name]
	if !ok || s.sent[name] {
		return nil, errors.New("a request for a module that was not offered, or was sent already")
	}
	s.sent[name] = true
	m := wire.Module{Name: name, Source: source}
	s.want(Module{Module: m})
	held := s.worker.Uses(m, s.run)
	return func(context.Context) broker.Answer {
		if held {
			return broker.Answer{Reply: wire.Reply{Result: []byte(wire.HeldModule)}}
		}
		return broker.Answer{Reply: wire.Reply{Body: []byte(source)}}
	}, nil
}

func (s *moduleService) Close() int { return len(s.sent) }

// A Module is something that a spare may compile.
type Module struct {
	wire.Module
	// Packages is nil for one of Config.Modules. For a file it is Need.Packages.
	Packages any
}

// group is the same for modules that are compiled and measured together: the files of one package.
func (m Module) group() string {
	const folder = "/node_modules/"
	if m.Packages == nil {
		return m.Name
	}
	name, _, _ := strings.Cut(m.Name[strings.LastIndex(m.Name, folder)+len(folder):], "/")
	return folder + " " + name
}

// A heldModule was compiled by a spare. Its first import either pays for that, or leaves
// it unused for good.
type heldModule struct {
	Module
	cost           watch.Cost
	imported, paid bool
}

// Uses reports whether run is to use the copy of m that w was given as a spare, and charges it if so.
// A nil Worker has none.
func (w *Worker) Uses(m wire.Module, run *watch.Watch) bool {
	if w == nil {
		return false
	}
	w.charging.Lock()
	defer w.charging.Unlock()
	held := w.modules[m.Name]
	if held == nil || held.Source != m.Source {
		return false
	}
	if !held.imported {
		if held.imported, held.paid = true, run.Charge(held.cost); held.paid {
			w.paid += held.cost.Memory
		}
	}
	return held.paid
}

// Baseline is the worker from which a job's memory counts. What earlier jobs have paid for
// counts against this one too.
func (w *Worker) Baseline() watch.Sample {
	w.charging.Lock()
	defer w.charging.Unlock()
	idle := w.Idle
	idle.Memory -= w.paid
	return idle
}
