package peek

import (
	"reflect"
	"strings"
	"testing"

	"github.com/dop251/goja"
)

// These tests show what goja's API lacks. When one fails, a reader may no longer be needed.

func TestTheAPICannotTellKinds(t *testing.T) {
	for a, b := range map[string]string{
		`new DataView(new ArrayBuffer(1))`: `({})`,
		`new WeakMap`:                      `new WeakSet`,
		`new Map().keys()`:                 `[].keys()`,
		`(function* () {})()`:              `({})`,
		`(function* () {})`:                `(function () {})`,
	} {
		x, y := object(t, a), object(t, b)
		if KindOf(x) == KindOf(y) {
			t.Errorf("%s and %s have one kind", a, b)
		}
		if x.ClassName() != y.ClassName() || x.ExportType() != y.ExportType() {
			t.Errorf("goja now tells %s from %s", a, b)
		}
	}
}

func TestTheAPICannotReadAnIterator(t *testing.T) {
	if got := object(t, `new Set([1]).values()`).Export(); !reflect.DeepEqual(got, map[string]any{}) {
		t.Errorf("goja now exports %v", got)
	}
}

func TestTheAPICannotUnboxASymbol(t *testing.T) {
	box := object(t, `Object(Symbol.iterator)`)
	if _, ok := box.Export().(*goja.Symbol); ok || Unbox(box) != goja.SymIterator {
		t.Errorf("goja exports %#v, and Unbox gives %#v", box.Export(), Unbox(box))
	}
}

func TestTheAPIPanicsOverADetachedView(t *testing.T) {
	view := object(t, `new DataView(new ArrayBuffer(1))`)
	view.Get("buffer").Export().(goja.ArrayBuffer).Detach()
	defer func() {
		if recover() == nil {
			t.Error("goja now exports a detached view")
		}
	}()
	var data []byte
	_ = goja.New().ExportTo(view, &data)
}

// Plain, Elements, NamedKeys and NextIndex stand in for methods that Object does not have.
func TestTheAPIListsOnlyAllKeysAndRunsGetters(t *testing.T) {
	var got []string
	for method := range reflect.TypeFor[*goja.Object]().Methods() {
		for _, word := range []string{"Get", "Keys", "Own", "Descriptor", "Elements"} {
			if strings.Contains(method.Name, word) {
				got = append(got, method.Name)
				break
			}
		}
	}
	if want := "Get GetIdx GetOwnPropertyNames GetSymbol Keys"; strings.Join(got, " ") != want {
		t.Errorf("Object's readers are %v, and were %s", got, want)
	}
}
