package pool

import (
	"context"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/host/watch"
	"github.com/sandbox/sandbox/internal/wire"
)

// A spare that has time to wait is asked to prepare: it runs throwaway scripts, and
// compiles the modules that runs have lately imported. One prepares at a time, and is
// not handed out meanwhile, so no run waits for it. Each module's compilation is metered,
// and charged to the run that imports it.

const (
	prepareAfter = 2 * time.Millisecond
	// calmAfter is how long ago a run must have gone without a spare. Until then,
	// the CPU is better spent on starting more.
	calmAfter = 100 * time.Millisecond
	// wantedFor is for how many runs after its last import a module is prepared.
	wantedFor = 8
	// MaxPrepared bounds the source that a spare compiles, and so its memory.
	MaxPrepared = 1 << 20
	// maxGroups bounds the groups of modules, each of which takes a collection to measure.
	maxGroups = 64
)

type wantedModule struct {
	Module
	take int // when it was last imported
}

// Want says that coming runs are likely to import modules.
func (p *Pool[Key]) Want(modules ...Module) {
	named := map[string]bool{}
	for _, m := range modules {
		named[m.Name] = true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wanted = slices.DeleteFunc(p.wanted, func(w wantedModule) bool { return named[w.Name] || p.takes-w.take > wantedFor })
	for _, m := range modules {
		if len(m.Source) <= MaxPrepared {
			p.wanted = append(p.wanted, wantedModule{m, p.takes})
		}
	}
}

// suits reports whether a spare may serve need. It must hold no other module, which a
// script that escaped from the engine could read. And the peak of compiling them must be
// within the budget: the kernel keeps only the highest, which would hide the run's own.
func (w *Worker) suits(need Need) bool {
	peak := w.Idle.PeakMemory - w.Idle.Memory
	for _, m := range w.modules {
		source, ok := need.Modules[m.Name]
		if m.Packages == nil && (!ok || source != m.Source) || m.Packages != nil && m.Packages != need.Packages {
			return false
		}
		peak += m.cost.Memory
	}
	return len(w.modules) == 0 || watch.Comfortable(peak, need.Memory)
}

// takeSpare returns a spare that suits need. Prepared spares come first.
func (p *Pool[Key]) takeSpare(need Need) *Worker {
	for len(p.spares) > 0 {
		w := p.spares[0] // see prepareNext
		p.spares = slices.Delete(p.spares, 0, 1)
		if w.suits(need) {
			return w
		}
		go p.end(w)
		p.mixedAt = time.Now() // tenants differ, so spares must suit them all
	}
	return nil
}

// missing returns the wanted modules that w lacks and has room for, in groups.
func (p *Pool[Key]) missing(w *Worker) (groups [][]Module) {
	if time.Since(p.mixedAt) < IdleTime {
		return nil
	}
	room, places := MaxPrepared, map[string]int{}
	for _, m := range w.modules {
		room -= len(m.Source)
	}
	for _, m := range p.wanted {
		if p.takes-m.take > wantedFor || len(m.Source) > room || w.modules[m.Name] != nil {
			continue
		}
		i, ok := places[m.group()]
		if !ok && w.groups+len(groups) >= maxGroups {
			continue
		} else if !ok {
			i, places[m.group()], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i], room = append(groups[i], m.Module), room-len(m.Source)
	}
	return groups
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

func (w *Worker) prepare(ctx context.Context, modules [][]Module) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, w.Stop)
	if w.Pause != nil {
		_ = w.Pause(false) // something else may have stopped it
	}
	w.prepared = true
	err := w.compile(modules)
	if err == nil {
		w.Idle, err = w.ask(&wire.Prepare{Step: wire.Rehearse})
	}
	if !stop() {
		return ctx.Err()
	}
	return err
}

// compile has the worker compile modules, and measures each group between two trims. Those also
// keep the compiler's garbage out of the idle worker, where it would be room for the run.
func (w *Worker) compile(groups [][]Module) error {
	if len(groups) == 0 {
		return nil
	}
	if w.modules == nil {
		w.modules = map[string]*heldModule{}
	}
	before, err := w.ask(&wire.Prepare{Step: wire.Trim})
	if err != nil {
		return err
	}
	for _, group := range groups {
		step, total := &wire.Prepare{Step: wire.Compile}, int64(0)
		for _, m := range group {
			step.Modules, total = append(step.Modules, m.Module), total+m.Weight()
		}
		began := time.Now()
		compiled, err := w.ask(step)
		if err != nil {
			return err
		}
		cost := watch.Cost{CPU: compiled.CPU - before.CPU, PeakMemory: max(0, compiled.PeakSince(before)-before.Memory)}
		if w.Meter == nil {
			cost.Wall = time.Since(began)
		}
		after, err := w.ask(&wire.Prepare{Step: wire.Trim})
		if err != nil {
			return err
		}
		cost.Memory, before = max(0, after.Memory-before.Memory), after
		for _, m := range group {
			w.modules[m.Name] = &heldModule{Module: m, cost: cost.Share(m.Weight(), total)}
		}
		w.groups++
	}
	return nil
}

// ask has the worker take one step, and measures it afterwards.
func (w *Worker) ask(step *wire.Prepare) (watch.Sample, error) {
	if err := w.Out.Write(step); err != nil {
		return watch.Sample{}, err
	}
	answer, err := w.In.Read(0)
	if _, ok := answer.(*wire.Prepared); !ok && err == nil {
		err = wire.ErrProtocol
	}
	if err != nil || w.Meter == nil {
		return watch.Sample{}, err
	}
	return w.Meter()
}
