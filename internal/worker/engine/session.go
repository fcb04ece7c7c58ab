package engine

import (
	"context"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/language"
	"github.com/sandbox/sandbox/internal/worker/builtin/modules"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A Session runs one script after another in the same realm and scope.
type Session struct {
	realm      *realm.Realm
	scope      *scope
	object     *goja.Object // scope, as the engine sees it
	searchable realm.Native // shared, since it keeps its last few texts

	count   int    // of the scripts so far
	file    string // the latest script's name
	current *run
	input   goja.Value
}

// NewSession returns a Session in r, which must be unused.
func NewSession(r *realm.Realm) *Session {
	s := &Session{realm: r, scope: &scope{realm: r, variables: map[string]*variable{}}, searchable: language.Searchable(r.VM)}
	s.object = r.VM.NewDynamicObject(s.scope)
	_ = s.object.SetPrototype(nil) // cannot fail on a new object
	return s
}

// Next says how to compile the next script.
func (s *Session) Next() *compile.Session {
	s.count++
	s.file = "script-" + strconv.Itoa(s.count) + ".js"
	return &compile.Session{FileName: s.file, Declared: s.scope.Has}
}

// Run is like the function Run, for a unit compiled as Next said. It uses the unit up.
func (s *Session) Run(ctx context.Context, unit *compile.Unit, job *wire.Job, host loop.Host) *wire.Done {
	r := &run{Realm: s.realm, unit: unit, file: s.file, session: s}
	s.current = r
	done := r.execute(ctx, job, host)

	s.realm.Retire()
	s.scope.settle()
	unit.Detach(s.realm.SourceRemover(s.file))
	// The script's functions keep r for its hooks, but need none of its values.
	*r = run{Realm: s.realm, file: s.file, session: s, over: true}
	s.input = goja.Undefined()
	return done
}

// setInput uses an accessor, which goes on working if a script freezes the global object.
func (s *Session) setInput(input goja.Value) {
	s.input = input
	get := s.realm.Function("input", 0, func(goja.FunctionCall) goja.Value { return s.input })
	set := s.realm.Function("input", 1, func(call goja.FunctionCall) goja.Value {
		s.input = call.Argument(0)
		return goja.Undefined()
	})
	_ = s.realm.VM.GlobalObject().DefineAccessorProperty("input", get, set, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// sessionHook gives the hooks that compile.Session lists, or nil.
func (s *run) sessionHook(name string) realm.Native {
	scope := s.session.scope
	// each makes a hook that takes names after skip other arguments, and gives the first back.
	each := func(skip int, fn func(name string)) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			for _, name := range call.Arguments[skip:] {
				fn(name.String())
			}
			return call.Argument(0)
		}
	}
	switch name {
	case "declareVar":
		return each(0, scope.declareVar)
	case "declareLexical":
		return each(0, scope.declareLexical)
	case "initLet":
		return each(1, func(name string) { scope.ensure(name).next = letDeclaration })
	case "initConst":
		return each(1, func(name string) { scope.ensure(name).next = constDeclaration })
	case "importUnused":
		return s.importUnused
	case "ended":
		return func(goja.FunctionCall) goja.Value {
			if !s.over {
				return s.VM.ToValue(false)
			}
			never, _, _ := s.NewPromise()
			return never
		}
	}
	return nil
}

func (s *run) importUnused(call goja.FunctionCall) goja.Value {
	if !modules.Available(s.Catalog(), s.Job, call.Argument(0).String()) {
		return goja.Undefined()
	}
	v := s.importStatic(goja.FunctionCall{Arguments: call.Arguments[:1]})
	if len(call.Arguments) > 2 {
		v = v.ToObject(s.VM).Get(call.Argument(2).String())
	}
	if v != nil {
		*s.session.scope.ensure(call.Argument(1).String()) = variable{value: v, constant: true}
	}
	return goja.Undefined()
}
