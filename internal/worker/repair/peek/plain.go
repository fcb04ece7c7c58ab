package peek

import (
	"reflect"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// Properties are the own properties of an ordinary object, which stay the engine's.
type Properties struct {
	// Names are in the order of their creation, or with the indices moved first.
	Names []unistring.String
	// Symbols reports that it has, or has had, a property whose key is a symbol.
	Symbols bool
	values  map[unistring.String]goja.Value
	special reflect.Type
}

// Plain returns the properties of o, if it is an ordinary object.
func Plain(o *goja.Object) (Properties, bool) {
	l := engine()
	self := inside(o)
	if self.Type() != l.plain {
		return Properties{}, false
	}
	base := self.UnsafePointer()
	orderKeys(base)
	return Properties{
		Names:   *(*[]unistring.String)(unsafe.Add(base, l.names)),
		Symbols: *(*unsafe.Pointer)(unsafe.Add(base, l.symbols)) != nil,
		values:  *(*map[unistring.String]goja.Value)(unsafe.Add(base, l.values)),
		special: l.special,
	}, true
}

// Data returns a property that is as assignment makes it: enumerable, and no accessor.
// For any other it returns nil.
func (p Properties) Data(name unistring.String) goja.Value {
	if v := p.values[name]; reflect.TypeOf(v) != p.special {
		return v
	}
	return nil
}
