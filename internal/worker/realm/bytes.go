package realm

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Bytes returns the live bytes of an ArrayBuffer, a typed array or a DataView,
// and false for any other value. A detached buffer has no bytes. No script code
// runs: the bounds are the engine's, whatever the object's properties claim.
func (r *Realm) Bytes(v goja.Value) ([]byte, bool) {
	switch peek.KindOf(v) {
	case peek.ArrayBuffer:
	case peek.TypedArray, peek.DataView:
		if peek.Detached(v.(*goja.Object)) {
			return nil, true
		}
	default:
		return nil, false
	}
	var data []byte
	if err := r.VM.ExportTo(v, &data); err != nil {
		return nil, false
	}
	return slices.Clip(data), true
}

// NewBytes returns a Uint8Array that owns data: the caller must not use it again.
func (r *Realm) NewBytes(data []byte) *goja.Object {
	return r.Construct(r.Intrinsic("Uint8Array"), r.VM.ToValue(r.VM.NewArrayBuffer(slices.Clip(data))))
}
