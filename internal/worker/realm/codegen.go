package realm

import "github.com/dop251/goja/parser"

// forbidCodeGeneration takes the parser away from the runtime. Whatever makes code from
// a string (eval, or any function constructor, however it was reached) first applies the
// runtime's parser options, and the only option throws. Programs are compiled outside
// any runtime, so they are not affected. That holds with AllowEval too, which turns those
// functions to our own compiler: see repair.UseGenerator.
func (r *Realm) forbidCodeGeneration() {
	r.VM.SetParserOptions(optionLike(parser.WithDisableSourceMaps, func() {
		err := r.NewError("EvalError", "", "Code generation from strings disallowed for this context")
		r.SetHint(err, "Write the code out instead of building it from a string. To read data, use JSON.parse.")
		panic(err)
	}))
}

// optionLike gives fn the type of example, whose parameter goja does not export.
func optionLike[T any](_ func(T), fn func()) func(T) { return func(T) { fn() } }
