package realm

import (
	"github.com/dop251/goja"
)

type codegen struct {
	refuse, function  *goja.Object
	async, generators bool // their constructors have been replaced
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

var (
	anAsyncFunction = Fragment("(async function () {})")
	aGenerator      = Fragment("(function* () {})")
	// aStub stands in for a function constructor: it is callable with or without new.
	aStub = Fragment("(refuse) => function () { refuse(); }")
)

// closeConstructors replaces the other two constructors. The engine makes each with the
// first function of its kind, at a good part of the cost of a realm, and nothing else
// leads to it. So this waits until a program that may hold one is about to run.
func (r *Realm) closeConstructors(needs Needs) {
	c := &r.codegen
	if needs.Async && !c.async {
		_ = r.replaceConstructor("AsyncFunction", r.run(anAsyncFunction())).SetPrototype(c.function)
		c.async = true
	}
	if needs.Generators && !c.generators {
		_ = r.replaceConstructor("GeneratorFunction", r.run(aGenerator())).SetPrototype(c.function)
		c.generators = true
	}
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
