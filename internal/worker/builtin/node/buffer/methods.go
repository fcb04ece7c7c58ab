package buffer

import (
	"bytes"
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

func (b *buffers) installMethods(p *goja.Object) {
	b.method(p, "toString", 3, b.toString)
	b.Put(p, "toLocaleString", p.Get("toString"))
	b.method(p, "write", 4, b.write)
	b.method(p, "fill", 4, b.fill)
	b.method(p, "copy", 4, b.copy)
	b.method(p, "compare", 5, b.compare)
	b.method(p, "equals", 1, func(call goja.FunctionCall) goja.Value {
		return b.VM.ToValue(bytes.Equal(b.uint8Array("otherBuffer", call.Argument(0)), b.this(call)))
	})
	b.method(p, "indexOf", 3, func(call goja.FunctionCall) goja.Value { return b.VM.ToValue(b.search(call, true)) })
	b.method(p, "lastIndexOf", 3, func(call goja.FunctionCall) goja.Value { return b.VM.ToValue(b.search(call, false)) })
	b.method(p, "includes", 3, func(call goja.FunctionCall) goja.Value { return b.VM.ToValue(b.search(call, true) >= 0) })
	b.method(p, "swap16", 0, b.swap(2))
	b.method(p, "swap32", 0, b.swap(4))
	b.method(p, "swap64", 0, b.swap(8))

	// Node does not document utf8Slice, utf8Write and the like, but packages call them.
	for _, name := range [...]string{"ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"} {
		codec := b.VM.ToValue(name)
		b.method(p, name+"Slice", 0, func(call goja.FunctionCall) goja.Value {
			call.Arguments = []goja.Value{codec, call.Argument(0), call.Argument(1)}
			return b.toString(call)
		})
		b.method(p, name+"Write", 0, func(call goja.FunctionCall) goja.Value {
			call.Arguments = []goja.Value{call.Argument(0), b.VM.ToValue(call.Argument(1).ToInteger()), call.Argument(2), codec}
			return b.write(call)
		})
	}
}

// clamp converts v to an integer from 0 to limit, or to fallback if it is undefined.
func clamp(v goja.Value, fallback, limit int) int {
	if goja.IsUndefined(v) {
		return fallback
	}
	return int(max(0, min(v.ToInteger(), int64(limit))))
}

func (b *buffers) toString(call goja.FunctionCall) goja.Value {
	data := b.this(call)
	start, end := clamp(call.Argument(1), 0, len(data)), clamp(call.Argument(2), len(data), len(data))
	if start >= end {
		return b.VM.ToValue("")
	}
	return b.codec(call.Argument(0)).Text(b.VM, data[start:end])
}

func (b *buffers) write(call goja.FunctionCall) goja.Value {
	data, none := b.this(call), goja.Undefined()
	offset, length, name := call.Argument(1), call.Argument(2), call.Argument(3)
	switch {
	case goja.IsUndefined(offset):
		length, name = none, none
	case goja.IsString(offset) && goja.IsUndefined(length):
		offset, name = none, offset
	case goja.IsString(length):
		length, name = none, length
	}
	size := int64(len(data))
	data = data[b.offset("offset", offset, 0, size):]
	limit := min(int(b.offset("length", length, size, size)), len(data))
	codec := b.optionalCodec(name)
	s, ok := call.Argument(0).(goja.String)
	if !ok {
		panic(b.NewError("TypeError", "ERR_INVALID_ARG_TYPE", "argument must be a string"))
	}
	return b.VM.ToValue(copy(data, codec.Fit(codec.Bytes(codec.Head(s, limit)), limit)))
}

func (b *buffers) fill(call goja.FunctionCall) goja.Value {
	data, none := b.this(call), goja.Undefined()
	value, offset, end, name := call.Argument(0), call.Argument(1), call.Argument(2), call.Argument(3)
	if goja.IsString(value) {
		if goja.IsUndefined(offset) || goja.IsString(offset) {
			offset, name = none, offset
		} else if goja.IsString(end) {
			end, name = none, end
		}
	}
	if goja.IsUndefined(offset) {
		end = none
	}
	size := int64(len(data))
	if from, to := b.offset("offset", offset, 0, maxLength), b.offset("end", end, size, size); from < to {
		repeat(data[from:to], b.pattern(value, name))
	}
	return call.This
}

// pattern returns the bytes, at least one, that filling with value repeats.
func (b *buffers) pattern(value, name goja.Value) []byte {
	data, ok := b.Bytes(value)
	if s, isString := value.(goja.String); isString {
		if name.ToBoolean() && !goja.IsString(name) {
			panic(b.InvalidType("encoding", "of type string", name))
		}
		if data = b.optionalCodec(name).Bytes(s); s.Length() == 0 {
			return []byte{0}
		}
	} else if !ok {
		return []byte{lowByte(value)}
	}
	if len(data) == 0 {
		panic(b.InvalidValue("value", "is invalid", value))
	}
	return data
}

func lowByte(v goja.Value) byte {
	n := math.Mod(v.ToFloat(), 256)
	if math.IsNaN(n) {
		return 0
	}
	return byte(int(n))
}

func repeat(data, pattern []byte) {
	for n := copy(data, pattern); n < len(data); {
		n += copy(data[n:], data[:n])
	}
}

func (b *buffers) copy(call goja.FunctionCall) goja.Value {
	source := b.this(call)
	target, ok := b.Bytes(call.Argument(0))
	if !ok {
		panic(b.InvalidType("target", anyUint8Array, call.Argument(0)))
	}
	position := func(name string, v goja.Value, fallback int, limit float64) int64 {
		if goja.IsUndefined(v) {
			return int64(fallback)
		}
		n := math.Floor(v.ToFloat())
		switch {
		case math.IsNaN(n) || math.IsInf(n, 0):
			return 0
		case n >= 0 && n <= limit:
			return int64(min(n, maxLength))
		case math.IsInf(limit, 0):
			panic(b.OutOfRange(name, ">= 0", b.VM.ToValue(n)))
		}
		panic(b.OutOfRange(name, between(int64(limit)), b.VM.ToValue(n)))
	}
	at := position("targetStart", call.Argument(1), 0, math.Inf(1))
	start := position("sourceStart", call.Argument(2), 0, float64(len(source)))
	end := position("sourceEnd", call.Argument(3), len(source), math.Inf(1))
	return b.VM.ToValue(copy(section(target, at, maxLength), section(source, start, end)))
}

// section is data[start:end], cut to what exists. Neither bound is negative.
func section(data []byte, start, end int64) []byte {
	end = min(end, int64(len(data)))
	return data[min(start, end):end]
}

func (b *buffers) compare(call goja.FunctionCall) goja.Value {
	part := func(name string, data []byte, i int) []byte {
		size := int64(len(data))
		return section(data, b.offset(name+"Start", call.Argument(i), 0, maxLength), b.offset(name+"End", call.Argument(i+1), size, size))
	}
	target := part("target", b.uint8Array("target", call.Argument(0)), 1)
	return b.VM.ToValue(bytes.Compare(part("source", b.this(call), 3), target))
}

func (b *buffers) swap(size int) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		data := b.this(call)
		if len(data)%size != 0 {
			panic(b.NewError("RangeError", "ERR_INVALID_BUFFER_SIZE", "Buffer size must be a multiple of "+itoa(int64(8*size))+"-bits"))
		}
		for word := range slices.Chunk(data, size) {
			slices.Reverse(word)
		}
		return call.This
	}
}

