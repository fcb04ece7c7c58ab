package process

import (
	"cmp"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/encoding"
)

// stream makes process.stdout or process.stderr. Like a pipe in Node, it has no
// isTTY. It never fills up or fails, so its listeners are never called.
func (p *process) stream(stderr bool) goja.Value {
	o, fd := p.VM.NewObject(), 1
	if stderr {
		fd = 2
	}
	p.Put(o, "fd", p.VM.ToValue(fd))
	p.Put(o, "writable", p.VM.ToValue(true))
	var unfinished string // the host takes only whole characters
	p.OnRetire(func() { unfinished = "" })
	p.method(o, "write", func(call goja.FunctionCall) goja.Value {
		text := unfinished + string(p.chunk(call.Argument(0), call.Argument(1)))
		end := wholeCharacters(text)
		p.Print(stderr, text[:end])
		unfinished = text[end:]
		for _, fn := range []goja.Value{call.Argument(1), call.Argument(2)} {
			if _, ok := goja.AssertFunction(fn); ok {
				p.NextTick(func() { p.Call(fn, goja.Undefined(), goja.Null()) })
				break
			}
		}
		return p.VM.ToValue(true)
	})
	for _, name := range []string{"on", "once", "off", "addListener", "removeListener"} {
		p.method(o, name, func(goja.FunctionCall) goja.Value { return o })
	}
	return o
}

// wholeCharacters returns the length of text without a last character that has only begun.
func wholeCharacters(text string) int {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if !utf8.FullRuneInString(text[i:]) {
			return i
		}
	}
	return len(text)
}

func (p *process) chunk(v, encodingName goja.Value) []byte {
	if goja.IsNull(v) {
		panic(p.NewError("TypeError", "ERR_STREAM_NULL_VALUES", "May not write null values to stream"))
	}
	s, ok := v.(goja.String)
	if !ok {
		data, ok := p.Bytes(v)
		if !ok {
			panic(p.InvalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", v))
		}
		return data
	}
	codec := encoding.UTF8
	if goja.IsString(encodingName) && encodingName.ToBoolean() {
		if codec, ok = encoding.Lookup(encodingName.String()); !ok {
			panic(p.NewError("TypeError", "ERR_UNKNOWN_ENCODING", "Unknown encoding: "+encodingName.String()))
		}
	}
	return codec.Bytes(s)
}

// emitWarning takes an error, or a text followed by a type and a code or by options.
func (p *process) emitWarning(call goja.FunctionCall) goja.Value {
	warning, ok := call.Argument(0).(*goja.Object)
	switch {
	case goja.IsString(call.Argument(0)):
		kind, code, detail := textOf(call.Argument(1)), textOf(call.Argument(2)), ""
		if options, ok := call.Argument(1).(*goja.Object); ok {
			kind, code, detail = textOf(options.Get("type")), textOf(options.Get("code")), textOf(options.Get("detail"))
		}
		warning = p.NewError("Error", code, call.Argument(0).String())
		p.Put(warning, "name", p.VM.ToValue(cmp.Or(kind, "Warning")))
		if detail != "" {
			p.Put(warning, "detail", p.VM.ToValue(detail))
		}
		p.SetStack(warning, p.Site())
	case !ok || warning.ClassName() != "Error":
		panic(p.InvalidType("warning", "of type string or an instance of Error", call.Argument(0)))
	}
	p.NextTick(func() {
		text := "(node:1) "
		if code := textOf(warning.Get("code")); code != "" {
			text += "[" + code + "] "
		}
		text += warning.String() + "\n"
		if detail := textOf(warning.Get("detail")); detail != "" {
			text += detail + "\n"
		}
		p.Print(true, text)
		p.emit("warning", warning)
	})
	return goja.Undefined()
}

// textOf returns v if it is a string, and otherwise "".
func textOf(v goja.Value) string {
	if v == nil || !goja.IsString(v) {
		return ""
	}
	return v.String()
}
