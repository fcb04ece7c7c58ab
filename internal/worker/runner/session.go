package runner

import (
	"context"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A Session runs one script after another in the same realm and scope.
type Session struct {
	realm  *realm.Realm
	scope  *scope
	object *goja.Object // scope, as the engine sees it

	count int // of the scripts so far
	input globalInput
}

// NewSession returns a Session in r, which must be unused.
func NewSession(r *realm.Realm) *Session {
	s := &Session{realm: r, scope: &scope{realm: r, variables: map[string]*variable{}}}
	s.object = r.VM.NewDynamicObject(s.scope)
	_ = s.object.SetPrototype(nil) // cannot fail on a new object
	return s
}

// Next says how to compile the next script.
func (s *Session) Next() compile.Options {
	s.count++
	return compile.Options{Name: "script-" + strconv.Itoa(s.count) + ".js", Session: &compile.Session{Declared: s.scope.Has}}
}

// Run is like the function Run, for a unit compiled as Next said. It uses the unit up.
func (s *Session) Run(ctx context.Context, unit *compile.Unit) *wire.Done {
	r := &run{Realm: s.realm, unit: unit, session: s}
	done := r.execute(ctx, r.begin)

	s.realm.Retire()
	modules.DropUnfinished(s.realm)
	s.scope.settle()
	unit.Detach(s.realm.ScriptRemover(unit.Name))
	// The script's functions keep r for its hooks, but need none of its values.
	*r = run{Realm: s.realm, session: s, over: true}
	s.input.value = goja.Undefined()
	return done
}

// A globalInput is the input of a realm that is kept. It is an accessor, which goes on
// working if a script freezes the global object.
type globalInput struct{ value, getter, setter goja.Value }

func (g *globalInput) set(r *realm.Realm, input goja.Value) {
	if g.value = input; g.getter == nil {
		g.getter = r.Function("input", 0, func(goja.FunctionCall) goja.Value { return g.value })
		g.setter = r.Function("input", 1, func(call goja.FunctionCall) goja.Value {
			g.value = call.Argument(0)
			return goja.Undefined()
		})
	}
	_ = r.VM.GlobalObject().DefineAccessorProperty("input", g.getter, g.setter, goja.FLAG_TRUE, goja.FLAG_FALSE)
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
	case "declareImport":
		return func(call goja.FunctionCall) goja.Value {
			*scope.ensure(call.Argument(0).String()) = variable{value: call.Argument(1), constant: true, imported: true}
			return goja.Undefined()
		}
	case "declareIfPresent":
		file := s.file
		return func(call goja.FunctionCall) goja.Value {
			if getter := file.IfPresent(call.Arguments[1:]); getter != nil {
				*scope.ensure(call.Argument(0).String()) = variable{value: getter, constant: true, imported: true}
			}
			return goja.Undefined()
		}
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
