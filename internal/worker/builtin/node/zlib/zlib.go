// Package zlib is node:zlib and the web's compression streams.
package zlib

import (
	"bytes"
	"embed"
	"errors"
	"hash/crc32"
	"runtime"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Libraries are the package's globals and modules.
var Libraries = []realm.Library{{
	Name:    "zlib",
	Globals: []string{"CompressionStream", "DecompressionStream"},
	Modules: []string{"zlib"},
	Load:    load,
}}

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"zlib kinds":                            realm.Embedded(files, "zlib.js", "zlib"),
	"settingsOf number flushOf unsupported": realm.Embedded(files, "options.js", "zlib/options"),
	"constants codes":                       realm.Embedded(files, "constants.js", "zlib/constants"),
	"classes":                               realm.Embedded(files, "stream.js", "zlib/stream"),
	"CompressionStream DecompressionStream": realm.Embedded(files, "web.js", "zlib/web"),
}

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	return r.EvaluateParts(parts, map[string]realm.Native{
		"open": n.open, "whole": n.whole,
		"crc32": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(crc32.Update(uint32(call.Argument(1).ToInteger()), crc32.IEEETable, n.input(call.Argument(0)))) //nolint:gosec // zlib.js checks the range
		},
		"isBytes": func(call goja.FunctionCall) goja.Value {
			_, ok := r.Bytes(call.Argument(0))
			return r.VM.ToValue(ok)
		},
		"later": func(call goja.FunctionCall) goja.Value {
			fn := call.Argument(0)
			r.Loop.Immediately(func() { r.Call(fn, goja.Undefined()) })
			return goja.Undefined()
		},
	})
}

// input gives the live bytes of v, or those of a string.
func (n natives) input(v goja.Value) []byte {
	if data, ok := n.Bytes(v); ok {
		return data
	}
	return []byte(v.String())
}

// settings reads an object that options.js or web.js made.
func (n natives) settings(v goja.Value) settings {
	o := v.ToObject(n.VM)
	get := func(name string) goja.Value {
		if v := o.Get(name); v != nil {
			return v
		}
		return goja.Undefined()
	}
	dictionary, _ := n.Bytes(get("dictionary"))
	return settings{
		format: format(get("format").String()), decode: get("decode").ToBoolean(), strict: get("strict").ToBoolean(),
		level: int(get("level").ToInteger()), windowBits: int(get("windowBits").ToInteger()), largeWindow: get("largeWindow").ToBoolean(),
		chunkSize: int(min(max(get("chunkSize").ToInteger(), 1), maxChunk)), dictionary: bytes.Clone(dictionary),
	}
}

// read is engine.read, which throws.
func (n natives) read(e engine) (chunk []byte, ended bool) {
	chunk, ended, err := e.read()
	if f, ok := errors.AsType[*failure](err); ok {
		thrown := n.NewError("Error", "", f.message)
		n.Put(thrown, "errno", n.VM.ToValue(f.errno))
		n.Put(thrown, "code", n.VM.ToValue(f.code))
		panic(thrown)
	} else if errors.Is(err, errTrailing) {
		panic(n.NewError("TypeError", "ERR_TRAILING_JUNK_AFTER_STREAM_END", "Trailing junk found after the end of the compressed stream"))
	} else if err != nil {
		panic(n.NewError("Error", "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed"))
	}
	return chunk, ended
}

// whole is whole(settings, input, flush, maxLength). It gives an ArrayBuffer, and the
// number of bytes of input that were used.
func (n natives) whole(call goja.FunctionCall) goja.Value {
	s, input, room := n.settings(call.Argument(0)), n.input(call.Argument(1)), call.Argument(3).ToInteger()
	e := newEngine(s.fitted(len(input)))
	defer e.close()
	e.write(input, flush(call.Argument(2).ToInteger()), true)
	var chunks [][]byte
	for chunk, _ := n.read(e); chunk != nil; chunk, _ = n.read(e) {
		if room -= int64(len(chunk)); room < 0 {
			panic(n.NewError("RangeError", "ERR_BUFFER_TOO_LARGE", "Cannot create a Buffer larger than "+call.Argument(3).String()+" bytes"))
		}
		chunks = append(chunks, chunk)
	}
	return n.VM.NewArray(n.VM.NewArrayBuffer(bytes.Join(chunks, nil)), e.used())
}

// open is open(settings). It gives an engine as an object, whose read gives an
// ArrayBuffer, undefined when it needs input, or null at the end.
func (n natives) open(call goja.FunctionCall) goja.Value {
	// A decoder's coroutine is never garbage, so it is ended when the handle is.
	handle := &struct{ engine }{newEngine(n.settings(call.Argument(0)))}
	runtime.AddCleanup(handle, engine.close, handle.engine)
	o := n.VM.CreateObject(nil)
	method := func(name string, fn realm.Native) {
		n.Put(o, name, n.Function(name, 0, func(call goja.FunctionCall) goja.Value {
			defer runtime.KeepAlive(handle)
			return fn(call)
		}))
	}
	method("write", func(call goja.FunctionCall) goja.Value {
		handle.write(n.input(call.Argument(0)), flush(call.Argument(1).ToInteger()), call.Argument(2).ToBoolean())
		return goja.Undefined()
	})
	method("read", func(goja.FunctionCall) goja.Value {
		switch chunk, ended := n.read(handle); {
		case chunk != nil:
			return n.VM.ToValue(n.VM.NewArrayBuffer(chunk))
		case ended:
			return goja.Null()
		}
		return goja.Undefined()
	})
	method("used", func(goja.FunctionCall) goja.Value { return n.VM.ToValue(handle.used()) })
	method("setLevel", func(call goja.FunctionCall) goja.Value {
		if e, ok := handle.engine.(*encoder); ok {
			e.setLevel(int(call.Argument(0).ToInteger()))
		}
		return goja.Undefined()
	})
	method("close", func(goja.FunctionCall) goja.Value {
		handle.close()
		return goja.Undefined()
	})
	return o
}
