// Package realmtest runs code in a realm, whose own runtime compiles nothing.
package realmtest

import "github.com/dop251/goja"

// Run is vm.RunString, with the compiling done outside vm.
func Run(vm *goja.Runtime, source string) (goja.Value, error) { return RunFile(vm, "", source) }

// RunFile is the same for vm.RunScript.
func RunFile(vm *goja.Runtime, name, source string) (goja.Value, error) {
	program, err := goja.Compile(name, source, false)
	if err != nil {
		return nil, err
	}
	return vm.RunProgram(program)
}
