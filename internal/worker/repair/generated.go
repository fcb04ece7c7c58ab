package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja would parse the code that is made from strings for itself, and so leave out every
// repair. Its way to the parser stays closed; eval and the function constructors are
// turned to a Generator instead.

// A Generator makes code from strings.
type Generator interface {
	// Eval runs source. If direct, it is in the scope of the native function's caller.
	Eval(source goja.String, direct, strict bool) goja.Value
	// Function makes a function that starts with keyword, from a constructor's arguments.
	Function(keyword string, args []goja.Value) *goja.Object
}

type generation struct{ Generator }

// generator gives nil unless the present run may make code from strings.
func generator(r *realm.Realm) Generator {
	if r.Job == nil || !r.Job.AllowEval {
		return nil
	}
	return realm.State[generation](r).Generator
}

// UseGenerator gives g the calls of eval and of the function constructors, in those of r's
// runs that have AllowEval. Only the first call counts.
func UseGenerator(r *realm.Realm, g Generator) {
	state := realm.State[generation](r)
	if state.Generator != nil {
		return
	}
	state.Generator = g
	eval := r.Standard("eval")
	peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			source, ok := call.Argument(0).(goja.String)
			if !ok || generator(r) == nil {
				return engine(call)
			}
			direct, strict := peek.DirectEval(r.VM, eval)
			return g.Eval(source, direct, strict)
		}
	})(r.VM, eval)
	peek.DisownEval(r.VM)

	mendKinds(r, asyncFunction|generatorFunction)
	routeConstructor(r, r.Standard("Function"), "function")
	for i, keyword := range [len(kindSamples)]string{"async function", "function*"} {
		if constructor, ok := r.RunProgram(kindSamples[i]()).(*goja.Object).Get("constructor").(*goja.Object); ok {
			routeConstructor(r, constructor, keyword)
		}
	}
}

func routeConstructor(r *realm.Realm, constructor *goja.Object, keyword string) {
	peek.Wrap(func(_ *goja.Runtime, engine realm.Native) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			if g := generator(r); g != nil {
				return g.Function(keyword, call.Arguments)
			}
			return engine(call)
		}
	})(r.VM, constructor)
	peek.WrapNew(func(engine peek.Construct) peek.Construct {
		return func(args []goja.Value, newTarget *goja.Object) *goja.Object {
			if g := generator(r); g != nil {
				return inherit(g.Function(keyword, args), newTarget)
			}
			return engine(args, newTarget)
		}
	})(r.VM, constructor)
}

// inherit makes a new function an instance of newTarget, which may be nil.
func inherit(function, newTarget *goja.Object) *goja.Object {
	if newTarget != nil {
		if prototype, ok := newTarget.Get("prototype").(*goja.Object); ok {
			_ = function.SetPrototype(prototype) // cannot fail on a new object
		}
	}
	return function
}

// constructAsyncGenerator is AsyncGeneratorFunction, which goja lacks. Its first argument is new.target.
func constructAsyncGenerator(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		g := generator(r)
		if g == nil {
			return r.Call(r.Standard("Function"), goja.Undefined()) // which throws
		}
		newTarget, _ := call.Argument(0).(*goja.Object)
		return inherit(g.Function("async function*", call.Arguments[1:]), newTarget)
	}
}

// RewriteGenerated is Rewrite for code made from a string, which is the body of wrapper and
// will run as eval code inside scopes.
func RewriteGenerated(wrapper *ast.FunctionLiteral, strict bool, scopes []peek.Scope, hidden *syntax.Hidden) Needs {
	p, written := newPass(wrapper, strict, hidden), map[ast.Statement]bool{}
	p.generated, p.scopes = true, scopes
	syntax.Statements(wrapper.Body, func(s *ast.Statement) { written[*s] = true })
	p.rewrite(wrapper, syntax.Parameters(0))
	// A statement that a repair has added must not give the completion value.
	syntax.Statements(wrapper.Body, func(s *ast.Statement) {
		if e := syntax.Expression(*s); e != nil && !written[*s] {
			*s = syntax.Silently(e)
		}
	})
	// Or else var Map would hide a global that has not been made yet.
	for _, d := range wrapper.DeclarationList {
		syntax.Names(d, func(id *ast.Identifier) { p.needs.globals = append(p.needs.globals, id.Name.String()) })
	}
	return p.needs
}
