// Package fetch gives scripts fetch, Headers, Request and Response. Nothing here
// decides what a script may reach: the host judges every request.
package fetch

import (
	"bytes"
	_ "embed" // for the JavaScript sources

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/encoding"
	"github.com/sandbox/sandbox/internal/worker/builtin/eventtarget"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed headers.js
	headersText string
	//go:embed fetch.js
	fetchText string

	headersSource = realm.Source{Name: "fetch/headers", Text: headersText}
	fetchSource   = realm.Source{Name: "fetch", Text: fetchText}
)

// Library is fetch and its classes. It loads the URL class only for a URL that
// may need normalising, and the abort classes only for a signal.
var Library = realm.Library{Name: "fetch", Globals: []string{"fetch", "Headers", "Request", "Response"}, Load: load}

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	headers := r.Evaluate(&headersSource, map[string]realm.Native{"publish": n.publish})
	return r.Evaluate(&fetchSource, map[string]realm.Native{
		"headers": func(goja.FunctionCall) goja.Value { return headers },
		"loaded":  func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(r.Loaded(call.Argument(0).String())) },
		"publish": n.publish, "copy": n.copy, "text": n.text, "send": n.send,
	})
}

func (n natives) publish(call goja.FunctionCall) goja.Value {
	eventtarget.Publish(n.Realm, call.Argument(0).ToObject(n.VM))
	return goja.Undefined()
}

// content returns the bytes of a string, a buffer or a view, which must not be changed.
func (n natives) content(v goja.Value) ([]byte, bool) {
	if goja.IsString(v) {
		return []byte(v.String()), true
	}
	return n.Bytes(v)
}

// copy returns a new ArrayBuffer with a value's content, or undefined if it has none.
func (n natives) copy(call goja.FunctionCall) goja.Value {
	data, ok := n.content(call.Argument(0))
	if !ok {
		return goja.Undefined()
	}
	return n.VM.ToValue(n.VM.NewArrayBuffer(append([]byte{}, data...)))
}

func (n natives) text(call goja.FunctionCall) goja.Value {
	data, _ := n.content(call.Argument(0))
	return encoding.UTF8.Text(n.VM, bytes.TrimPrefix(data, []byte("\ufeff")))
}

// send(method, url, headers, body, redirect, fulfil, reject) calls the host, and
// returns a function that aborts the call. Headers go both ways as one list of
// names and values.
func (n natives) send(call goja.FunctionCall) goja.Value {
	// One byte too many is enough for the host to refuse a method or a URL.
	args := wire.FetchRequest{
		Method:   clip(call.Argument(0).String(), wire.MaxMethod+1),
		URL:      clip(call.Argument(1).String(), wire.MaxURL+1),
		Redirect: wire.RedirectMode(min(max(call.Argument(4).ToInteger(), 0), int64(wire.RedirectError))),
	}
	args.Headers, args.HeadersOmitted = n.headerLines(call.Argument(2).ToObject(n.VM))
	body, _ := n.content(call.Argument(3))
	if size := int64(len(body)); size > n.Job.DataSize {
		body, args.OmittedBodySize = nil, size
	}
	site, fulfil, reject := n.Site(), call.Argument(5), call.Argument(6)
	pending := n.Loop.Call(wire.Call{Service: wire.Network, Args: wire.Marshal(&args), Body: body}, func(reply *wire.Reply) {
		if reply.Fault.Code != "" {
			n.Call(reject, goja.Undefined(), n.failure(reply, site))
		} else {
			n.Call(fulfil, goja.Undefined(), n.response(reply)...)
		}
	})
	return n.Function("abort", 0, func(goja.FunctionCall) goja.Value {
		pending.Abort()
		return goja.Undefined()
	})
}

func clip(s string, limit int) string { return s[:min(len(s), limit)] }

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

// response returns the status, its text, the headers, the body and the last URL.
func (n natives) response(reply *wire.Reply) []goja.Value {
	var result wire.FetchResponse
	if err := wire.Unmarshal(reply.Result, &result); err != nil {
		panic(n.NewError("TypeError", "", "fetch failed: "+err.Error()))
	}
	var headers []any
	for _, h := range result.Headers {
		headers = append(headers, h.Name, encoding.Latin1.Text(n.VM, []byte(h.Value)))
	}
	return []goja.Value{
		n.VM.ToValue(result.Status), n.VM.ToValue(result.StatusText), n.VM.NewArray(headers...),
		n.VM.ToValue(n.VM.NewArrayBuffer(reply.Body)), n.VM.ToValue(result.Location),
	}
}

// failure returns what fetch rejects with. As in Node, a network error reads
// "fetch failed" and has the reason as its cause; a refusal says why at once.
func (n natives) failure(reply *wire.Reply, site []goja.StackFrame) *goja.Object {
	cause := n.NewError("Error", reply.Fault.Code, reply.Fault.Message)
	n.SetStack(cause, site)
	if fault := &reply.Fault; !fault.Denied {
		fault.Message, fault.Hint = "fetch failed", "The cause: "+fault.Message+"."
	}
	err := n.FaultError("TypeError", reply, site)
	n.Define(err, "cause", cause)
	return err
}
