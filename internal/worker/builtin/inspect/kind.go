package inspect

import (
	"strings"

	"github.com/dop251/goja"
)

var kindNames = [...]string{
	kindPlain: "Object", kindArguments: "Arguments", kindArray: "Array", kindArrayBuffer: "ArrayBuffer",
	kindDataView: "DataView", kindDate: "Date", kindError: "Error", kindMap: "Map", kindMapIterator: "MapIterator",
	kindPromise: "Promise", kindProxy: "Proxy", kindRegExp: "RegExp", kindSet: "Set", kindSetIterator: "SetIterator",
	kindTypedArray: "TypedArray", kindWeakMap: "WeakMap", kindWeakSet: "WeakSet",
}

// Kind names what v is inside, whatever its prototype claims, and runs no script code. It is "" for a primitive, and
// otherwise one of kindNames, Generator, Function, AsyncFunction, GeneratorFunction, or a box such as NumberObject.
func Kind(v goja.Value) string {
	o, ok := v.(*goja.Object)
	if !ok {
		return ""
	}
	switch k := kindOf(o); {
	case k == kindFunction:
		return strings.Replace(functionType(o), "class", "Function", 1)
	case k == kindBoxed:
		return boxKind(unbox(o))
	case k == kindPlain && engineType(o) == "generatorObject":
		return "Generator"
	default:
		return kindNames[k]
	}
}

func boxKind(content goja.Value) string {
	_, symbol := content.(*goja.Symbol)
	switch {
	case content == nil:
		return "StringObject"
	case symbol:
		return "SymbolObject"
	case goja.IsNumber(content):
		return "NumberObject"
	case goja.IsBigInt(content):
		return "BigIntObject"
	}
	return "BooleanObject"
}

// NamedKeys lists the own string keys of an array or a typed array, enumerable or not, without visiting its elements.
func NamedKeys(o *goja.Object) []string {
	names, ok := namedKeys(o)
	if !ok {
		names = o.GetOwnPropertyNames()
	}
	var keys []string
	for _, name := range names {
		if _, index := ArrayIndex(name); !index {
			keys = append(keys, name)
		}
	}
	return keys
}
