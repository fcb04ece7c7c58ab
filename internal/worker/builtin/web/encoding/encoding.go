// Package encoding converts between strings and bytes. It gives scripts
// TextEncoder, TextDecoder, atob and btoa, and other built-ins Node's codecs.
package encoding

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is the web's text and base64 conversions.
var Library = realm.Library{
	Name:    "encoding",
	Globals: []string{"TextEncoder", "TextDecoder", "atob", "btoa"},
	Load:    load,
}

//go:embed encoding.js
var text string

var source = realm.Source{Name: "encoding", Text: text}

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	exports := r.Evaluate(&source, map[string]realm.Native{
		"encode":     n.encode,
		"encodeInto": n.encodeInto,
		"decode":     n.decode,
		"isSingleByte": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(singleByte()[call.Argument(0).String()] != nil)
		},
	})
	r.Put(exports, "atob", r.Function("atob", 1, n.atob))
	r.Put(exports, "btoa", r.Function("btoa", 1, n.btoa))
	return exports
}

// String converts v as a template literal does.
func String(r *realm.Realm, v goja.Value) goja.String {
	primitive := v.ToString()
	if _, ok := primitive.(*goja.Symbol); ok {
		panic(r.NewError("TypeError", "", "Cannot convert a Symbol value to a string"))
	}
	if s, ok := primitive.(goja.String); ok {
		return s
	}
	return r.VM.ToValue(primitive.String()).(goja.String)
}

func (n natives) encode(call goja.FunctionCall) goja.Value {
	return n.NewBytes(UTF8.Bytes(String(n.Realm, call.Argument(0))))
}

func (n natives) encodeInto(call goja.FunctionCall) goja.Value {
	target, _ := n.Bytes(call.Argument(1))
	data := UTF8.Fit(UTF8.Bytes(UTF8.Head(String(n.Realm, call.Argument(0)), len(target))), len(target))
	read := 0
	for _, c := range string(data) {
		read += utf16.RuneLen(c)
	}
	result := n.VM.NewObject()
	n.Put(result, "read", n.VM.ToValue(read))
	n.Put(result, "written", n.VM.ToValue(copy(target, data)))
	return result
}

// decode takes (encoding, fatal, stream, held, input) and returns the text and
// the bytes to hold for the next call, if any.
func (n natives) decode(call goja.FunctionCall) goja.Value {
	name, fatal, stream := call.Argument(0).String(), call.Argument(1).ToBoolean(), call.Argument(2).ToBoolean()
	data, ok := n.Bytes(call.Argument(4))
	if !ok && !goja.IsUndefined(call.Argument(4)) {
		panic(n.NewError("TypeError", "ERR_INVALID_ARG_TYPE",
			`The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.`))
	}
	if held, _ := n.Bytes(call.Argument(3)); len(held) > 0 {
		data = append(bytes.Clone(held), data...)
	}
	var text string
	var unfinished int
	var valid bool
	switch name {
	case "utf-8":
		text, unfinished, valid = decodeUTF8(data, stream)
	case "utf-16le":
		text, unfinished, valid = decodeUTF16(data, binary.LittleEndian, stream)
	case "utf-16be":
		text, unfinished, valid = decodeUTF16(data, binary.BigEndian, stream)
	default:
		text, valid = decodeBytes(data, singleByte()[name])
	}
	if fatal && !valid {
		panic(n.NewError("TypeError", "ERR_ENCODING_INVALID_ENCODED_DATA", "The encoded data was not valid for encoding "+name))
	}
	held := goja.Undefined()
	if unfinished > 0 {
		held = n.NewBytes(bytes.Clone(data[len(data)-unfinished:]))
	}
	return n.VM.NewArray(text, held)
}

// Unfinished counts the bytes at the end of data that begin a UTF-8 character but do not finish it.
func Unfinished(data []byte) int {
	for n := min(len(data), utf8.UTFMax-1); n > 0; n-- {
		if !utf8.FullRune(data[len(data)-n:]) {
			return n
		}
	}
	return 0
}

func decodeUTF8(data []byte, stream bool) (text string, unfinished int, valid bool) {
	if stream {
		unfinished = Unfinished(data)
	}
	data = data[:len(data)-unfinished]
	return wellFormedUTF8(data), unfinished, utf8.Valid(data)
}

func decodeUTF16(data []byte, order binary.ByteOrder, stream bool) (text string, unfinished int, valid bool) {
	units, unfinished := codeUnits(data, order), len(data)%2
	if last := len(units) - 1; last >= 0 && units[last]&0xfc00 == 0xd800 {
		units, unfinished = units[:last], unfinished+2
	}
	out, valid := make([]byte, 0, len(units)), true
	for i := 0; i < len(units); i++ {
		c := rune(units[i])
		if utf16.IsSurrogate(c) {
			if c < 0xdc00 && i+1 < len(units) && units[i+1]&0xfc00 == 0xdc00 {
				i++
				c = utf16.DecodeRune(c, rune(units[i]))
			} else {
				c, valid = utf8.RuneError, false
			}
		}
		out = utf8.AppendRune(out, c)
	}
	if unfinished > 0 && !stream {
		return string(utf8.AppendRune(out, utf8.RuneError)), 0, false
	}
	return string(out), unfinished, valid
}
