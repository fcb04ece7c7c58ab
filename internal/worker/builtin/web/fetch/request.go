package fetch

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/loop"
)

// A request is the worker's end of one that the host makes. Its handle means
// something only in the run that began it.
type request struct {
	natives
	loop   *loop.Loop // that run's
	site   []goja.StackFrame
	handle int // 0 until the first reply
	closed bool
	calls  [wire.FetchClose]*loop.Call // the unanswered ones, by operation
}

// send(method, url, headers, body, redirect, once, fulfil, reject) begins a request, which is an
// upload if body is undefined. Headers go both ways as one list of names and values. It returns
// the request's link, whose methods read, write and response also end in fulfil and reject.
func (n natives) send(call goja.FunctionCall) goja.Value {
	// One byte too many is enough for the host to refuse a method or a URL.
	args := wire.FetchRequest{
		Method:   plaintext.Clip(call.Argument(0).String(), wire.MaxMethod+1),
		URL:      plaintext.Clip(call.Argument(1).String(), wire.MaxURL+1),
		Redirect: wire.RedirectMode(min(max(call.Argument(4).ToInteger(), 0), int64(wire.RedirectError))),
		Once:     call.Argument(5).ToBoolean(),
		Kept:     n.Job.Session || n.Job.Task == wire.Load || n.Job.Task == wire.CallExport,
	}
	if goja.IsUndefined(call.Argument(3)) {
		args.Op = wire.FetchUpload
	}
	args.Headers, args.HeadersOmitted = n.headerLines(call.Argument(2).ToObject(n.VM))
	body, _ := n.content(call.Argument(3))
	if size := int64(len(body)); size > n.Job.DataSize {
		body, args.OmittedBodySize = nil, size
	}
	r := &request{natives: n, loop: n.Loop, site: n.Site()}
	r.ask(&args, body, call.Argument(6), call.Argument(7))

	link := n.VM.CreateObject(nil)
	method := func(name string, do func(goja.FunctionCall)) {
		n.Put(link, name, n.Function(name, 0, func(call goja.FunctionCall) goja.Value {
			do(call)
			return goja.Undefined()
		}))
	}
	method("read", func(call goja.FunctionCall) {
		r.ask(&wire.FetchRequest{Op: wire.FetchRead, Whole: call.Argument(0).ToBoolean()}, nil, call.Argument(1), call.Argument(2))
	})
	method("write", func(call goja.FunctionCall) {
		chunk, _ := n.content(call.Argument(0))
		r.ask(&wire.FetchRequest{Op: wire.FetchWrite}, bytes.Clone(chunk), call.Argument(1), call.Argument(2)) // it may wait for its turn
	})
	method("response", func(call goja.FunctionCall) {
		r.ask(&wire.FetchRequest{Op: wire.FetchAwait}, nil, call.Argument(0), call.Argument(1))
	})
	method("check", func(goja.FunctionCall) { r.check() })
	method("close", func(goja.FunctionCall) { r.close() })
	return link
}

func (r *request) check() {
	if r.loop != r.Loop {
		err := r.NewError("TypeError", "ERR_NET_CLOSED", "the response's body was closed when the run that fetched it ended")
		r.SetHint(err, "Read the body in the run that fetches it, and keep what it holds.")
		panic(err)
	}
}

// ask calls the host. fulfil gets whether the request is still open, the bytes that
// came, and with a response its status and status text, the headers and the last URL.
func (r *request) ask(args *wire.FetchRequest, body []byte, fulfil, reject goja.Value) {
	if r.check(); r.closed {
		return
	}
	op := args.Op
	args.Handle = r.handle
	r.calls[op] = r.Loop.Call(wire.Call{Service: wire.Network, Args: wire.Marshal(args), Body: body}, func(reply *wire.Reply) {
		if r.calls[op] = nil; r.handle == 0 {
			r.handle = reply.ID
		}
		switch {
		case r.closed:
		case reply.Fault.Code != "":
			r.Call(reject, goja.Undefined(), r.failure(reply, op))
		default:
			r.Call(fulfil, goja.Undefined(), r.result(reply)...)
		}
	})
}

// close gives the request up. No callback follows.
func (r *request) close() {
	if r.closed || r.loop != r.Loop {
		return
	}
	r.closed = true
	for _, call := range r.calls {
		if call == nil {
			continue
		}
		if r.handle != 0 {
			call.Abort()
		} else if reply := call.Recall(); reply != nil && reply.Fault.Code == "" { // too late: its body may be open
			r.handle = reply.ID
		}
	}
	if r.handle != 0 {
		args := wire.FetchRequest{Op: wire.FetchClose, Handle: r.handle}
		r.Loop.Call(wire.Call{Service: wire.Network, Args: wire.Marshal(&args)}, func(*wire.Reply) {})
	}
}

func (n natives) headerLines(list *goja.Object) (lines []wire.HTTPHeader, omitted bool) {
	var texts []string
	size := 0
	n.VM.ForOf(list, func(v goja.Value) bool {
		s := encoding.String(n.Realm, v)
		size += s.Length()
		if omitted = size > wire.MaxHeaderSize || len(texts) == 2*wire.MaxHeaders; !omitted {
			texts = append(texts, string(encoding.Latin1.Bytes(s)))
		}
		return !omitted
	})
	for i := 0; !omitted && i+1 < len(texts); i += 2 {
		lines = append(lines, wire.HTTPHeader{Name: texts[i], Value: texts[i+1]})
	}
	return lines, omitted
}

func (n natives) result(reply *wire.Reply) []goja.Value {
	var result wire.FetchResponse
	if err := wire.Unmarshal(reply.Result, &result); err != nil {
		panic(n.NewError("TypeError", "", "fetch failed: "+err.Error()))
	}
	values := []goja.Value{n.VM.ToValue(result.Open), n.VM.ToValue(n.VM.NewArrayBuffer(reply.Body))}
	if result.Status == 0 {
		return values
	}
	var headers []any
	for _, h := range result.Headers {
		headers = append(headers, h.Name, encoding.Latin1.Text(n.VM, []byte(h.Value)))
	}
	return append(values, n.VM.ToValue(result.Status), n.VM.ToValue(result.StatusText), n.VM.NewArray(headers...), n.VM.ToValue(result.Location))
}

// failure returns what to reject with. As in Node, a network error reads "fetch failed",
// or in a body "terminated", and has the reason as its cause; a refusal says why at once.
func (r *request) failure(reply *wire.Reply, op wire.FetchOp) *goja.Object {
	cause := r.NewError("Error", reply.Fault.Code, reply.Fault.Message)
	r.SetStack(cause, r.site)
	if fault := &reply.Fault; !fault.Denied {
		if fault.Message, fault.Hint = "fetch failed", "The cause: "+fault.Message+"."; op == wire.FetchRead {
			fault.Message = "terminated"
		}
	}
	err := r.FaultError("TypeError", reply, r.site)
	r.Define(err, "cause", cause)
	return err
}
