package compile

import (
	"errors"
	"strings"
	"testing"

	"github.com/dop251/goja"
)

// FuzzScript checks that no source gets code to run outside the entry point,
// and that every error is in the caller's terms.
func FuzzScript(f *testing.F) {
	for _, seed := range append([]string{
		"```ts\nimport d, { a as b, type T } from 'm'\nexport default async function* (x: T) { yield `${b}` }\n```",
		"namespace N { export let a = /[/]/ }\nawait import('m'); return import.meta",
		"@d export default class {}\nexport * as a from 'n'; using r = a?.b.message",
		"import type a = b.c; export { a as default }; try {} catch ({ stack }) { f<T>(1) }",
		"{a: 1}",
	}, breakouts...) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		unit, err := File(source, Options{Name: ScriptName})
		if err != nil {
			e, ok := errors.AsType[*SyntaxError](err)
			if !ok || e.Line < 1 || e.Column < 1 || e.Message == "" || strings.Contains(e.Message, newMarkers(source).prefix) {
				t.Fatalf("%#v", err)
			}
			return
		}
		vm := goja.New()
		entry, err := vm.RunProgram(unit.program)
		if _, ok := goja.AssertFunction(entry); err != nil || !ok || len(vm.GlobalObject().Keys()) > 0 {
			t.Fatalf("got %v, error %v, globals %v", entry, err, vm.GlobalObject().Keys())
		}
	})
}
