package pool

import (
	"context"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// A spare that has time to wait is asked to prepare: it runs throwaway scripts, and
// compiles the modules that runs have lately imported. One prepares at a time, and is
// not handed out meanwhile, so no run waits or pays for it.

const (
	prepareAfter = 2 * time.Millisecond
	// calmAfter is how long ago a run must have gone without a spare. Until then,
	// the CPU is better spent on starting more.
	calmAfter = 100 * time.Millisecond
	// wantedFor is for how many runs after its last import a module is prepared.
	wantedFor = 8
	// maxPrepared bounds the source that a spare compiles, and so its memory.
	maxPrepared = 1 << 20
)

type wantedModule struct {
	wire.Module
	take int // when it was last imported
}

// Want says that coming runs are likely to import modules.
func (p *Pool[Key]) Want(modules ...wire.Module) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range modules {
		p.wanted = slices.DeleteFunc(p.wanted, func(w wantedModule) bool { return w.Name == m.Name || p.takes-w.take > wantedFor })
		if len(m.Source) <= maxPrepared {
			p.wanted = append(p.wanted, wantedModule{m, p.takes})
		}
	}
}

// takeSpare returns a spare that holds no module but those in modules: a script that
// escaped from the engine could read any other. Prepared spares come first.
func (p *Pool[Key]) takeSpare(modules map[string]string) *Worker {
	for len(p.spares) > 0 {
		w := p.spares[0] // see prepareNext
		p.spares = slices.Delete(p.spares, 0, 1)
		if !slices.ContainsFunc(w.Modules, func(m wire.Module) bool { source, ok := modules[m.Name]; return !ok || source != m.Source }) {
			return w
		}
		go p.end(w)
		p.mixedAt = time.Now() // tenants differ, so spares must suit them all
	}
	return nil
}

// missing returns the wanted modules that w lacks and has room for.
func (p *Pool[Key]) missing(w *Worker) (modules []wire.Module) {
	if time.Since(p.mixedAt) < IdleTime {
		return nil
	}
	room := maxPrepared
	for _, m := range w.Modules {
		room -= len(m.Source)
	}
	for _, m := range p.wanted {
		if p.takes-m.take <= wantedFor && len(m.Source) <= room && !w.Holds(m.Name) {
			modules, room = append(modules, m.Module), room-len(m.Source)
		}
	}
	return modules
}

func (p *Pool[Key]) unprepared(w *Worker) bool { return !w.prepared || p.missing(w) != nil }

func (p *Pool[Key]) schedulePreparing() {
	if p.preparer != nil || p.closed {
		return
	}
	p.preparer = time.AfterFunc(max(prepareAfter, time.Until(p.missedAt.Add(calmAfter))), func() {
		p.mu.Lock()
		calm := time.Since(p.missedAt) >= calmAfter
		p.mu.Unlock()
		if calm {
			p.prepareNext(p.ctx)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.preparer = nil; slices.ContainsFunc(p.spares, p.unprepared) {
			p.schedulePreparing()
		}
	})
}

// prepareNext prepares one spare, and reports whether there was one that needed it.
func (p *Pool[Key]) prepareNext(ctx context.Context) bool {
	select {
	case p.preparing <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	p.mu.Lock()
	i := slices.IndexFunc(p.spares, p.unprepared)
	if i < 0 {
		<-p.preparing
		p.mu.Unlock()
		return false
	}
	w, modules := p.spares[i], p.missing(p.spares[i])
	p.spares = slices.Delete(p.spares, i, i+1)
	p.away++
	p.mu.Unlock()

	err := w.prepare(ctx, modules)

	p.mu.Lock()
	defer p.mu.Unlock()
	<-p.preparing
	p.away--
	if err == nil && !p.closed {
		p.spares = slices.Insert(p.spares, 0, w)
		p.scheduleSweep()
		return true
	}
	go p.end(w)
	if modules != nil { // one of them may be the cause, which a run that imports it will report
		p.mixedAt = time.Now()
	}
	return true
}

func (w *Worker) prepare(ctx context.Context, modules []wire.Module) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	w.prepared, w.Modules = true, append(w.Modules, modules...)
	stop := context.AfterFunc(ctx, w.Stop)
	var answer wire.Message
	err := w.Out.Write(&wire.Prepare{Modules: modules})
	if err == nil {
		answer, err = w.In.Read(0)
	}
	if !stop() {
		return ctx.Err()
	}
	if _, ok := answer.(*wire.Prepared); !ok && err == nil {
		return wire.ErrProtocol
	}
	if err == nil && w.Meter != nil {
		w.Idle, err = w.Meter()
	}
	return err
}

// Holds reports whether the worker has been given the named module.
func (w *Worker) Holds(name string) bool {
	return slices.ContainsFunc(w.Modules, func(m wire.Module) bool { return m.Name == name })
}
