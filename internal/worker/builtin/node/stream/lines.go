package stream

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A splitter cuts UTF-8 into lines as readline does: at \n, \r\n, \r, U+2028 and U+2029.
type splitter struct {
	rest []byte // the line that has yet to end
	// afterReturn is whether the last byte was \r, so that a \n next ends no line.
	afterReturn bool
}

// maxIdle bounds the memory that a splitter keeps once a long line has gone.
const maxIdle = 1 << 20

// write gives emit each line that data completes. A line is valid only during the call.
func (s *splitter) write(data []byte, emit func(line []byte)) {
	if len(data) == 0 {
		return
	}
	if s.afterReturn && data[0] == '\n' {
		data = data[1:]
	}
	text, start := append(s.rest, data...), 0
	for i := len(s.rest); i < len(text); i++ {
		switch c := text[i]; {
		case c > '\r' && c < 0xa8:
		case c == '\n' && i > 0 && text[i-1] == '\r':
			start = i + 1
		case c == '\n' || c == '\r':
			emit(text[start:i])
			start = i + 1
		case (c == 0xa8 || c == 0xa9) && bytes.HasSuffix(text[start:i], []byte("\xe2\x80")):
			emit(text[start : i-2])
			start = i + 1
		}
	}
	s.afterReturn = bytes.HasSuffix(data, []byte("\r"))
	switch {
	case start == 0:
		s.rest = text
	case cap(text) > maxIdle:
		s.rest = bytes.Clone(text[start:])
	default:
		s.rest = append(text[:0], text[start:]...)
	}
}

// newSplitter gives readline.js an object with two methods. write(chunk, late) gives the lines that
// a string or bytes complete, where late parts a first \n from a \r before it. end() gives what is left.
// Each line is a copy, so one that a script keeps does not keep its chunk.
func newSplitter(r *realm.Realm) *goja.Object {
	var s splitter
	o := r.VM.CreateObject(nil)
	r.Put(o, "write", r.Function("write", 2, func(call goja.FunctionCall) goja.Value {
		data, ok := r.Bytes(call.Argument(0))
		if !ok {
			data = []byte(call.Argument(0).String())
		}
		s.afterReturn = s.afterReturn && !call.Argument(1).ToBoolean()
		var lines []any
		s.write(data, func(line []byte) { lines = append(lines, encoding.UTF8.Text(r.VM, line)) })
		return r.VM.NewArray(lines...)
	}))
	r.Put(o, "end", r.Function("end", 0, func(goja.FunctionCall) goja.Value {
		rest := s.rest
		s = splitter{}
		return encoding.UTF8.Text(r.VM, rest)
	}))
	return o
}

// readyItem gives a quicker form of value => Promise.resolve({ done: false, value }).
func readyItem(r *realm.Realm) realm.Native {
	notDone := r.VM.ToValue(false)
	return func(call goja.FunctionCall) goja.Value {
		item := r.VM.NewObject()
		peek.Define(item, []peek.Member{{Name: "done", Value: notDone}, {Name: "value", Value: call.Argument(0)}})
		return peek.Fulfilled(r.VM, r.Intrinsic("Promise.prototype").(*goja.Object), item)
	}
}
