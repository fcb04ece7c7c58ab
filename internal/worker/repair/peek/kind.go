package peek

import (
	"strings"

	"github.com/dop251/goja"
)

// A Kind is what a value is inside, whatever its prototype and its tag claim.
type Kind uint8

// The kinds. Most are named for their class.
const (
	Primitive Kind = iota
	Ordinary       // an object that is nothing but its properties
	Opaque         // any other object that has no kind of its own, such as an array's iterator
	Arguments
	Array
	ArrayBuffer
	Boxed
	DataView
	Date
	Error
	Generator
	Map
	MapIterator
	Promise
	Proxy
	RegExp
	Set
	SetIterator
	TypedArray
	WeakMap
	WeakSet
	Function
	AsyncFunction
	GeneratorFunction
	AsyncGeneratorFunction
	Class
)

// IsFunction reports whether k is one of the kinds of function. Proxy is not.
func (k Kind) IsFunction() bool { return k >= Function }

// KindOf returns the kind of v.
func KindOf(v goja.Value) Kind {
	o, ok := v.(*goja.Object)
	if !ok {
		return Primitive
	}
	kind := kindNamed(typeName(o))
	// An async generator is compiled as a plain one, and keeps its source.
	if kind == GeneratorFunction && strings.HasPrefix(read[string](inside(o), "src"), "async") {
		return AsyncGeneratorFunction
	}
	if kind != Ordinary && kind != Opaque {
		return kind
	}
	switch o.ClassName() {
	case "Array":
		return Array
	case "Arguments":
		return Arguments
	}
	if _, ok := goja.AssertFunction(o); ok {
		return Function
	}
	return kind
}

// Compiled reports whether v is a plain function or an arrow that was compiled from source.
func Compiled(v goja.Value) bool {
	o, ok := v.(*goja.Object)
	if !ok {
		return false
	}
	name := typeName(o)
	return name == "arrowFuncObject" || name == "funcObject"
}

func kindNamed(structure string) Kind {
	switch structure {
	case "baseObject", "guardedObject", "templatedObject", "dynamicObject":
		return Ordinary
	case "arrayBufferObject":
		return ArrayBuffer
	case "primitiveValueObject", "stringObject":
		return Boxed
	case "dataViewObject":
		return DataView
	case "dateObject":
		return Date
	case "errorObject":
		return Error
	case "generatorObject":
		return Generator
	case "mapObject":
		return Map
	case "mapIterObject":
		return MapIterator
	case "Promise":
		return Promise
	case "proxyObject":
		return Proxy
	case "regexpObject":
		return RegExp
	case "setObject":
		return Set
	case "setIterObject":
		return SetIterator
	case "typedArrayObject":
		return TypedArray
	case "weakMapObject":
		return WeakMap
	case "weakSetObject":
		return WeakSet
	case "asyncFuncObject", "asyncArrowFuncObject", "asyncMethodFuncObject":
		return AsyncFunction
	case "generatorFuncObject", "generatorMethodFuncObject":
		return GeneratorFunction
	case "classFuncObject":
		return Class
	}
	return Opaque
}
