// Package streams is the web's streams, Blob, File and FormData.
//
// The streams follow the WHATWG Streams standard, with Node's errors and printing. Each public
// object is a shell around a record that scripts cannot reach, and the algorithms work on the records.
package streams

import (
	"embed"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/diagnostics"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/messaging"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Libraries are the package's globals and modules, with those of messaging and diagnostics.
// For bodies in fetch, and for node:stream, they also export:
//
//   - "streams": isReadableStream(value) and isWritableStream(value), which a look-alike does not pass;
//     isDisturbed(stream), true once it has been read from or cancelled; and isErrored(stream).
//   - "blob": isBlob(value) and isFormData(value); and blobBytes(blob), which gives at once the
//     Uint8Array that the blob holds. That is not a copy: it must not be changed, or reach a script.
var Libraries = []realm.Library{
	{
		Name: "streams",
		Globals: []string{
			"ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamDefaultController",
			"ReadableByteStreamController", "ReadableStreamBYOBReader", "ReadableStreamBYOBRequest",
			"WritableStream", "WritableStreamDefaultWriter", "WritableStreamDefaultController",
			"TransformStream", "TransformStreamDefaultController",
			"ByteLengthQueuingStrategy", "CountQueuingStrategy", "TextEncoderStream", "TextDecoderStream",
		},
		Modules: []string{"stream/web"},
		Load:    loadStreams,
	},
	{Name: "blob", Globals: []string{"Blob", "File", "FormData"}, Load: loadBlob},
	messaging.Library,
	diagnostics.Library,
}

//go:embed *.js
var files embed.FS

func part(name string) *realm.Source { return realm.Embedded(files, name+".js", "webstreams/"+name) }

// A name in lower case is what a part shares with the others.
var (
	streamParts = realm.Parts{
		"shells isReadableStream isWritableStream isDisturbed isErrored": part("shells"),
		"common": part("common"),
		"readable ReadableStream ReadableStreamDefaultReader ReadableStreamDefaultController":   part("readable"),
		"bytes ReadableByteStreamController ReadableStreamBYOBReader ReadableStreamBYOBRequest": part("bytes"),
		"writable WritableStream WritableStreamDefaultWriter WritableStreamDefaultController":   part("writable"),
		"TransformStream TransformStreamDefaultController":                                      part("transform"),
		"ByteLengthQueuingStrategy CountQueuingStrategy":                                        part("strategies"),
		"TextEncoderStream TextDecoderStream":                                                   part("text"),
		"iterate fromIterable":                                                                  part("iteration"),
		"pipe":                                                                                  part("pipe"),
		"tee":                                                                                   part("tee"),
		"stream/web":                                                                            part("module"),
	}
	blobParts = realm.Parts{
		"Blob File isBlob blobBytes cloneBlob": part("blob"),
		"FormData isFormData":                  part("formdata"),
	}
)

func loadStreams(r *realm.Realm) *goja.Object {
	return r.EvaluateParts(streamParts, map[string]realm.Native{
		// transfer moves the bytes of an ArrayBuffer to a new one, without copying them.
		"transfer": func(call goja.FunctionCall) goja.Value {
			if peek.KindOf(call.Argument(0)) != peek.ArrayBuffer {
				panic(r.InvalidType("buffer", "an instance of ArrayBuffer", call.Argument(0)))
			}
			buffer := call.Argument(0).Export().(goja.ArrayBuffer)
			if buffer.Detached() {
				panic(r.NewError("TypeError", "ERR_INVALID_STATE", "Invalid state: the ArrayBuffer is detached"))
			}
			data := buffer.Bytes()
			buffer.Detach()
			return r.VM.ToValue(r.VM.NewArrayBuffer(data))
		},
		"intrinsic": func(call goja.FunctionCall) goja.Value { return r.Intrinsic(call.Argument(0).String()) },
	})
}

func loadBlob(r *realm.Realm) *goja.Object {
	return r.EvaluateParts(blobParts, map[string]realm.Native{
		"isBytes": func(call goja.FunctionCall) goja.Value {
			kind := peek.KindOf(call.Argument(0))
			return r.VM.ToValue(kind == peek.ArrayBuffer || kind == peek.TypedArray || kind == peek.DataView)
		},
		// join copies an array of strings, buffers and views into one new Uint8Array.
		"join": func(call goja.FunctionCall) goja.Value {
			list := call.Argument(0).ToObject(r.VM)
			var pieces [][]byte
			for i := range list.Get("length").ToInteger() {
				piece := list.GetIdx(i)
				data, ok := r.Bytes(piece)
				if !ok {
					data = encoding.UTF8.Bytes(encoding.String(r, piece))
				}
				pieces = append(pieces, data)
			}
			return r.NewBytes(slices.Concat(pieces...))
		},
		// mediaType gives a Blob's type: in lower case, or empty unless it is all printable ASCII.
		"mediaType": func(call goja.FunctionCall) goja.Value {
			text := call.Argument(0).String()
			if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
				text = ""
			}
			return r.VM.ToValue(strings.ToLower(text))
		},
		"unixNewlines": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(call.Argument(0).String()))
		},
	})
}
