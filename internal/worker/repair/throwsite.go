package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja does not tell where a value that is not an error was thrown, once it has passed
// through a promise. So each throw that may be of such a value leaves a note.

type lastThrow struct {
	value goja.Value
	stack []goja.StackFrame
}

func (p *pass) noteThrow(n *ast.ThrowStatement) {
	if _, made := n.Argument.(*ast.NewExpression); !made {
		n.Argument = p.Hook("throw", n.Throw, n.Argument)
	}
}

func throwHook(r *realm.Realm) realm.Native {
	last := realm.State[lastThrow](r)
	r.OnRetire(func() { *last = lastThrow{} })
	return func(call goja.FunctionCall) goja.Value {
		v := call.Argument(0)
		if o, ok := v.(*goja.Object); !ok || o.ClassName() != "Error" {
			*last = lastThrow{v, r.Site()}
		}
		return v
	}
}

// ThrowSite gives the stack at which v, which is not an error, was thrown, or nil.
func ThrowSite(r *realm.Realm, v goja.Value) []goja.StackFrame {
	if last := realm.State[lastThrow](r); last.value != nil && last.value.SameAs(v) {
		return last.stack
	}
	return nil
}
