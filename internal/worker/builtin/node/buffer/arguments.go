package buffer

// This file checks arguments, and words the errors as Node does.

import (
	"math"
	"reflect"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

const anyUint8Array = "an instance of Buffer or Uint8Array"

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func between(limit int64) string { return ">= 0 && <= " + itoa(limit) }

func (b *buffers) isArrayBuffer(call goja.FunctionCall) goja.Value {
	return b.VM.ToValue(peek.KindOf(call.Argument(0)) == peek.ArrayBuffer)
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
		panic(b.OutOfRange(name, "an integer", v))
	}
	if n < 0 || n > float64(limit) {
		panic(b.OutOfRange(name, between(limit), v))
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
