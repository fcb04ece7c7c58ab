// Package fetch gives scripts fetch, Headers, Request and Response. Nothing here
// decides what a script may reach: the host judges every request.
package fetch

import (
	"bytes"
	"embed"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

var (
	headersSource = realm.Embedded(files, "headers.js", "fetch/headers")
	fetchSource   = realm.Embedded(files, "fetch.js", "fetch")
	// parts are compiled for a body that needs them.
	parts = realm.Parts{
		"Download":              realm.Embedded(files, "download.js", "fetch/download"),
		"Piped streamOf":        realm.Embedded(files, "streams.js", "fetch/streams"),
		"upload":                realm.Embedded(files, "upload.js", "fetch/upload"),
		"encodeForm decodeForm": realm.Embedded(files, "form.js", "fetch/form"),
	}
)

// Library is fetch and its classes. It loads the URL class only for a URL that
// may need normalising, and the abort classes only for a signal.
var Library = realm.Library{Name: "fetch", Globals: []string{"fetch", "Headers", "Request", "Response"}, Load: load}

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	headers := r.Evaluate(headersSource, nil)
	own := map[string]realm.Native{
		"headers":  func(goja.FunctionCall) goja.Value { return headers },
		"loaded":   func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(r.Loaded(call.Argument(0).String())) },
		"dataSize": func(goja.FunctionCall) goja.Value { return r.VM.ToValue(r.Job.DataSize) },
		"maxChunk": func(goja.FunctionCall) goja.Value { return r.VM.ToValue(wire.MaxUploadChunk) },
		"copy":     n.copy, "join": n.join, "text": n.text, "send": n.send, "boundary": n.boundary, "formParts": n.formParts,
	}
	return r.AddParts(r.Evaluate(fetchSource, own), parts, own)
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

// join returns a new ArrayBuffer with the contents of an array's values.
func (n natives) join(call goja.FunctionCall) goja.Value {
	var pieces [][]byte
	list := call.Argument(0).ToObject(n.VM)
	for i := range list.Get("length").ToInteger() {
		piece, _ := n.content(list.GetIdx(i))
		pieces = append(pieces, piece)
	}
	return n.VM.ToValue(n.VM.NewArrayBuffer(slices.Clip(slices.Concat(pieces...))))
}

func (n natives) text(call goja.FunctionCall) goja.Value {
	data, _ := n.content(call.Argument(0))
	return encoding.UTF8.Text(n.VM, bytes.TrimPrefix(data, []byte("\ufeff")))
}
