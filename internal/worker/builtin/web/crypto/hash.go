package crypto

import (
	"crypto"
	"crypto/hmac"
	_ "crypto/md5" // each of these registers its hashes
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"crypto/subtle"
	"hash"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

var algorithms = [...]struct {
	name string
	id   crypto.Hash
}{
	{"md5", crypto.MD5},
	{"sha1", crypto.SHA1},
	{"sha224", crypto.SHA224},
	{"sha256", crypto.SHA256},
	{"sha3-224", crypto.SHA3_224},
	{"sha3-256", crypto.SHA3_256},
	{"sha3-384", crypto.SHA3_384},
	{"sha3-512", crypto.SHA3_512},
	{"sha384", crypto.SHA384},
	{"sha512", crypto.SHA512},
	{"sha512-224", crypto.SHA512_224},
	{"sha512-256", crypto.SHA512_256},
}

// algorithm finds a hash by any of OpenSSL's usual spellings, such as "SHA-256",
// "sha2-256" and "RSA-SHA256".
func (n natives) algorithm(argument string, v goja.Value) crypto.Hash {
	name := strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(n.StringArgument(argument, v)), "rsa-"), "/", "-")
	for _, prefix := range []string{"sha-", "sha2-"} {
		if size, ok := strings.CutPrefix(name, prefix); ok {
			name = "sha" + size
		}
	}
	for _, a := range algorithms {
		if a.name == name {
			return a.id
		}
	}
	err := n.NewError("TypeError", "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest: "+plaintext.Clip(v.String(), wire.MaxName))
	n.SetHint(err, "The sandbox has md5, sha1 and the SHA-2 and SHA-3 families: see crypto.getHashes().")
	panic(err)
}

func (n natives) getHashes(goja.FunctionCall) goja.Value {
	names := make([]any, len(algorithms))
	for i, a := range algorithms {
		names[i] = a.name
	}
	return n.VM.NewArray(names...)
}

// A state is a running hash.
type state struct {
	opaque
	hash hash.Hash
	done bool // it has given its digest
}

func (n natives) running(v goja.Value) *state {
	s, ok := v.Export().(*state)
	if !ok || s.done {
		panic(n.NewError("Error", "ERR_CRYPTO_HASH_FINALIZED", "Digest already called"))
	}
	return s
}

// start(algorithm, key) gives a state: an HMAC's if there is a key.
func (n natives) start(call goja.FunctionCall) goja.Value {
	algorithm := n.algorithm("algorithm", call.Argument(0))
	if len(call.Arguments) < 2 {
		return n.VM.NewDynamicObject(&state{hash: algorithm.New()})
	}
	return n.VM.NewDynamicObject(&state{hash: hmac.New(algorithm.New, n.input("key", call.Argument(1), goja.Undefined()))})
}

// update(state, data, encoding) gives the state.
func (n natives) update(call goja.FunctionCall) goja.Value {
	data := n.input("data", call.Argument(1), call.Argument(2))
	n.running(call.Argument(0)).hash.Write(data)
	return call.Argument(0)
}

// digest(state, encoding) gives a string if the encoding is known, and otherwise a Uint8Array.
func (n natives) digest(call goja.FunctionCall) goja.Value {
	s := n.running(call.Argument(0))
	s.done = true
	return n.output(s.hash.Sum(nil), call.Argument(1))
}

// sum(state) gives the digest as a stream does: before or after the method digest, without spoiling it.
func (n natives) sum(call goja.FunctionCall) goja.Value {
	return n.NewBytes(held[*state](n, call.Argument(0)).hash.Sum(nil))
}

// copy(state) gives another state.
func (n natives) copy(call goja.FunctionCall) goja.Value {
	if h, ok := n.running(call.Argument(0)).hash.(hash.Cloner); ok {
		if twin, err := h.Clone(); err == nil {
			return n.VM.NewDynamicObject(&state{hash: twin})
		}
	}
	panic(n.NewError("Error", "ERR_NOT_SUPPORTED", "Hash.copy is not supported in this build of the sandbox"))
}

func (n natives) timingSafeEqual(call goja.FunctionCall) goja.Value {
	var data [2][]byte
	for i, name := range []string{"buf1", "buf2"} {
		var ok bool
		if data[i], ok = n.Bytes(call.Argument(i)); !ok {
			panic(n.NewError("TypeError", "ERR_INVALID_ARG_TYPE",
				`The "`+name+`" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`))
		}
	}
	if len(data[0]) != len(data[1]) {
		panic(n.NewError("RangeError", "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length"))
	}
	return n.VM.ToValue(subtle.ConstantTimeCompare(data[0], data[1]) == 1)
}
