package crypto

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/hkdf"
	"crypto/pbkdf2"

	"github.com/dop251/goja"
	"golang.org/x/crypto/scrypt"
)

// pbkdf2(password, salt, iterations, length, algorithm) gives a Uint8Array.
func (n natives) pbkdf2(call goja.FunctionCall) goja.Value {
	algorithm := n.algorithm("digest", call.Argument(4))
	iterations, length := int(call.Argument(2).ToInteger()), int(call.Argument(3).ToInteger())
	password, salt := n.input("password", call.Argument(0), goja.Undefined()), n.input("salt", call.Argument(1), goja.Undefined())
	key, err := pbkdf2.Key(algorithm.New, string(password), salt, iterations, length)
	if err != nil {
		panic(n.NewError("Error", "", "PBKDF2 derivation failed"))
	}
	return n.NewBytes(key)
}

// hkdf(secret, salt, info, length, algorithm) gives a Uint8Array.
func (n natives) hkdf(call goja.FunctionCall) goja.Value {
	algorithm, length := n.algorithm("digest", call.Argument(4)), max(int(call.Argument(3).ToInteger()), 0)
	key, err := hkdf.Key(algorithm.New, n.data(call, 0), n.data(call, 1), string(n.data(call, 2)), length)
	if err != nil {
		panic(n.NewError("RangeError", "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"))
	}
	return n.NewBytes(key)
}

// maxScryptMemory bounds the option maxmem. The run's own limit applies below it.
const maxScryptMemory = 1<<31 - 1

// scrypt(password, salt, length, N, r, p, maxmem) gives a Uint8Array.
func (n natives) scrypt(call goja.FunctionCall) goja.Value {
	number := func(i int) float64 { return call.Argument(i).ToFloat() }
	length, cost, r, p := int(number(2)), number(3), number(4), number(5)
	if 128*r*(cost+2+p) > min(number(6), maxScryptMemory) {
		panic(n.NewError("RangeError", "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
			"Invalid scrypt params: error:030000AC:digital envelope routines::memory limit exceeded"))
	}
	key, err := scrypt.Key(n.data(call, 0), n.data(call, 1), int(cost), int(r), int(p), max(length, 1))
	if err != nil {
		panic(n.NewError("RangeError", "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params"))
	}
	return n.NewBytes(key[:length])
}

// agree(privateKey, publicKey) gives the secret of ECDH or X25519.
func (n natives) agree(call goja.FunctionCall) goja.Value {
	ours, theirs := held[*key](n, call.Argument(0)), held[*key](n, call.Argument(1))
	private, _ := ours.private.(*ecdh.PrivateKey)
	public, _ := theirs.public.(*ecdh.PublicKey)
	if k, ok := ours.private.(*ecdsa.PrivateKey); ok {
		private, _ = k.ECDH() // nil is refused below
	}
	if k, ok := theirs.public.(*ecdsa.PublicKey); ok {
		public, _ = k.ECDH()
	}
	if private == nil || public == nil || ours.kind != theirs.kind {
		panic(n.NewError("Error", "ERR_CRYPTO_INCOMPATIBLE_KEY", "Incompatible key types for Diffie-Hellman: "+ours.kind+" and "+theirs.kind))
	}
	if ours.curve != theirs.curve {
		panic(n.openSSL(mismatchingDomain))
	}
	secret, err := private.ECDH(public)
	if err != nil {
		panic(n.openSSL(failedDerivation))
	}
	return n.NewBytes(secret)
}
