package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's BigInt() gives 0n, where it should throw as BigInt(undefined) does.
var requireArgument = peek.WrapLazy(func(engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) == 0 {
			call.Arguments = []goja.Value{goja.Undefined()}
		}
		return engine(call)
	}
})
