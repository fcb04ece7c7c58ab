package modules

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/analyze"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/resolve"
)

// An id is what a name has resolved to.
type id struct {
	kind kind
	name string
}

type kind uint8

const (
	nothing kind = iota // also a script, which nothing can import
	hosted              // a name in Job.Modules
	builtIn             // a name without "node:"
	lacking             // likewise, but one that only Node has
	inTree              // the path of a project's or a package's file
)

// path is where scripts are told that the module is.
func (i id) path() string {
	if i.kind == inTree {
		return i.name
	}
	return "/" + cmp.Or(i.name, compile.ScriptName)
}

type request struct {
	name     string
	required bool
}

func isRelative(name string) bool {
	return strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

func (f *File) hasTree() bool { return f.Job.Packages || f.Job.Task != wire.RunScript }

// resolve gives what f means by a name, which may be nothing. The host's modules come
// before the built-in ones, so that a new built-in module takes no name from them.
func (f *File) resolve(q request) (id, error) {
	plain := strings.TrimPrefix(q.name, "node:")
	switch {
	case f.kind == inTree && resolve.IsPath(q.name):
	case slices.Contains(f.Job.Modules, q.name):
		return id{hosted, q.name}, nil
	case f.kind == hosted && isRelative(q.name):
		if name := path.Join(path.Dir(f.name), q.name); slices.Contains(f.Job.Modules, name) {
			return id{hosted, name}, nil
		}
		return id{}, nil
	case f.Catalog().HasModule(plain):
		return id{builtIn, plain}, nil
	case !f.hasTree():
		return id{}, nil
	}
	if found, ok := f.requests[q]; ok {
		return found, nil
	}
	importer := "/"
	if f.kind == inTree {
		importer = f.name
	}
	switch found, err := registryOf(f.Realm).resolver.File(resolve.Request{Importer: importer, Name: q.name, Required: q.required}); {
	case err != nil:
		return id{}, err
	case path.IsAbs(found):
		if f.requests == nil {
			f.requests = map[request]id{}
		}
		f.requests[q] = id{inTree, found}
		return f.requests[q], nil
	case found != "":
		return f.resolve(request{found, q.required})
	case wire.IsDependency(importer) && isNodeModule(q.name):
		return id{lacking, plain}, nil
	}
	return id{}, nil
}

// Find is analyze.Setting's.
func (f *File) Find(name string, how analyze.How) (reason string, ok bool) {
	switch found, err := f.resolve(request{name, how == analyze.Required}); {
	case err != nil:
		return err.Error(), false
	case found.kind != nothing:
		return "", true
	}
	return f.whyMissing(name), false
}

func (f *File) whyMissing(name string) string {
	switch {
	case f.kind == inTree && resolve.IsPath(name):
		return "there is no such file"
	case f.hasTree() && !resolve.IsPath(name) && !isNodeModule(name) && !strings.Contains(name, ":"):
		return "it is not in node_modules"
	}
	return ""
}

// mustResolve throws if the name leads to nothing.
func (f *File) mustResolve(q request) id {
	found, err := f.resolve(q)
	if err == nil && found.kind == nothing {
		missing := &resolve.Error{Code: resolve.NotFound, Message: "Cannot find module '" + plaintext.Clip(q.name, wire.MaxName) + "'"}
		if f.kind == inTree {
			missing.Message += " imported from " + resolve.Shown(f.name)
		}
		if f.whyMissing(q.name) == "" {
			missing.Hint = "The modules are: " + strings.Join(slices.Concat(f.Job.Modules, f.Catalog().Modules()), ", ") + "."
		}
		if !f.hasTree() {
			missing.Hint = "Packages and files cannot be imported here. " + missing.Hint
		}
		err = missing
	}
	f.throwIf(err, q.required)
	return found
}

// throwIf throws an error of the resolver's.
func (f *File) throwIf(err error, required bool) {
	if refused, ok := errors.AsType[fault](err); ok {
		panic(f.FaultError("Error", refused.reply, f.Site()))
	}
	if e, ok := errors.AsType[*resolve.Error](err); ok {
		code := e.Code
		if code == resolve.NotFound && !required {
			code = "ERR_" + code
		}
		thrown := f.NewError("Error", code, e.Message)
		if f.SetHint(thrown, e.Hint); e.Broken.File != "" {
			registryOf(f.Realm).broken[thrown] = e.Broken
		}
		panic(thrown)
	}
	if err != nil {
		f.abandon()
	}
}

// nodeModules are the families of Node's built-in modules that need no "node:".
const nodeModules = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns " +
	"domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl " +
	"stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib"

func isNodeModule(name string) bool {
	family, _, _ := strings.Cut(name, "/")
	return strings.HasPrefix(name, "node:") || slices.Contains(strings.Fields(nodeModules), family)
}
