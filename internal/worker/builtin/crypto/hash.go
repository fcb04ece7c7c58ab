package crypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"crypto/subtle"
	"hash"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

var algorithms = [...]struct {
	name string
	new  func() hash.Hash
}{
	{"md5", md5.New},
	{"sha1", sha1.New},
	{"sha224", sha256.New224},
	{"sha256", sha256.New},
	{"sha3-224", func() hash.Hash { return sha3.New224() }},
	{"sha3-256", func() hash.Hash { return sha3.New256() }},
	{"sha3-384", func() hash.Hash { return sha3.New384() }},
	{"sha3-512", func() hash.Hash { return sha3.New512() }},
	{"sha384", sha512.New384},
	{"sha512", sha512.New},
	{"sha512-224", sha512.New512_224},
	{"sha512-256", sha512.New512_256},
}

// algorithm finds a hash by any of OpenSSL's usual spellings, such as "SHA-256",
// "sha2-256" and "RSA-SHA256".
func (n natives) algorithm(argument string, v goja.Value) func() hash.Hash {
	if !goja.IsString(v) {
		panic(n.InvalidType(argument, "of type string", v))
	}
	name := strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(v.String()), "rsa-"), "/", "-")
	for _, prefix := range []string{"sha-", "sha2-"} {
		if size, ok := strings.CutPrefix(name, prefix); ok {
			name = "sha" + size
		}
	}
	for _, a := range algorithms {
		if a.name == name {
			return a.new
		}
	}
	err := n.NewError("TypeError", "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest: "+realm.Clip(v.String(), wire.MaxName))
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

// A state is a running hash. As a dynamic object with no properties it is opaque
// to JavaScript.
type state struct{ hash hash.Hash } // nil once it has given its digest

func (*state) Get(string) goja.Value       { return nil }
func (*state) Set(string, goja.Value) bool { return false }
func (*state) Has(string) bool             { return false }
func (*state) Delete(string) bool          { return true }
func (*state) Keys() []string              { return nil }

func (n natives) running(v goja.Value) *state {
	s, ok := v.Export().(*state)
	if !ok || s.hash == nil {
		panic(n.NewError("Error", "ERR_CRYPTO_HASH_FINALIZED", "Digest already called"))
	}
	return s
}

// start(algorithm, key) gives a state: an HMAC's if there is a key.
func (n natives) start(call goja.FunctionCall) goja.Value {
	algorithm := n.algorithm("algorithm", call.Argument(0))
	if len(call.Arguments) < 2 {
		return n.VM.NewDynamicObject(&state{algorithm()})
	}
	return n.VM.NewDynamicObject(&state{hmac.New(algorithm, n.input("key", call.Argument(1), goja.Undefined()))})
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
	sum := s.hash.Sum(nil)
	s.hash = nil
	if codec, ok := codecOf(call.Argument(1)); ok {
		return codec.Text(n.VM, sum)
	}
	return n.NewBytes(sum)
}

// copy(state) gives another state.
func (n natives) copy(call goja.FunctionCall) goja.Value {
	if h, ok := n.running(call.Argument(0)).hash.(hash.Cloner); ok {
		if twin, err := h.Clone(); err == nil {
			return n.VM.NewDynamicObject(&state{twin})
		}
	}
	panic(n.NewError("Error", "ERR_NOT_SUPPORTED", "Hash.copy is not supported in this build of the sandbox"))
}

// pbkdf2(password, salt, iterations, length, algorithm) gives a Uint8Array.
func (n natives) pbkdf2(call goja.FunctionCall) goja.Value {
	algorithm := n.algorithm("digest", call.Argument(4))
	iterations, length := int(call.Argument(2).ToInteger()), int(call.Argument(3).ToInteger())
	password, salt := n.input("password", call.Argument(0), goja.Undefined()), n.input("salt", call.Argument(1), goja.Undefined())
	key, err := pbkdf2.Key(algorithm, string(password), salt, iterations, length)
	if err != nil {
		panic(n.NewError("Error", "", "PBKDF2 derivation failed"))
	}
	return n.NewBytes(key)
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
