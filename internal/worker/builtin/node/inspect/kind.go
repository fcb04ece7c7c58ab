package inspect

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

var kindNames = [...]string{
	peek.Ordinary: "Object", peek.Opaque: "Object", peek.Arguments: "Arguments", peek.Array: "Array",
	peek.ArrayBuffer: "ArrayBuffer", peek.DataView: "DataView", peek.Date: "Date", peek.Error: "Error",
	peek.Generator: "Generator", peek.Map: "Map", peek.MapIterator: "MapIterator", peek.Promise: "Promise",
	peek.Proxy: "Proxy", peek.RegExp: "RegExp", peek.Set: "Set", peek.SetIterator: "SetIterator",
	peek.TypedArray: "TypedArray", peek.WeakMap: "WeakMap", peek.WeakSet: "WeakSet", peek.Function: "Function",
	peek.AsyncFunction: "AsyncFunction", peek.GeneratorFunction: "GeneratorFunction", peek.Class: "Function",
	peek.AsyncGeneratorFunction: "AsyncGeneratorFunction",
}

// Kind names what v is inside, whatever its prototype claims, and runs no script code. It is "" for a primitive, and
// otherwise one of kindNames, or a box such as NumberObject.
func Kind(v goja.Value) string {
	kind := peek.KindOf(v)
	if kind == peek.Boxed {
		class, _ := boxClass(peek.Unbox(v.(*goja.Object)))
		return class + "Object"
	}
	return kindNames[kind]
}

// boxClass gives the class whose instances box a primitive, and the style in which they are shown.
func boxClass(content goja.Value) (string, style) {
	switch _, symbol := content.(*goja.Symbol); {
	case goja.IsString(content):
		return "String", styleString
	case symbol:
		return "Symbol", styleSymbol
	case goja.IsNumber(content):
		return "Number", styleNumber
	case goja.IsBigInt(content):
		return "BigInt", styleBigInt
	}
	return "Boolean", styleBoolean
}
