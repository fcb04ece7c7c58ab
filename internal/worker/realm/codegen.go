package realm

import (
	"sync"

	"github.com/dop251/goja"
)

type codegen struct {
	refuse, function *goja.Object
	closed           Holds // the kinds whose constructors have been replaced
}

// forbidCodeGeneration closes every route from a string to code. The engine's
// three function constructors are reachable only through its global object, which
// scripts do not get, and their prototypes' constructor properties, so replacing
// those leaves no reference to them. The prototypes stay, so instanceof keeps working.
func (r *Realm) forbidCodeGeneration() {
	c, global := &r.codegen, r.VM.GlobalObject()
	c.refuse = r.Function("eval", 1, func(goja.FunctionCall) goja.Value {
		err := r.NewError("EvalError", "", "Code generation from strings disallowed for this context")
		r.SetHint(err, "Write the code out instead of building it from a string. To read data, use JSON.parse.")
		panic(err)
	})
	c.function = r.replaceConstructor("Function", c.refuse)
	r.Define(global, "Function", c.function)
	r.Define(global, "eval", c.refuse)
}

// Holds says which kinds of function, beyond the plain one, a program may hold.
type Holds struct{ Async, Generators bool }

// Anything is what a program holds if nothing is known of it.
var Anything = Holds{Async: true, Generators: true}

var (
	anAsyncFunction = fragment("(async function () {})")
	aGenerator      = fragment("(function* () {})")
	// aStub stands in for a function constructor: it is callable with or without new.
	aStub = fragment("(refuse) => function () { refuse(); }")
)

// fragment compiles an expression for what Go cannot reach through goja's interface.
func fragment(expression string) func() *goja.Program {
	return sync.OnceValue(func() *goja.Program { return goja.MustCompile(builtinPrefix+"realm", expression, true) })
}

// Expect replaces the other two constructors. The engine makes each with the first
// function of its kind, at a good part of the cost of a realm, and nothing else leads
// to it. So this waits until a program that may hold one is about to run.
func (r *Realm) Expect(holds Holds) {
	c := &r.codegen
	if holds.Async && !c.closed.Async {
		_ = r.replaceConstructor("AsyncFunction", r.run(anAsyncFunction())).SetPrototype(c.function)
		c.closed.Async = true
	}
	if holds.Generators && !c.closed.Generators {
		_ = r.replaceConstructor("GeneratorFunction", r.run(aGenerator())).SetPrototype(c.function)
		c.closed.Generators = true
	}
}

// RunProgram runs p, and lets whatever it throws travel on.
func (r *Realm) RunProgram(p *goja.Program, holds Holds) goja.Value {
	r.Expect(holds)
	return r.run(p)
}

func (r *Realm) run(p *goja.Program) goja.Value {
	v, err := r.VM.RunProgram(p)
	if err != nil {
		panic(err)
	}
	return v
}

// replaceConstructor gives the kind of function that example is a constructor that throws.
func (r *Realm) replaceConstructor(name string, example goja.Value) *goja.Object {
	prototype := example.(*goja.Object).Prototype()
	stub := r.Call(r.run(aStub()), goja.Undefined(), r.codegen.refuse).(*goja.Object)
	_ = stub.DefineDataProperty("name", r.VM.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = stub.DefineDataProperty("prototype", prototype, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	r.Define(prototype, "constructor", stub)
	return stub
}
