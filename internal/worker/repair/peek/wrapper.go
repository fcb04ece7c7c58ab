package peek

import "github.com/dop251/goja"

// Unbox gives the primitive inside an object of the kind Boxed.
func Unbox(box *goja.Object) goja.Value {
	if typeName(box) == "stringObject" {
		return read[goja.String](inside(box), "value")
	}
	return read[goja.Value](inside(box), "pValue")
}

// Unwrap gives the object behind any number of proxies, and that number. It is nil behind a revoked one.
func Unwrap(o *goja.Object) (target *goja.Object, layers int) {
	for ; o != nil && typeName(o) == "proxyObject"; layers++ {
		o = o.Export().(goja.Proxy).Target()
	}
	return o, layers
}
