package clone

import "github.com/dop251/goja"

// A view is where a typed array or a DataView lies in its buffer.
type view struct {
	class          string
	buffer         *goja.Object
	offset, length int64 // in bytes, and in elements
}

// viewOf reads a view through the engine's getters, which an own property or a
// subclass cannot shadow.
func (c *cloner) viewOf(o *goja.Object, typed bool) view {
	prototype, class, length := c.Intrinsic("DataView.prototype").ToObject(c.VM), "DataView", "byteLength"
	get := func(key goja.Value) goja.Value {
		return c.Call(c.Intrinsic("Reflect.get"), goja.Undefined(), prototype, key, o)
	}
	if typed {
		prototype, length = c.Intrinsic("Uint8Array.prototype").ToObject(c.VM), "length"
		class = get(goja.SymToStringTag).String()
	}
	buffer := get(c.VM.ToValue("buffer")).ToObject(c.VM)
	c.arrayBuffer(buffer) // refuses a detached one
	return view{class, buffer, get(c.VM.ToValue("byteOffset")).ToInteger(), get(c.VM.ToValue(length)).ToInteger()}
}
