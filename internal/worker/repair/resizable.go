package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's ArrayBuffer ignores maxByteLength. Its views keep the length that they were made
// with, so resizing cannot be added from outside, and the option throws.
var arrayBufferLibrary = realm.Amended("ArrayBuffer", func(r *realm.Realm, class *goja.Object) *goja.Object {
	peek.BeforeNew(func(args []goja.Value) {
		if options, ok := (goja.FunctionCall{Arguments: args}).Argument(1).(*goja.Object); ok {
			if most := options.Get("maxByteLength"); most != nil && !goja.IsUndefined(most) {
				err := r.NewError("TypeError", "", "The option maxByteLength is not supported: an ArrayBuffer cannot be resized")
				r.SetHint(err, "Use buffer.transfer(newLength), which gives a new buffer.")
				panic(err)
			}
		}
	})(r.VM, class)
	return class
})
