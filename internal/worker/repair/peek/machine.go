package peek

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"
)

func machine(vm *goja.Runtime) reflect.Value { return field(reflect.ValueOf(vm), "vm") }

// Microtasks returns the engine's queue, for the caller to empty.
func Microtasks(vm *goja.Runtime) *[]func() {
	return (*[]func())(field(reflect.ValueOf(vm), "jobQueue").Addr().UnsafePointer())
}

// CalledFromGo reports, to a native function, whether its caller was entered from Go, as
// a constructor always is, rather than by a call in script code.
func CalledFromGo(vm *goja.Runtime) bool {
	const returnsToGo = -2
	calls := field(machine(vm), "callStack")
	return calls.Len() >= 2 && read[int](calls.Index(calls.Len()-2), "pc") == returnsToGo
}

// Handlers counts the places that wait to catch an exception, in script code and in Go.
func Handlers(vm *goja.Runtime) int { return field(machine(vm), "tryStack").Len() }

// objectUsers lists the instructions that need an object, by how far down the stack it is.
var objectUsers = [...][]string{
	1: {"getProp", "getPropCallee", "_createDestructSrc", "_checkObjectCoercible"},
	2: {"_getElem", "_getElemCallee", "_getElemKeepKey", "setProp", "setPropP", "setPropStrict", "setPropStrictP"},
	3: {"_setElem", "_setElemP", "_setElemStrict", "_setElemStrictP"},
}

func instruction(program reflect.Value, pc int) string {
	return field(program, "code").Index(pc).Elem().Type().Name()
}

// AtNull reports whether the present instruction needs an object and has null.
func AtNull(vm *goja.Runtime) bool {
	m := machine(vm)
	program, pc := field(m, "prg"), read[int](m, "pc")
	if program.IsNil() || pc < 0 || pc >= field(program, "code").Len() {
		return false
	}
	name := instruction(program, pc)
	depth := slices.IndexFunc(objectUsers[:], func(names []string) bool { return slices.Contains(names, name) })
	return depth > 0 && goja.IsNull(read[[]goja.Value](m, "stack")[read[int](m, "sp")-depth])
}
