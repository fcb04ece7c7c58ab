package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/files"
	"github.com/sandbox/sandbox/internal/host/pool"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Project is a program of several files: JavaScript, TypeScript, JSON, and its own
// node_modules. It is as untrusted as a script. Imports resolve as in Node and TypeScript;
// see docs/projects.md. The Validator sees its own files, and not those in node_modules.
type Project struct {
	// FS is read as files are imported, by several goroutines at once. No import, and no
	// link that FS reports, leads out of it. A script can read any file in it that way.
	FS fs.FS
	// Entry is a path in FS. Empty means what package.json names, or else index.ts or index.js.
	Entry string
}

// RunProject is [Sandbox.Run] for a project. Its value is that of its entry.
func (s *Sandbox) RunProject(ctx context.Context, project Project, opts ...RunOption) (*Result, error) {
	return (&run{sandbox: s, lender: s, project: &project}).do(ctx, opts)
}

// describeProject puts the project into the job.
func (r *run) describeProject() *Error {
	var p problems
	if r.project.FS == nil {
		p.addf("Project.FS is nil")
	}
	if entry := r.project.Entry; entry != "" && (!fs.ValidPath(path.Clean(entry)) || len(entry) > wire.MaxPath) {
		p.addf("Project.Entry is %.200q, which is not a path inside Project.FS", entry)
	}
	r.reviewed = map[string]bool{}
	r.job.Task, r.job.Entry, r.job.Export, r.job.Session = wire.RunProject, r.project.Entry, r.export, r.plugin != nil
	if r.plugin != nil {
		r.plugin.describe(r, &p)
	}
	return p.err()
}

// openSources finds out what the worker's realm may import, and has been sent so far.
func (r *run) openSources() {
	if r.worker.Sources == nil && r.project != nil {
		r.worker.Sources = files.NewSources(r.project.FS, r.policy.modules.packages)
	} else if r.worker.Sources == nil && r.job.Packages {
		r.worker.Sources = files.NewSources(nil, r.policy.modules.packages)
	}
	r.sources = r.worker.Sources
}

func (r *run) sourceService(worker *pool.Worker) broker.Service {
	watch, stop, identity := r.watch, r.stop, r.policy.modules.identity
	list := new(imported)
	r.imported = list
	return &files.SourceService{
		Sources: r.sources, ProjectSize: r.limits.ProjectSize, Report: r.trail.report,
		Exceeded: func(message, limit string) { stop(importLimit(message, limit)) },
		Held: func(m wire.Module) bool {
			list.add(pool.Module{Module: m, Packages: identity})
			return worker.Uses(m, watch)
		},
	}
}

// importLimit ends a run that has passed a limit on source, which is a field of Limits or "".
func importLimit(message, limit string) halt {
	err := &Error{Kind: ErrLimit, Limit: limit, Message: message, Hint: "Import less."}
	if limit != "" {
		err.Hint = "Import less, or raise Limits." + limit + "."
	}
	return halt{err}
}

// imported is the files of Config.Packages that a run has loaded, as far as a spare could compile them.
type imported struct {
	mu      sync.Mutex
	modules []pool.Module
	size    int
}

func (i *imported) add(m pool.Module) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.size+len(m.Source) <= pool.MaxPrepared && !strings.HasSuffix(m.Name, ".json") {
		i.modules, i.size = append(i.modules, m), i.size+len(m.Source)
	}
}

func (i *imported) tell(workers *pool.Pool[reuseKey]) {
	if i != nil {
		i.mu.Lock()
		defer i.mu.Unlock()
		workers.Want(i.modules...)
	}
}

// scriptOf gives what an analysis is about.
func (r *run) scriptOf(ctx context.Context, analysis *wire.Analysis) (Script, *Error) {
	if r.project == nil {
		return newScript("", r.code, analysis), nil
	}
	source, err := r.sources.Review(ctx, analysis.File, r.limits.ProjectSize)
	switch {
	case errors.Is(err, wire.ErrProtocol):
		return Script{}, protocolError(err)
	case err != nil:
		return Script{}, &Error{Kind: ErrRejected, Message: err.Error()}
	}
	return newScript(strings.TrimPrefix(analysis.File, wire.ProjectRoot+"/"), source, analysis), nil
}
