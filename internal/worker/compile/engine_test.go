package compile

import (
	_ "embed"
	"errors"
	"testing"

	"github.com/dop251/goja"
)

//go:embed testdata/engine.js
var fakeEngine string

// run executes a unit against fake hooks and gives what they saw.
func run(t testing.TB, unit *Unit) *goja.Object {
	t.Helper()
	vm := goja.New()
	start, err := vm.RunScript("engine.js", fakeEngine)
	if err != nil {
		t.Fatal(err)
	}
	script, err := vm.RunProgram(unit.Program)
	if err != nil {
		t.Fatal(err)
	}
	call, _ := goja.AssertFunction(start)
	report, err := call(goja.Undefined(), script, vm.ToValue(unit.CallValue))
	if err != nil {
		t.Fatal(err)
	}
	return report.ToObject(vm)
}

func mustCompile(t testing.TB, source string) *Unit {
	t.Helper()
	unit, err := Script(source, Options{})
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return unit
}

func mustFail(t testing.TB, source string) *SyntaxError {
	t.Helper()
	_, err := Script(source, Options{})
	e, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		t.Fatalf("%q: got %v, want a *SyntaxError", source, err)
	}
	return e
}
