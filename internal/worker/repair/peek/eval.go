package peek

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// goja's eval takes only text, which it parses for itself, so no repair would apply. This
// file is the way to run a syntax tree instead. While a native function that script code
// has called is running, the machine is still in the caller's scope, and goja puts all its
// registers back afterwards. Only such a function may use Scopes, CompileHere and RunHere.

//go:linkname compileAST github.com/dop251/goja.compileAST
func compileAST(tree *ast.Program, strict, inGlobal bool, machine unsafe.Pointer) (*goja.Program, error)

//go:linkname runTry github.com/dop251/goja.(*vm).runTry
func runTry(machine unsafe.Pointer) *goja.Exception

func write[T any](v reflect.Value, name string, value T) {
	*(*T)(field(v, name).Addr().UnsafePointer()) = value
}

// DisownEval makes the engine call its eval function as it would any other, so that Wrap
// applies to direct calls too. The function must have been made already.
func DisownEval(vm *goja.Runtime) {
	write[*goja.Object](field(reflect.ValueOf(vm), "global"), "Eval", nil)
}

func caller(m reflect.Value) reflect.Value {
	calls := field(m, "callStack")
	return calls.Index(calls.Len() - 1)
}

// DirectEval reports, to the native function eval, whether it was called as eval(…), and if so whether by strict code.
func DirectEval(vm *goja.Runtime, eval *goja.Object) (direct, strict bool) {
	m := machine(vm)
	if base := read[int](m, "sb"); !field(m, "prg").IsNil() || base < 1 || read[[]goja.Value](m, "stack")[base-1] != goja.Value(eval) {
		return false, false
	}
	program, pc := field(caller(m), "prg"), read[int](caller(m), "pc")
	if program.IsNil() || pc < 0 || pc >= field(program, "code").Len() {
		return false, false
	}
	name := instruction(program, pc)
	direct = strings.Contains(name, "callEval")
	return direct, direct && strings.HasSuffix(name, "Strict")
}

// A Scope is one of those around a direct eval.
type Scope struct {
	// Function is set if var declarations go to it, and With if it is a with statement's.
	Function, With bool

	names map[unistring.String]uint32
}

// Has reports whether s declares name. It is false for a with statement.
func (s Scope) Has(name string) bool {
	_, ok := s.names[unistring.NewFromString(name)]
	return ok
}

// HasThis reports whether s belongs to a function that is not an arrow.
func (s Scope) HasThis() bool { return s.Has(" this") }

// Scopes lists the caller's scopes from the inside out, less the global one.
func Scopes(vm *goja.Runtime) (list []Scope) {
	for s := field(machine(vm), "stash"); !field(s, "outer").IsNil(); s = field(s, "outer") {
		list = append(list, Scope{
			Function: !field(s, "funcType").IsZero(), With: !field(s, "obj").IsNil(),
			names: read[map[unistring.String]uint32](s, "names"),
		})
	}
	return list
}

// CompileHere compiles tree as eval code of the caller. global says that none of Scopes is a Function.
func CompileHere(vm *goja.Runtime, tree *ast.Program, strict, global bool) (*goja.Program, error) {
	return compileAST(tree, strict, global, machine(vm).UnsafePointer())
}

// RunHere runs what CompileHere gave, and gives its completion value or lets its exception travel on.
func RunHere(vm *goja.Runtime, program *goja.Program) goja.Value {
	m := machine(vm)
	stack, top := read[[]goja.Value](m, "stack"), read[int](m, "sp")
	function := goja.Undefined() // in which super is looked up
	if base := read[int](caller(m), "sb"); base > 0 {
		function = stack[base-1]
	}
	write(m, "stack", append(stack[:top], function, nil))
	write(m, "sb", top+1)
	write(m, "sp", top+2)
	write(m, "prg", program)
	write(m, "pc", 0)
	write(m, "args", 0)
	write(m, "result", goja.Undefined())
	if thrown := runTry(m.UnsafePointer()); thrown != nil {
		panic(thrown)
	}
	write(m, "sp", top)
	return read[goja.Value](m, "result")
}
