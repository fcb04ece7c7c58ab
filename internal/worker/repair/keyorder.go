package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja sorts an object's numeric keys by insertion when they are first listed, which is
// quadratic. They are sorted beforehand, by the functions that list them and by for-in.

var ordered = before(func(call goja.FunctionCall) {
	for _, v := range call.Arguments {
		peek.OrderKeys(v)
	}
})

func (p *pass) orderKeys(loop *ast.ForInStatement) {
	loop.Source = p.Hook("ordered", loop.For, loop.Source)
}

func orderedHook(*realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		peek.OrderKeys(call.Argument(0))
		return call.Argument(0)
	}
}
