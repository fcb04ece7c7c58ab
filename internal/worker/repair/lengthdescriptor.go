package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's Object.getOwnPropertyDescriptors gives an array the length that it had when that
// was last read, or none. So it is read first.
var describeAll = before(func(call goja.FunctionCall) {
	peek.OrderKeys(call.Argument(0))
	if o, ok := call.Argument(0).(*goja.Object); ok && peek.KindOf(o) == peek.Array {
		o.Get("length")
	}
})
