// Package buffer gives scripts Node's Buffer, and the buffer and string_decoder
// modules. Most of it is in Go, so that little is compiled on first use and no
// loop over bytes is interpreted.
package buffer

import (
	"bytes"
	"cmp"
	"embed"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Library is Buffer and its modules.
var Library = realm.Library{
	Name:    "buffer",
	Globals: []string{"Buffer"},
	Modules: []string{"buffer", "string_decoder"},
	Load:    load,
}

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"buffer":         realm.Embedded(files, "module.js", "buffer/module"),
	"string_decoder": realm.Embedded(files, "string_decoder.js", "string_decoder"),
}

var source = realm.Embedded(files, "buffer.js", "buffer")

// maxLength is Node's buffer.kMaxLength. The run's memory limit comes long before.
const maxLength = 1<<53 - 1

type buffers struct {
	*realm.Realm
	view goja.Value // makes a Buffer from the arguments of Uint8Array's constructor
}

func load(r *realm.Realm) *goja.Object {
	b := &buffers{Realm: r}
	natives := map[string]realm.Native{
		"fromString": b.fromString, "isArrayBuffer": b.isArrayBuffer, "isUtf8": b.isUTF8, "isAscii": b.isASCII,
		"codec": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(string(b.optionalCodec(call.Argument(0))))
		},
	}
	exports := r.Evaluate(source, natives)
	b.view = exports.Get("View")
	class := exports.Get("Buffer").ToObject(r.VM)
	b.installStatics(class)
	prototype := class.Get("prototype").ToObject(r.VM)
	b.installNumbers(prototype)
	b.installMethods(prototype)

	// Most scripts use only the global, so the modules are made when imported.
	return r.AddParts(exports, parts, natives)
}

func (b *buffers) method(o *goja.Object, name string, length int, fn realm.Native) {
	b.Put(o, name, b.Function(name, length, fn))
}

func (b *buffers) installStatics(class *goja.Object) {
	b.method(class, "alloc", 3, b.alloc)
	b.method(class, "allocUnsafe", 1, b.allocZeroed)
	b.method(class, "allocUnsafeSlow", 1, b.allocZeroed)
	b.method(class, "copyBytesFrom", 3, b.copyBytesFrom)
	b.method(class, "concat", 2, b.concat)
	b.method(class, "byteLength", 2, b.byteLength)
	b.method(class, "compare", 2, func(call goja.FunctionCall) goja.Value {
		return b.VM.ToValue(bytes.Compare(b.uint8Array("buf1", call.Argument(0)), b.uint8Array("buf2", call.Argument(1))))
	})
	b.method(class, "isEncoding", 1, func(call goja.FunctionCall) goja.Value {
		if !goja.IsString(call.Argument(0)) {
			return b.VM.ToValue(false)
		}
		_, ok := encoding.Lookup(call.Argument(0).String())
		return b.VM.ToValue(ok)
	})
}

// construct makes a Buffer. Sizes that a script chose are allocated here, by the
// engine, which turns an impossible one into a RangeError.
func (b *buffers) construct(argument goja.Value) *goja.Object {
	return b.Construct(b.view, argument)
}

// wrap returns a Buffer that owns data.
func (b *buffers) wrap(data []byte) *goja.Object {
	return b.construct(b.VM.ToValue(b.VM.NewArrayBuffer(slices.Clip(data))))
}

func (b *buffers) fromString(call goja.FunctionCall) goja.Value {
	codec := encoding.UTF8
	if goja.IsString(call.Argument(1)) {
		codec = b.optionalCodec(call.Argument(1))
	}
	return b.wrap(codec.Bytes(encoding.String(b.Realm, call.Argument(0))))
}

func (b *buffers) allocZeroed(call goja.FunctionCall) goja.Value {
	size := b.number("size", call.Argument(0))
	if !(size >= 0 && size <= maxLength) {
		panic(b.OutOfRange("size", between(maxLength), call.Argument(0)))
	}
	return b.construct(b.VM.ToValue(int64(size)))
}

func (b *buffers) alloc(call goja.FunctionCall) goja.Value {
	buffer := b.allocZeroed(call)
	if data, _ := b.Bytes(buffer); len(data) > 0 && !goja.IsUndefined(call.Argument(1)) {
		repeat(data, b.pattern(call.Argument(1), call.Argument(2)))
	}
	return buffer
}

func (b *buffers) copyBytesFrom(call goja.FunctionCall) goja.Value {
	data, ok := b.Bytes(call.Argument(0))
	if !ok || peek.KindOf(call.Argument(0)) != peek.TypedArray {
		panic(b.InvalidType("view", "an instance of TypedArray", call.Argument(0)))
	}
	size, whole := int64(call.Argument(0).ExportType().Elem().Size()), int64(len(data))
	data = data[min(size*b.offset("offset", call.Argument(1), 0, maxLength), whole):]
	length := min(size*b.offset("length", call.Argument(2), whole, maxLength), int64(len(data)))
	return b.wrap(bytes.Clone(data[:length]))
}

func (b *buffers) concat(call goja.FunctionCall) goja.Value {
	list, ok := call.Argument(0).(*goja.Object)
	if !ok || !b.Call(b.Intrinsic("Array.isArray"), goja.Undefined(), list).ToBoolean() {
		panic(b.InvalidType("list", "an instance of Array", call.Argument(0)))
	}
	var parts [][]byte
	var total int64
	for i := range cmp.Or(list.Get("length"), goja.Undefined()).ToInteger() {
		item := cmp.Or(list.GetIdx(i), goja.Undefined())
		part, ok := b.asUint8Array(item)
		if !ok {
			panic(b.InvalidType("list["+itoa(i)+"]", anyUint8Array, item))
		}
		parts, total = append(parts, part), total+int64(len(part))
	}
	if len(parts) > 0 {
		total = b.offset("length", call.Argument(1), total, maxLength)
	}
	buffer := b.construct(b.VM.ToValue(total))
	rest, _ := b.Bytes(buffer)
	for _, part := range parts {
		rest = rest[copy(rest, part):]
	}
	return buffer
}

func (b *buffers) byteLength(call goja.FunctionCall) goja.Value {
	s, ok := call.Argument(0).(goja.String)
	if !ok {
		data, ok := b.Bytes(call.Argument(0))
		if !ok {
			panic(b.InvalidType("string", "of type string or an instance of Buffer or ArrayBuffer", call.Argument(0)))
		}
		return b.VM.ToValue(len(data))
	}
	// As in Node, hex and base64 are assumed to be well formed.
	n := s.Length()
	switch codec, _ := encoding.Lookup(call.Argument(1).String()); codec {
	case encoding.Latin1, encoding.ASCII:
	case encoding.UTF16:
		n *= 2
	case encoding.Hex:
		n /= 2
	case encoding.Base64, encoding.Base64URL:
		for least := range 2 {
			if n > least && s.CharAt(n-1) == '=' {
				n--
			}
		}
		n = n * 3 / 4
	default:
		n = len(s.String())
	}
	return b.VM.ToValue(n)
}

func (b *buffers) isUTF8(call goja.FunctionCall) goja.Value {
	return b.VM.ToValue(utf8.Valid(b.input(call.Argument(0))))
}

func (b *buffers) isASCII(call goja.FunctionCall) goja.Value {
	return b.VM.ToValue(!slices.ContainsFunc(b.input(call.Argument(0)), func(c byte) bool { return c >= utf8.RuneSelf }))
}
