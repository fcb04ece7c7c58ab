package clone

import "github.com/dop251/goja"

// view copies a typed array or a DataView. It reads o through the engine's getters,
// which an own property or a subclass cannot shadow.
func (c *cloner) view(o *goja.Object, typed bool) *goja.Object {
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
	offset, count := get(c.VM.ToValue("byteOffset")), get(c.VM.ToValue(length))
	return c.Construct(c.Intrinsic(class), c.value(buffer), offset, count)
}
