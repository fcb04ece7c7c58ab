package realm

import (
	"slices"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// An update of goja that adds a global shows up here.
func TestStandardGlobalsAreTheEngines(t *testing.T) {
	names := slices.DeleteFunc(goja.New().GlobalObject().GetOwnPropertyNames(), func(name string) bool {
		return slices.Contains([]string{"GoError", "globalThis", "NaN", "undefined", "Infinity"}, name)
	})
	if slices.Sort(names); !slices.Equal(names, standardGlobals) {
		t.Errorf("the engine has\n%q, and scripts get\n%q", names, standardGlobals)
	}
}

// The values are Node's.
func TestGlobalObject(t *testing.T) {
	for code, want := range map[string]string{
		`typeof GoError`: "undefined",
		`["Map", "Date", "escape", "globalThis"].every(name => Object.hasOwn(globalThis, name))`:  "true",
		`JSON.stringify(Object.getOwnPropertyDescriptor(globalThis, "Math"))`:                     `{"value":{},"writable":true,"enumerable":false,"configurable":true}`,
		`delete globalThis.Map; typeof Map`:                                                       "undefined",
		`Map = 1; globalThis.Map`:                                                                 "1",
		`Object.freeze(globalThis); typeof Map`:                                                   "function",
		`Object.freeze(this); typeof Map + typeof globalThis.Set`:                                 "functionfunction",
		`Object.setPrototypeOf(globalThis, null); typeof Map`:                                     "function",
		`undefined = NaN = Infinity = 1; [undefined, NaN, Infinity].join()`:                       ",NaN,Infinity",
		`[this === globalThis, "Map" in this, String(this), globalThis instanceof Object].join()`: "true,true,[object global],true",
	} {
		if got, err := realmtest.Run(New(NewCatalog()).VM, code); err != nil || got.String() != want {
			t.Errorf("%s gave %v, %v; want %s", code, got, err, want)
		}
	}
}
