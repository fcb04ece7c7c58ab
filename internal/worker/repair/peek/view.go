package peek

import "github.com/dop251/goja"

// Detached reports whether the buffer of a TypedArray or a DataView is detached.
// goja's API panics when such a DataView is exported.
func Detached(view *goja.Object) bool {
	return read[bool](field(inside(view), "viewedArrayBuf"), "detached")
}

// ViewLength gives the number of a TypedArray's elements, whatever its properties claim.
func ViewLength(view *goja.Object) int { return read[int](inside(view), "length") }
