package peek

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dop251/goja"
)

// machineFields are those of a goja.Runtime that machine.go and handlers.go use.
var machineFields = []string{
	"jobQueue []func()", "vm *goja.vm", "vm.callStack []goja.context", "vm.callStack.pc int", "vm.tryStack []goja.tryFrame",
	"vm.prg *goja.Program", "vm.prg.code []goja.instruction", "vm.pc int", "vm.sp int", "vm.stack goja.valueStack",
	"vm.tryStack.callStackLen uint32", "vm.tryStack.catchPos int32", "vm.tryStack.finallyPos int32", "vm.tryStack.privEnv *goja.privateEnv",
}

func checkMachine() error {
	for _, f := range machineFields {
		if err := checkField(reflect.TypeFor[goja.Runtime](), f); err != nil {
			return err
		}
	}
	if err := checkField(reflect.TypeFor[goja.StackOverflowError](), "baseUncatchableException.Exception.stack []goja.StackFrame"); err != nil {
		return err
	}
	const sample = `o.a(o.a, o[k](o[k]), o[k]++, o.a = 1, o[k] = 1, {a} = o, {...a} = o), o.a = 1, o[k] = 1, 0`
	var found []string
	for _, strict := range []bool{false, true} {
		program := reflect.ValueOf(goja.MustCompile("", sample, strict))
		for pc := range field(program, "code").Len() {
			found = append(found, instruction(program, pc))
		}
	}
	for _, name := range slices.Concat(objectUsers[:]...) {
		if !slices.Contains(found, name) {
			return fmt.Errorf("it has no instruction %s", name)
		}
	}
	return nil
}
