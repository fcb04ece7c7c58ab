package buffer

import (
	"math"
	"math/big"
	"strings"

	"github.com/dop251/goja"
)

type numberKind uint8

const (
	unsigned numberKind = iota
	signed
	float
)

// A layout is how a number lies in memory. Integers of 8 bytes are BigInts.
type layout struct {
	kind      numberKind
	size      int // 0: the caller gives it, after the offset
	bigEndian bool
}

func (b *buffers) installNumbers(p *goja.Object) {
	install := func(name string, l layout) {
		b.method(p, "read"+name, 0, func(call goja.FunctionCall) goja.Value { return b.readNumber(call, l) })
		b.method(p, "write"+name, 1, func(call goja.FunctionCall) goja.Value { return b.writeNumber(call, l) })
		if l.kind == unsigned {
			alias := strings.Replace(name, "UInt", "Uint", 1)
			b.Put(p, "read"+alias, p.Get("read"+name))
			b.Put(p, "write"+alias, p.Get("write"+name))
		}
	}
	install("UInt8", layout{unsigned, 1, false})
	install("Int8", layout{signed, 1, false})
	for _, n := range [...]struct {
		name string
		kind numberKind
		size int
	}{
		{"UInt", unsigned, 0}, {"UInt16", unsigned, 2}, {"UInt32", unsigned, 4}, {"BigUInt64", unsigned, 8},
		{"Int", signed, 0}, {"Int16", signed, 2}, {"Int32", signed, 4}, {"BigInt64", signed, 8},
		{"Float", float, 4}, {"Double", float, 8},
	} {
		install(n.name+"LE", layout{n.kind, n.size, false})
		install(n.name+"BE", layout{n.kind, n.size, true})
	}
}

// shift is the place in the number of byte i.
func (l layout) shift(i int) int {
	if l.bigEndian {
		i = l.size - 1 - i
	}
	return 8 * i
}

// position returns v, which must be an integer from least to most.
func (b *buffers) position(name string, v goja.Value, least, most int) int {
	switch n := b.number(name, v); {
	case n != math.Floor(n):
		panic(b.OutOfRange(name, "an integer", v))
	case most < 0:
		panic(b.NewError("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds"))
	case n < float64(least) || n > float64(most):
		panic(b.OutOfRange(name, ">= "+itoa(int64(least))+" and <= "+itoa(int64(most)), v))
	default:
		return int(n)
	}
}

// locate completes l, and returns the offset, from the arguments from first on.
func (b *buffers) locate(call goja.FunctionCall, first int, l *layout) goja.Value {
	offset := call.Argument(first)
	if l.size == 0 {
		l.size = b.position("byteLength", call.Argument(first+1), 1, 6)
	} else if goja.IsUndefined(offset) {
		return b.VM.ToValue(0)
	}
	return offset
}

func (b *buffers) readNumber(call goja.FunctionCall, l layout) goja.Value {
	data, offset := b.this(call), b.locate(call, 0, &l)
	at := b.position("offset", offset, 0, len(data)-l.size)
	var bits uint64
	for i := range l.size {
		bits |= uint64(data[at+i]) << l.shift(i)
	}
	switch spare := 64 - 8*l.size; {
	case l.kind == float && l.size == 4:
		return b.VM.ToValue(float64(math.Float32frombits(uint32(bits))))
	case l.kind == float:
		return b.VM.ToValue(math.Float64frombits(bits))
	case l.kind == signed && l.size == 8:
		return b.VM.ToValue(big.NewInt(int64(bits)))
	case l.kind == signed:
		return b.VM.ToValue(int64(bits<<spare) >> spare)
	case l.size == 8:
		return b.VM.ToValue(new(big.Int).SetUint64(bits))
	}
	return b.VM.ToValue(int64(bits))
}

func (b *buffers) writeNumber(call goja.FunctionCall, l layout) goja.Value {
	data, offset := b.this(call), b.locate(call, 1, &l)
	var bits uint64
	switch value := call.Argument(0); {
	case l.kind != float && l.size == 8:
		bits = b.bigIntBits(value, l)
	case goja.IsBigInt(value):
		panic(b.NewError("TypeError", "", "Cannot convert a BigInt value to a number"))
	case l.kind == float:
		bits = floatBits(value.ToFloat(), l)
	default:
		bits = b.integerBits(value.ToFloat(), l)
	}
	at := b.position("offset", offset, 0, len(data)-l.size)
	for i := range l.size {
		data[at+i] = byte(bits >> l.shift(i))
	}
	return b.VM.ToValue(at + l.size)
}

func floatBits(n float64, l layout) uint64 {
	if math.IsNaN(n) {
		n = math.Float64frombits(0x7ff8 << 48) // Node's NaN; Go's has another bit set
	}
	if l.size == 4 {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(n)
}

func (b *buffers) integerBits(n float64, l layout) uint64 {
	least, most := int64(0), int64(1)<<(8*l.size)-1
	if l.kind == signed {
		least, most = -most/2-1, most/2
	}
	if n < float64(least) || n > float64(most) {
		expected := ">= " + itoa(least) + " and <= " + itoa(most)
		if l.size > 4 {
			expected = l.powerRange("")
		}
		panic(b.OutOfRange("value", expected, b.VM.ToValue(n)))
	}
	if math.IsNaN(n) {
		return 0
	}
	return uint64(int64(n))
}

func (b *buffers) bigIntBits(value goja.Value, l layout) uint64 {
	if !goja.IsBigInt(value) {
		panic(b.NewError("TypeError", "", "Cannot mix BigInt and other types, use explicit conversions"))
	}
	switch n, _ := value.Export().(*big.Int); {
	case l.kind == signed && n.IsInt64():
		return uint64(n.Int64())
	case l.kind == unsigned && n.IsUint64():
		return n.Uint64()
	}
	panic(b.OutOfRange("value", l.powerRange("n"), value))
}

// powerRange words the range of a wide integer. suffix follows each number.
func (l layout) powerRange(suffix string) string {
	power := func(exponent int) string { return "2" + suffix + " ** " + itoa(int64(exponent)) + suffix }
	if l.kind == signed {
		return ">= -(" + power(8*l.size-1) + ") and < " + power(8*l.size-1)
	}
	return ">= 0" + suffix + " and < " + power(8*l.size)
}
