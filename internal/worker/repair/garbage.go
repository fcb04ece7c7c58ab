package repair

import (
	"math"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// MakeRoom is told of an allocation whose size a script chooses, before it is made. goja has
// no such hook. A worker process sets it before its first job; in the host's it does nothing.
var MakeRoom = func(size int64) {}

// announce passes on the size of count items. Reading any count but a number could run script code.
func announce(count goja.Value, each int64) {
	if goja.IsNumber(count) {
		MakeRoom(min(count.ToInteger(), math.MaxInt32) * min(each, math.MaxInt32))
	}
}

func roomFor(elementSize int64) peek.Amendment {
	return peek.BeforeNew(func(args []goja.Value) {
		if len(args) == 0 {
			return
		}
		if peek.KindOf(args[0]) == peek.TypedArray {
			MakeRoom(int64(peek.ViewLength(args[0].(*goja.Object))) * elementSize)
		}
		announce(args[0], elementSize)
	})
}

var roomToPad = before(func(call goja.FunctionCall) { announce(call.Argument(0), unitSize) })

// repeat makes a long run of a short ASCII text in blocks. goja appends one copy at a time.
func repeat(vm *goja.Runtime, engine realm.Native) realm.Native {
	const short, block = 16, 64
	times := func(s goja.Value, n int64) goja.String {
		return engine(goja.FunctionCall{This: s, Arguments: []goja.Value{vm.ToValue(n)}}).(goja.String)
	}
	return func(call goja.FunctionCall) goja.Value {
		s, ok := call.This.(goja.String)
		if !ok || !goja.IsNumber(call.Argument(0)) {
			return engine(call)
		}
		announce(call.Argument(0), unitSize*int64(s.Length()))
		n := call.Argument(0).ToInteger()
		if n < block*block || n > math.MaxInt32/short || s.Length() > short || peek.TextOf(s).ASCII() == nil {
			return engine(call)
		}
		return times(times(s, block), n/block+1).Substring(0, int(n)*s.Length()) // which copies nothing
	}
}

// join builds a long text of strings at its final size. goja grows it step by step,
// which makes four times its size in garbage.
func join(vm *goja.Runtime, engine realm.Native) realm.Native {
	const long = 1 << 20
	comma := vm.ToValue(",").(goja.String)
	return func(call goja.FunctionCall) goja.Value {
		separator, ok := call.Argument(0).(goja.String)
		if goja.IsUndefined(call.Argument(0)) {
			separator, ok = comma, true
		}
		list, plain := peek.ListOf(call.This)
		if !ok || !plain {
			return engine(call)
		}
		length := -separator.Length()
		for _, v := range list.Elements() {
			s, ok := v.(goja.String)
			if !ok {
				return engine(call)
			}
			length += separator.Length() + s.Length()
		}
		if length < long {
			return engine(call)
		}
		MakeRoom(unitSize * int64(length))
		var text goja.StringBuilder
		text.Grow(length)
		for i, v := range list.Elements() {
			if i > 0 {
				text.WriteString(separator)
			}
			text.WriteString(v.(goja.String))
		}
		return text.String()
	}
}

// unitSize is the most that a string takes for each unit.
const unitSize = 2
