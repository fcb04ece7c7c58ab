package fetch

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"mime/multipart"

	"github.com/dop251/goja"
)

// boundary returns one that no content can foresee.
func (n natives) boundary(goja.FunctionCall) goja.Value {
	var random [16]byte
	n.Random(random[:])
	return n.VM.ToValue("----formdata-" + hex.EncodeToString(random[:]))
}

// formParts(data, contentType) splits multipart/form-data into arrays of a name and
// its content, which for a file go on with its name and type.
func (n natives) formParts(call goja.FunctionCall) goja.Value {
	check := func(err error) {
		if err != nil {
			failure := n.NewError("TypeError", "", "Failed to parse body as FormData.")
			n.Define(failure, "cause", n.NewError("TypeError", "", err.Error()))
			panic(failure)
		}
	}
	_, params, err := mime.ParseMediaType(call.Argument(1).String())
	check(err)
	data, _ := n.content(call.Argument(0))
	reader := multipart.NewReader(bytes.NewReader(data), params["boundary"])
	var list []any
	for {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a body that was cut short
			return n.VM.NewArray(list...)
		}
		check(err)
		kind, field, err := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if _, named := field["name"]; err == nil && (kind != "form-data" || !named) {
			err = errors.New("a part has no name")
		}
		check(err)
		content, err := io.ReadAll(part)
		check(err)
		entry := []any{field["name"], n.VM.NewArrayBuffer(content)}
		if filename, ok := field["filename"]; ok {
			entry = append(entry, filename, cmp.Or(part.Header.Get("Content-Type"), "text/plain"))
		}
		list = append(list, n.VM.NewArray(entry...))
	}
}
