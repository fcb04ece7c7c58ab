package buffer

// This file checks arguments, and words the errors as Node does.

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/encoding"
)

const anyUint8Array = "an instance of Buffer or Uint8Array"

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func between(limit int64) string { return ">= 0 && <= " + itoa(limit) }

func orUndefined(v goja.Value) goja.Value {
	if v == nil {
		return goja.Undefined()
	}
	return v
}

// isTypedArray tells a typed array from the other values that Realm.Bytes accepts.
func isTypedArray(v goja.Value) bool { return v.ExportType().Kind() == reflect.Slice }

func (b *buffers) isArrayBuffer(call goja.FunctionCall) goja.Value {
	return b.VM.ToValue(call.Argument(0).ExportType() == reflect.TypeFor[goja.ArrayBuffer]())
}

func (b *buffers) asUint8Array(v goja.Value) ([]byte, bool) {
	if v.ExportType() != reflect.TypeFor[[]byte]() {
		return nil, false
	}
	return b.Bytes(v)
}

func (b *buffers) uint8Array(name string, v goja.Value) []byte {
	data, ok := b.asUint8Array(v)
	if !ok {
		panic(b.InvalidType(name, anyUint8Array, v))
	}
	return data
}

// this returns the bytes of a method's receiver.
func (b *buffers) this(call goja.FunctionCall) []byte {
	data, ok := b.Bytes(call.This)
	if !ok {
		panic(b.NewError("TypeError", "ERR_INVALID_ARG_TYPE", "argument must be a buffer"))
	}
	return data
}

func (b *buffers) input(v goja.Value) []byte {
	data, ok := b.Bytes(v)
	if !ok {
		panic(b.InvalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", v))
	}
	return data
}

func (b *buffers) number(name string, v goja.Value) float64 {
	if !goja.IsNumber(v) {
		panic(b.InvalidType(name, "of type number", v))
	}
	return v.ToFloat()
}

// offset returns v, an integer from 0 to limit, or fallback if v is undefined.
func (b *buffers) offset(name string, v goja.Value, fallback, limit int64) int64 {
	if goja.IsUndefined(v) {
		return fallback
	}
	n := b.number(name, v)
	if n != math.Floor(n) || math.IsInf(n, 0) {
		panic(b.outOfRange(name, "an integer", v))
	}
	if n < 0 || n > float64(limit) {
		panic(b.outOfRange(name, between(limit), v))
	}
	return int64(n)
}

func (b *buffers) codec(v goja.Value) encoding.Codec {
	if goja.IsUndefined(v) {
		return encoding.UTF8
	}
	codec, ok := encoding.Lookup(v.String())
	if !ok {
		panic(b.NewError("TypeError", "ERR_UNKNOWN_ENCODING", "Unknown encoding: "+v.String()))
	}
	return codec
}

// optionalCodec is codec for the places where any falsy value means UTF-8.
func (b *buffers) optionalCodec(v goja.Value) encoding.Codec {
	if !v.ToBoolean() {
		return encoding.UTF8
	}
	return b.codec(v)
}

func (b *buffers) outOfRange(name, expected string, got goja.Value) *goja.Object {
	text, suffix := got.String(), ""
	var size float64
	if goja.IsBigInt(got) {
		size, _ = strconv.ParseFloat(text, 64) // infinite if too large, which will do
		suffix = "n"
	} else if n := got.ToFloat(); n == math.Floor(n) && !math.IsInf(n, 0) {
		size = n
	}
	if math.Abs(size) > 1<<32 {
		text = groupDigits(text)
	}
	return b.NewError("RangeError", "ERR_OUT_OF_RANGE",
		`The value of "`+name+`" is out of range. It must be `+expected+". Received "+text+suffix)
}

func groupDigits(number string) string {
	var out strings.Builder
	for i := range len(number) {
		if i > 0 && (len(number)-i)%3 == 0 && number[:i] != "-" {
			out.WriteByte('_')
		}
		out.WriteByte(number[i])
	}
	return out.String()
}

func (b *buffers) outOfBounds() *goja.Object {
	return b.NewError("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds")
}

// scriptError takes (class, code, message).
func (b *buffers) scriptError(call goja.FunctionCall) goja.Value {
	return b.NewError(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).String())
}

// scriptInvalidType takes (name, expected, got).
func (b *buffers) scriptInvalidType(call goja.FunctionCall) goja.Value {
	return b.InvalidType(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2))
}

// invalidSource is Buffer.from's error, which gives its argument no name.
func (b *buffers) invalidSource(call goja.FunctionCall) goja.Value {
	const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object"
	message := orUndefined(b.InvalidType("first", expected, call.Argument(0)).Get("message")).String()
	return b.NewError("TypeError", "ERR_INVALID_ARG_TYPE", strings.Replace(message, `"first"`, "first", 1))
}
