package process

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

var inputSource = realm.Embedded(files, "input.js", "process/input")

// An input is one run's standard input. It has at most one call with the host, and that
// only while the script wants data, since a call holds the run open.
type input struct {
	*process
	script *goja.Object // the exports of input.js, once process.stdin is used

	start *loop.Timer // makes the call, unless the script changes its mind in this turn
	call  *loop.Call
	held  *wire.Reply // what came while the call was being taken back
}

func (p *process) stdin() *input {
	if p.input == nil {
		p.input = &input{process: p}
	}
	return p.input
}

func (in *input) readable() goja.Value {
	if in.script == nil {
		in.connect()
		in.script = in.Evaluate(inputSource, map[string]realm.Native{"want": func(call goja.FunctionCall) goja.Value {
			if in != in.input && call.Argument(0).ToBoolean() {
				panic(in.NewError("Error", "EBADF", "this process.stdin belongs to an earlier run"))
			}
			in.want(call.Argument(0).ToBoolean())
			return goja.Undefined()
		}})
	}
	return in.script.Get("stdin")
}

// want asks for one chunk, or takes the request back. in may be nil.
func (in *input) want(on bool) {
	switch {
	case in == nil:
	case !on:
		in.stop()
	case in.start == nil:
		in.start = in.Loop.Immediately(func() {
			if in.held != nil {
				in.deliver(in.held)
			} else {
				in.call = in.Loop.Call(wire.Call{Service: wire.Stdin}, in.deliver)
			}
		})
	}
}

func (in *input) stop() {
	if in.start != nil {
		in.start.Stop()
	}
	if in.call != nil {
		if reply := in.call.Recall(); reply != nil && reply.Fault.Code != "EINTR" {
			in.held = reply
		}
	}
	in.start, in.call = nil, nil
}

func (in *input) deliver(reply *wire.Reply) {
	in.start, in.call, in.held = nil, nil, nil
	if reply.Fault.Code != "" {
		in.Call(in.script.Get("fail"), goja.Undefined(), in.FaultError("Error", reply, nil))
	} else {
		in.Call(in.script.Get("take"), goja.Undefined(), in.chunkOf(reply))
	}
}

func (in *input) readSync() goja.Value {
	defer in.want(in.start != nil) // the stream's request goes behind this one
	in.stop()
	reply := in.held
	if in.held = nil; reply == nil {
		reply = in.Loop.CallSync(wire.Call{Service: wire.Stdin})
	}
	switch {
	case reply == nil:
		in.End(realm.ErrInterrupted)
		return goja.Null()
	case reply.Fault.Code != "":
		panic(in.FaultError("Error", reply, in.Site()))
	}
	return in.chunkOf(reply)
}

func (in *input) chunkOf(reply *wire.Reply) goja.Value {
	if len(reply.Body) == 0 {
		return goja.Null()
	}
	return in.Construct(in.Library("buffer").Get("View"), in.VM.ToValue(in.VM.NewArrayBuffer(reply.Body)))
}