// search is indexOf, or lastIndexOf if forward is false.
func (b *buffers) search(call goja.FunctionCall, forward bool) int {
	data := b.this(call)
	value, offset, end, name := call.Argument(0), call.Argument(1), goja.Undefined(), call.Argument(2)
	if goja.IsString(offset) {
		offset, name = goja.Undefined(), offset
	} else if goja.IsNumber(name) {
		end, name = name, call.Argument(3)
	}
	needle, wide := b.needle(value, name)

	from := math.Trunc(offset.ToFloat())
	switch {
	case math.IsNaN(from) && forward:
		from = 0
	case math.IsNaN(from):
		from = float64(len(data))
	case from < 0:
		from += float64(len(data))
	}
	data = data[:clamp(end, len(data), len(data))]
	start := int(max(0, min(from, float64(len(data)))))
	switch {
	case len(needle) == 0:
		return start
	case from < 0 && !forward, forward && start+len(needle) > len(data):
		return -1
	case wide:
		return searchUnits(data, needle, start, forward)
	case !forward:
		return bytes.LastIndex(data[:min(start+len(needle), len(data))], needle)
	}
	if i := bytes.Index(data[start:], needle); i >= 0 {
		return start + i
	}
	return -1
}

// needle returns the bytes to look for, and whether they are UTF-16 code units.
func (b *buffers) needle(value, name goja.Value) (data []byte, wide bool) {
	if goja.IsNumber(value) {
		return []byte{lowByte(value)}, false
	}
	if s, ok := value.(goja.String); ok {
		codec := b.codec(name)
		return codec.Bytes(s), codec == encoding.UTF16
	}
	data, ok := b.asUint8Array(value)
	if !ok {
		panic(b.InvalidType("value", "one of type number or string or "+anyUint8Array, value))
	}
	codec, _ := encoding.Lookup(name.String())
	return data, codec == encoding.UTF16
}

// searchUnits finds needle only at even positions.
func searchUnits(data, needle []byte, start int, forward bool) int {
	needle, start = needle[:len(needle)&^1], start&^1
	if len(needle) == 0 {
		return -1
	}
	for forward {
		i := bytes.Index(data[start:], needle)
		if i < 0 {
			return -1
		}
		if i%2 == 0 {
			return start + i
		}
		start += i + 1
	}
	for end := min(start+len(needle), len(data)); ; {
		i := bytes.LastIndex(data[:end], needle)
		if i < 0 || i%2 == 0 {
			return i
		}
		end = i - 1 + len(needle)
	}
}
