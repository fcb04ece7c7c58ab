package peek

import (
	"fmt"
	"reflect"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// evalFields are those of a goja.Runtime that eval.go uses, beside machineFields.
var evalFields = []string{
	"global goja.global", "global.Eval *goja.Object", "vm.sb int", "vm.args int", "vm.result goja.Value", "vm.callStack.prg *goja.Program", "vm.callStack.sb int",
	"vm.stash *goja.stash", "vm.stash.outer *goja.stash", "vm.stash.obj *goja.Object", "vm.stash.funcType goja.funcType",
	"vm.stash.names map[unistring.String]uint32",
}

// checkEval puts eval.go to work, which is also the only check of the two functions that it links to.
func checkEval() error {
	for _, f := range evalFields {
		if err := checkField(reflect.TypeFor[goja.Runtime](), f); err != nil {
			return err
		}
	}
	vm, seen := goja.New(), ""
	eval := vm.Get("eval").(*goja.Object)
	Wrap(func(*goja.Runtime, Native) Native {
		return func(call goja.FunctionCall) goja.Value {
			direct, strict := DirectEval(vm, eval)
			if seen += fmt.Sprintln(direct, strict); !direct {
				return goja.Undefined()
			}
			for _, s := range Scopes(vm) {
				if s.With || s.HasThis() {
					seen += fmt.Sprintln(s.With, s.Function, s.Has("a"))
				}
			}
			tree, err := goja.Parse("", call.Argument(0).String(), parser.WithDisableSourceMaps)
			if err != nil {
				panic(err)
			}
			program, err := CompileHere(vm, tree, strict, false)
			if err != nil {
				panic(err)
			}
			return RunHere(vm, program)
		}
	})(vm, eval)
	DisownEval(vm)
	v, err := vm.RunString(`(0, eval)(""), ({__proto__: {c: 4}, f(a) {
		with ({}) eval("var b = 2");
		return (() => { "use strict"; return eval(...["a + b + super.c"]) })()
	}}).f(1)`)
	if err != nil {
		return fmt.Errorf("its eval cannot be replaced: %w", err)
	}
	const want = "false false\ntrue false\ntrue false false\nfalse true true\ntrue true\nfalse true true\n7"
	if got := seen + v.String(); got != want {
		return fmt.Errorf("its eval reads as %q, not %q", got, want)
	}
	return nil
}
