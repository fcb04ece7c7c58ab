// Package crypto gives scripts hashes, HMAC, PBKDF2 and random values, as the Web
// Crypto global and as Node's module. The algorithms are Go's standard library's.
package crypto

import (
	_ "embed" // for the JavaScript sources
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is the global crypto and the module of that name.
var Library = realm.Library{Name: "crypto", Globals: []string{"crypto"}, Modules: []string{"crypto"}, Load: load}

var (
	//go:embed module.js
	moduleText string
	//go:embed subtle.js
	subtleText string

	moduleSource = realm.Source{Name: "crypto", Text: moduleText}
	subtleSource = realm.Source{Name: "crypto/subtle", Text: subtleText}
)

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	global := r.VM.NewObject()
	_ = global.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("Crypto"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	r.Define(global, "randomUUID", r.Function("randomUUID", 0, n.randomUUID))
	r.Define(global, "getRandomValues", r.Function("getRandomValues", 1, n.getRandomValues))
	n.lazy(global, "subtle", &subtleSource)

	exports := r.VM.CreateObject(nil)
	r.Put(exports, "crypto", global)
	n.lazy(exports, "node:crypto", &moduleSource)
	return exports
}

// lazy gives o, which must be new, a property that evaluates source when first read.
func (n natives) lazy(o *goja.Object, name string, source *realm.Source) {
	var v goja.Value
	get := n.Function(name, 0, func(goja.FunctionCall) goja.Value {
		if v == nil {
			v = n.Evaluate(source, n.all()).Get("default")
		}
		return v
	})
	_ = o.DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

func (n natives) all() map[string]realm.Native {
	return map[string]realm.Native{
		"start": n.start, "update": n.update, "digest": n.digest, "copy": n.copy, "getHashes": n.getHashes,
		"pbkdf2": n.pbkdf2, "timingSafeEqual": n.timingSafeEqual, "fill": n.fill, "below": n.below,
		"isBytes": func(call goja.FunctionCall) goja.Value {
			_, ok := n.Bytes(call.Argument(0))
			return n.VM.ToValue(ok)
		},
		// bytes copies a string or a buffer into a Uint8Array.
		"bytes": func(call goja.FunctionCall) goja.Value {
			return n.NewBytes(slices.Clone(n.input("data", call.Argument(0), call.Argument(1))))
		},
		"error": func(call goja.FunctionCall) goja.Value {
			return n.NewError(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).String())
		},
		"invalidType": func(call goja.FunctionCall) goja.Value {
			return n.InvalidType(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2))
		},
	}
}

// input returns the live bytes of a buffer, or those that a string stands for.
// As in Node, an unknown encoding means UTF-8.
func (n natives) input(name string, v, encodingName goja.Value) []byte {
	if s, ok := v.(goja.String); ok {
		codec, ok := codecOf(encodingName)
		if !ok {
			codec = encoding.UTF8
		}
		return codec.Bytes(s)
	}
	data, ok := n.Bytes(v)
	if !ok {
		panic(n.InvalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", v))
	}
	return data
}

func codecOf(name goja.Value) (encoding.Codec, bool) {
	if !goja.IsString(name) {
		return "", false
	}
	return encoding.Lookup(name.String())
}
