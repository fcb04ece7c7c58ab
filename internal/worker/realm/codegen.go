package realm

import "github.com/dop251/goja"

// forbidCodeGeneration closes every route from a string to code. The engine's
// three function constructors are reachable only through the global object and
// their prototypes' constructor properties, so replacing those leaves no
// reference to them. The prototypes stay, so instanceof keeps working.
func (r *Realm) forbidCodeGeneration() {
	refuse := r.Function("eval", 1, func(goja.FunctionCall) goja.Value {
		err := r.NewError("EvalError", "", "Code generation from strings disallowed for this context")
		r.SetHint(err, "Write the code out instead of building it from a string. To read data, use JSON.parse.")
		panic(err)
	})
	global, bootstrap := r.VM.GlobalObject(), r.turn.bootstrap
	replace := func(name string, original goja.Value) *goja.Object {
		prototype := original.(*goja.Object).Get("prototype").(*goja.Object)
		stub := r.Call(bootstrap.Get("stub"), goja.Undefined(), refuse).(*goja.Object)
		_ = stub.DefineDataProperty("name", r.VM.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		_ = stub.DefineDataProperty("prototype", prototype, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
		r.Define(prototype, "constructor", stub)
		return stub
	}
	function := replace("Function", global.Get("Function"))
	for _, name := range []string{"AsyncFunction", "GeneratorFunction"} {
		_ = replace(name, bootstrap.Get(name)).SetPrototype(function)
	}
	r.Define(global, "Function", function)
	r.Define(global, "eval", refuse)
	_ = global.Delete("GoError")
}
