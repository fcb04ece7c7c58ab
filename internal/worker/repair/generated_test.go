package repair

import (
	"testing"

	"github.com/dop251/goja"
)

func TestGojasOwnEvalHasItsFaults(t *testing.T) {
	for _, code := range []string{`eval("(async function* () {})")`, `(0, eval)("let x; function f() { return x } f()")`} {
		if _, err := goja.New().RunString(code); err == nil {
			t.Errorf("goja now runs %s", code)
		}
	}
}
