package repair

import (
	"reflect"
	"testing"

	"github.com/dop251/goja"
)

// A rejected promise offers its reason, and not the exception that knew the stack.
func TestGojaStillForgetsWhereAValueWasThrown(t *testing.T) {
	for method := range reflect.TypeFor[*goja.Promise]().Methods() {
		if method.Name != "State" && method.Name != "Result" {
			t.Errorf("a promise now has %s: see whether it tells where the reason was thrown", method.Name)
		}
	}
}
