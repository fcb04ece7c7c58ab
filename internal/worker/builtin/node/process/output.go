package process

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var outputSource = realm.Embedded(files, "output.js", "process/output")

// An output is process.stdout or process.stderr. Like a pipe in Node, it has no isTTY.
// It starts with only write, which needs nothing compiled. Its prototype is a proxy that
// makes it a Writable when anything else is asked of it.
type output struct {
	*process
	stderr bool
	object *goja.Object
	class  *goja.Object // the exports of output.js, once the object is a Writable
}

func (p *process) stream(stderr bool) goja.Value {
	s, fd := &output{process: p, stderr: stderr}, 1
	if stderr {
		fd = 2
	}
	get := func(receiver, key goja.Value) goja.Value {
		return p.Call(p.Intrinsic("Reflect.get"), goja.Undefined(), s.promote(), key, receiver)
	}
	s.object = p.VM.CreateObject(p.VM.ToValue(p.VM.NewProxy(p.VM.NewObject(), &goja.ProxyTrapConfig{
		GetPrototypeOf: func(*goja.Object) *goja.Object {
			s.promote()
			return s.prototype()
		},
		Has:    func(_ *goja.Object, name string) bool { return !ofTerminal(name) && s.promote().Get(name) != nil },
		GetSym: func(_ *goja.Object, key *goja.Symbol, receiver goja.Value) goja.Value { return get(receiver, key) },
		Get: func(_ *goja.Object, name string, receiver goja.Value) goja.Value {
			if ofTerminal(name) {
				return goja.Undefined()
			}
			return get(receiver, p.VM.ToValue(name))
		},
	})).ToObject(p.VM))
	p.Put(s.object, "fd", p.VM.ToValue(fd))
	p.Define(s.object, "write", p.Function("write", 3, s.write))
	return s.object
}

// ofTerminal reports whether name is what scripts ask for to learn if they write to a terminal.
func ofTerminal(name string) bool {
	return slices.Contains([]string{"isTTY", "columns", "rows", "hasColors", "getColorDepth"}, name)
}

// promote makes the object a Writable. It returns where the lookup that brought that about goes on.
func (s *output) promote() *goja.Object {
	if s.class != nil {
		return s.prototype()
	}
	s.class = s.Evaluate(outputSource, map[string]realm.Native{"print": s.print})
	if err := s.object.SetPrototype(s.prototype()); err != nil {
		s.class = nil
		panic(err)
	}
	open := func() { s.Call(s.class.Get("open"), goja.Undefined(), s.object) }
	open()
	s.OnResume(func() { _ = s.VM.Try(open) }) // an earlier run may have left it corked; it fails only if the script froze it
	return s.object
}

func (s *output) prototype() *goja.Object { return s.class.Get("prototype").ToObject(s.VM) }

func (s *output) write(call goja.FunctionCall) goja.Value {
	if s.class != nil {
		return s.Call(s.class.Get("write"), s.object, call.Arguments...)
	}
	s.print(call)
	for _, fn := range []goja.Value{call.Argument(1), call.Argument(2)} {
		if _, ok := goja.AssertFunction(fn); ok {
			s.NextTick(func() { s.Call(fn, goja.Undefined(), goja.Null()) })
			break
		}
	}
	return s.VM.ToValue(true)
}

func (s *output) print(call goja.FunctionCall) goja.Value {
	s.Print(s.stderr, string(s.chunk(call.Argument(0), call.Argument(1))))
	return goja.Undefined()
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
