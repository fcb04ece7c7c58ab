package compile

import (
	_ "embed"
	"errors"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

//go:embed testdata/engine.js
var fakeEngine string

// run executes a unit against fake hooks, and the repairs' real ones, and gives what they saw.
func run(t testing.TB, unit *Unit) *goja.Object {
	t.Helper()
	r := realm.New(realm.NewCatalog(repair.Libraries...))
	unit.needs.Meet(r)
	vm := r.VM
	start, err := vm.RunProgram(goja.MustCompile("engine.js", fakeEngine, false))
	if err != nil {
		t.Fatal(err)
	}
	script, err := vm.RunProgram(unit.program)
	if err != nil {
		t.Fatal(err)
	}
	call, _ := goja.AssertFunction(start)
	exported := goja.Null()
	if e, ok := unit.Exports["default"]; ok {
		exported = vm.ToValue(e)
	}
	repairs := vm.ToValue(func(name string) goja.Value { return repair.Hook(r, name) })
	report, err := call(goja.Undefined(), script, vm.ToValue(unit.hooks), vm.ToValue(unit.CallValue), exported, repairs)
	if err != nil {
		t.Fatal(err)
	}
	return report.ToObject(vm)
}

func mustCompile(t testing.TB, source string) *Unit {
	t.Helper()
	unit, err := File(source, Options{Name: ScriptName})
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return unit
}

func mustFail(t testing.TB, source string) *SyntaxError {
	t.Helper()
	_, err := File(source, Options{Name: ScriptName})
	e, ok := errors.AsType[*SyntaxError](err)
	if !ok {
		t.Fatalf("%q: got %v, want a *SyntaxError", source, err)
	}
	return e
}
