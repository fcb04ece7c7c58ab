package crypto

import (
	"crypto/rand"
	"crypto/rsa"

	"github.com/dop251/goja"
)

// rsaEncrypt(key, data, hash, label) gives a Uint8Array. With a hash the padding is OAEP, and without one PKCS #1 v1.5.
func (n natives) rsaEncrypt(call goja.FunctionCall) goja.Value {
	public, ok := held[*key](n, call.Argument(0)).public.(*rsa.PublicKey)
	if !ok {
		panic(n.openSSL(wrongKeyType))
	}
	data, label := n.data(call, 1), n.data(call, 3)
	if goja.IsUndefined(call.Argument(2)) {
		return n.made(n.chance(func() ([]byte, error) {
			return rsa.EncryptPKCS1v15(rand.Reader, public, data) //nolint:staticcheck // the script has asked for it by name
		}))
	}
	hash := n.algorithm("key.oaepHash", call.Argument(2))
	return n.made(n.chance(func() ([]byte, error) { return rsa.EncryptOAEP(hash.New(), rand.Reader, public, data, label) }))
}

// rsaDecrypt is the inverse of rsaEncrypt, and has its arguments.
func (n natives) rsaDecrypt(call goja.FunctionCall) goja.Value {
	private, ok := held[*key](n, call.Argument(0)).private.(*rsa.PrivateKey)
	if !ok {
		panic(n.openSSL(wrongKeyType))
	}
	if goja.IsUndefined(call.Argument(2)) {
		plain, err := rsa.DecryptPKCS1v15(nil, private, n.data(call, 1)) //nolint:staticcheck // the script has asked for it by name
		if err != nil {
			panic(n.openSSL(badPKCS1))
		}
		return n.NewBytes(plain)
	}
	plain, err := rsa.DecryptOAEP(n.algorithm("key.oaepHash", call.Argument(2)).New(), nil, private, n.data(call, 1), n.data(call, 3))
	if err != nil {
		panic(n.openSSL(badOAEP))
	}
	return n.NewBytes(plain)
}
