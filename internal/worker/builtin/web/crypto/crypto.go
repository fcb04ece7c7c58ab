// Package crypto gives scripts the Web Crypto global and Node's module, over one set of
// natives. Every algorithm is that of Go's standard library or golang.org/x/crypto.
//
// The natives throw Node's errors, which subtle turns into the web's.
package crypto

import (
	"embed"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is the global crypto and the module of that name.
var Library = realm.Library{Name: "crypto", Globals: []string{"crypto", "CryptoKey", "SubtleCrypto"}, Modules: []string{"crypto"}, Load: load}

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"node:crypto": realm.Embedded(files, "module.js", "crypto"),
	"shared":      realm.Embedded(files, "shared.js", "crypto/shared"),
	"streamable":  realm.Embedded(files, "streamable.js", "crypto/streamable"),
	"keys":        realm.Embedded(files, "keys.js", "crypto/keys"),
	"generation":  realm.Embedded(files, "generation.js", "crypto/generation"),
	"signatures":  realm.Embedded(files, "signatures.js", "crypto/signatures"),
	"ciphers":     realm.Embedded(files, "ciphers.js", "crypto/ciphers"),
	"exchange":    realm.Embedded(files, "exchange.js", "crypto/exchange"),
	"derivation":  realm.Embedded(files, "derivation.js", "crypto/derivation"),

	"subtle SubtleCrypto":  realm.Embedded(files, "subtle.js", "crypto/subtle"),
	"webAlgorithms":        realm.Embedded(files, "webalgorithms.js", "crypto/webalgorithms"),
	"CryptoKey cryptoKeys": realm.Embedded(files, "cryptokey.js", "crypto/cryptokey"),
	"webKeys":              realm.Embedded(files, "webkeys.js", "crypto/webkeys"),
}

type natives struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	n := natives{r}
	global := r.VM.NewObject()
	_ = global.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("Crypto"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	r.Define(global, "randomUUID", r.Function("randomUUID", 0, n.randomUUID))
	r.Define(global, "getRandomValues", r.Function("getRandomValues", 1, n.getRandomValues))

	exports := r.EvaluateParts(parts, n.all())
	r.Put(exports, "crypto", global)
	subtle := r.Function("subtle", 0, func(goja.FunctionCall) goja.Value { return exports.Get("subtle") })
	_ = global.DefineAccessorProperty("subtle", subtle, nil, goja.FLAG_TRUE, goja.FLAG_FALSE) // new, so cannot fail
	return exports
}

func (n natives) all() map[string]realm.Native {
	return map[string]realm.Native{
		"start": n.start, "update": n.update, "digest": n.digest, "sum": n.sum, "copy": n.copy, "getHashes": n.getHashes,
		"timingSafeEqual": n.timingSafeEqual, "fill": n.fill, "below": n.below,
		"pbkdf2": n.pbkdf2, "hkdf": n.hkdf, "scrypt": n.scrypt, "agree": n.agree,
		"parseKey": n.parseKey, "encodeKey": n.encodeKey, "rawKey": n.rawKey, "fromJWK": n.fromJWK, "toJWK": n.toJWK,
		"generate": n.generate, "publicOf": n.publicOf, "sameKey": n.sameKey,
		"sign": n.sign, "verify": n.verify, "rsaEncrypt": n.rsaEncrypt, "rsaDecrypt": n.rsaDecrypt,
		"startCipher": n.startCipher, "updateCipher": n.updateCipher, "finishCipher": n.finishCipher, "wholeCipher": n.wholeCipher,
		"unsupported":   func(call goja.FunctionCall) goja.Value { return n.unsupported(call.Argument(0).String()) },
		"streamModule":  func(goja.FunctionCall) goja.Value { return n.BuiltinModule("stream") },
		"decoderModule": func(goja.FunctionCall) goja.Value { return n.BuiltinModule("string_decoder") },
		// text(buffer, encoding) gives a string if the encoding is known, and otherwise a copy.
		"text": func(call goja.FunctionCall) goja.Value {
			return n.output(slices.Clone(n.data(call, 0)), call.Argument(1))
		},
		"isBytes": func(call goja.FunctionCall) goja.Value {
			_, ok := n.Bytes(call.Argument(0))
			return n.VM.ToValue(ok)
		},
		// bytes copies a string or a buffer into a Uint8Array.
		"bytes": func(call goja.FunctionCall) goja.Value {
			return n.NewBytes(slices.Clone(n.input("data", call.Argument(0), call.Argument(1))))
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

// data returns the bytes of an argument that the JavaScript side has checked. It has none if it is undefined.
func (n natives) data(call goja.FunctionCall, i int) []byte {
	if goja.IsUndefined(call.Argument(i)) {
		return nil
	}
	return n.input("data", call.Argument(i), goja.Undefined())
}

// output gives a string if the encoding is known, and otherwise a Uint8Array that owns data.
func (n natives) output(data []byte, encodingName goja.Value) goja.Value {
	if codec, ok := codecOf(encodingName); ok {
		return codec.Text(n.VM, data)
	}
	return n.NewBytes(data)
}

func (n natives) unsupported(what string) *goja.Object {
	return n.NewError("Error", "ERR_NOT_SUPPORTED", what+" is not supported in the sandbox")
}

// opaque makes a dynamic object that JavaScript can hold but not look into.
type opaque struct{}

func (opaque) Get(string) goja.Value       { return nil }
func (opaque) Set(string, goja.Value) bool { return false }
func (opaque) Has(string) bool             { return false }
func (opaque) Delete(string) bool          { return true }
func (opaque) Keys() []string              { return nil }

// held returns what an opaque object stands for.
func held[T goja.DynamicObject](n natives, v goja.Value) T {
	t, ok := v.Export().(T)
	if !ok {
		panic(n.NewError("Error", "ERR_CRYPTO_INVALID_STATE", "Invalid state"))
	}
	return t
}

func codecOf(name goja.Value) (encoding.Codec, bool) {
	if !goja.IsString(name) {
		return "", false
	}
	return encoding.Lookup(name.String())
}
