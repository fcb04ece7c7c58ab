package realm

import (
	"sync"

	"github.com/dop251/goja"
)

type codegen struct {
	refuse, function *goja.Object
	generators       bool // their constructor has been replaced
}

// forbidCodeGeneration closes every route from a string to code. The engine's
// three function constructors are reachable only through the global object and
// their prototypes' constructor properties, so replacing those leaves no
// reference to them. The prototypes stay, so instanceof keeps working.
func (r *Realm) forbidCodeGeneration() {
	c, global := &r.codegen, r.VM.GlobalObject()
	c.refuse = r.Function("eval", 1, func(goja.FunctionCall) goja.Value {
		err := r.NewError("EvalError", "", "Code generation from strings disallowed for this context")
		r.SetHint(err, "Write the code out instead of building it from a string. To read data, use JSON.parse.")
		panic(err)
	})
	c.function = r.replaceConstructor("Function", c.refuse)
	_ = r.replaceConstructor("AsyncFunction", r.turn.bootstrap.Get("asyncFunction")).SetPrototype(c.function)
	r.Define(global, "Function", c.function)
	r.Define(global, "eval", c.refuse)
	_ = global.Delete("GoError")
}

var aGenerator = sync.OnceValue(func() *goja.Program { return goja.MustCompile(builtinPrefix+"generator", "(function* () {})", true) })

// AllowGenerators replaces the third constructor. The engine makes it with the first
// generator function, at a quarter of the cost of a realm, and nothing else leads to
// it. So this waits until a program that may hold one is about to run.
func (r *Realm) AllowGenerators() {
	if c := &r.codegen; !c.generators {
		_ = r.replaceConstructor("GeneratorFunction", r.RunWithoutGenerators(aGenerator())).SetPrototype(c.function)
		c.generators = true
	}
}

// replaceConstructor gives the kind of function that example is a constructor that throws.
func (r *Realm) replaceConstructor(name string, example goja.Value) *goja.Object {
	prototype := example.(*goja.Object).Prototype()
	stub := r.Call(r.turn.bootstrap.Get("stub"), goja.Undefined(), r.codegen.refuse).(*goja.Object)
	_ = stub.DefineDataProperty("name", r.VM.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = stub.DefineDataProperty("prototype", prototype, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	r.Define(prototype, "constructor", stub)
	return stub
}
