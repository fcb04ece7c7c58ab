package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja takes an array to have no holes when its count of elements equals its length. The
// count is too high after pop, after length has been lowered, after defineProperty on an element, and
// in what map makes of holes. Not all of those can be seen from outside, so the count is
// corrected where it is trusted: in the functions that must read a hole as undefined. They
// visit every element in any case.

var (
	recountThis      = before(func(call goja.FunctionCall) { peek.Recount(call.This) })
	recountArguments = before(func(call goja.FunctionCall) { recountAll(call.Arguments[min(1, len(call.Arguments)):]) })
	recountItems     = peek.BeforeNew(recountAll)
)

// countPop keeps the count right in the commonest case, since a wrong one also costs the engine its short cuts.
var countPop = before(func(call goja.FunctionCall) { peek.UncountLast(call.This) })

func recountAll(values []goja.Value) {
	for _, v := range values {
		peek.Recount(v)
	}
}

func includes(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		if goja.IsUndefined(call.Argument(0)) {
			peek.Recount(call.This)
		}
		return engine(call)
	}
}
