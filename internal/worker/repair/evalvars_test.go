package repair

import (
	"testing"

	"github.com/dop251/goja"
)

func TestGojaMissesAVariableThatEvalDeclares(t *testing.T) {
	v, err := goja.New().RunString(`(x => (() => { const read = () => x; eval("var x = 2"); return read() })())(1)`)
	if err != nil || v.ToInteger() != 1 {
		t.Errorf("goja now gives %v, %v", v, err)
	}
}
