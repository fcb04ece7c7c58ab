package realm

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/peek"
)

// Bytes returns the live bytes of an ArrayBuffer, a typed array or a DataView,
// and false for any other value. A detached buffer has no bytes. No script code
// runs: the bounds are the engine's, whatever the object's properties claim.
func (r *Realm) Bytes(v goja.Value) ([]byte, bool) {
	o, ok := v.(*goja.Object)
	if !ok {
		return nil, false
	}
	// goja's API cannot tell a DataView from a plain object, and ExportTo would
	// iterate over the latter, so this looks at the object's implementation.
	self := peek.Inside(o)
	switch self.Type().Name() {
	case "arrayBufferObject":
	case "typedArrayObject", "dataViewObject":
		if self.FieldByName("viewedArrayBuf").Elem().FieldByName("detached").Bool() {
			return nil, true
		}
	default:
		return nil, false
	}
	var data []byte
	if err := r.VM.ExportTo(o, &data); err != nil {
		return nil, false
	}
	return slices.Clip(data), true
}

// NewBytes returns a Uint8Array that owns data: the caller must not use it again.
func (r *Realm) NewBytes(data []byte) *goja.Object {
	array, err := r.VM.New(r.Intrinsic("Uint8Array"), r.VM.ToValue(r.VM.NewArrayBuffer(slices.Clip(data))))
	if err != nil {
		panic(err)
	}
	return array
}
