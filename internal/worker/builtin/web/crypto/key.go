package crypto

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/dop251/goja"
)

// The sizes of an RSA modulus, in bits. Go refuses fewer, and OpenSSL more.
const minRSA, maxRSA = 1024, 16384

// A key is an asymmetric key. Scripts hold it only inside a KeyObject or a CryptoKey.
type key struct {
	opaque
	vm      *goja.Runtime
	kind    string // as Node names it: rsa, ec, ed25519 or x25519
	curve   string // as a JWK names it
	public  crypto.PublicKey
	private privateKey // nil in a public key
}

type privateKey interface{ Public() crypto.PublicKey }

// Get shows the JavaScript side what is not secret.
func (k *key) Get(name string) goja.Value {
	public, isRSA := k.public.(*rsa.PublicKey)
	switch {
	case name == "kind":
		return k.vm.ToValue(k.kind)
	case name == "type" && k.private == nil:
		return k.vm.ToValue("public")
	case name == "type":
		return k.vm.ToValue("private")
	case name == "curve" && !isRSA:
		return k.vm.ToValue(k.curve)
	case name == "bits" && isRSA:
		return k.vm.ToValue(public.N.BitLen())
	case name == "exponent" && isRSA:
		return k.vm.ToValue(public.E)
	}
	return goja.Undefined()
}

// newKey takes a public or a private key as crypto/x509 gives them. Every key passes through it.
func (n natives) newKey(parsed any) goja.Value {
	k := &key{vm: n.VM, public: parsed}
	if private, ok := parsed.(privateKey); ok {
		k.private, k.public = private, private.Public()
	}
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		k.kind = "rsa"
		n.checkModulus(public.N.BitLen())
	case *ecdsa.PublicKey:
		k.kind, k.curve = "ec", public.Params().Name
		if curveNamed(k.curve) == nil {
			panic(n.unsupported("The curve " + k.curve))
		}
	case ed25519.PublicKey:
		k.kind, k.curve = "ed25519", "Ed25519"
	case *ecdh.PublicKey:
		k.kind, k.curve = "x25519", "X25519"
	default:
		panic(n.unsupported("A key that is not RSA, EC, Ed25519 or X25519"))
	}
	return n.VM.NewDynamicObject(k)
}

func (n natives) checkModulus(bits int) {
	if bits < minRSA || bits > maxRSA {
		panic(n.unsupported(fmt.Sprintf("An RSA key of %d bits, outside %d to %d,", bits, minRSA, maxRSA)))
	}
}

func curveNamed(name string) elliptic.Curve {
	switch name {
	case "P-256":
		return elliptic.P256()
	case "P-384":
		return elliptic.P384()
	case "P-521":
		return elliptic.P521()
	}
	return nil
}

// coordinateSize is in bytes. On these curves it is also a scalar's.
func coordinateSize(curve elliptic.Curve) int { return (curve.Params().BitSize + 7) / 8 }

// publicOf(key) gives the public half.
func (n natives) publicOf(call goja.FunctionCall) goja.Value {
	return n.newKey(held[*key](n, call.Argument(0)).public)
}

// sameKey(a, b) compares the public halves, and whether there are private ones.
func (n natives) sameKey(call goja.FunctionCall) goja.Value {
	a, b := held[*key](n, call.Argument(0)), held[*key](n, call.Argument(1))
	public, ok := a.public.(interface{ Equal(crypto.PublicKey) bool })
	return n.VM.ToValue(ok && public.Equal(b.public) && (a.private == nil) == (b.private == nil))
}

// generate(curve) or generate("RSA", bits, exponent) gives a private key.
func (n natives) generate(call goja.FunctionCall) goja.Value {
	name, bits := call.Argument(0).String(), int(call.Argument(1).ToInteger())
	if name == "RSA" {
		if bits < 512 {
			panic(n.openSSL(keyTooSmall))
		}
		n.checkModulus(bits)
		if call.Argument(2).ToFloat() != 65537 {
			panic(n.unsupported("Generating an RSA key with a publicExponent other than 65537"))
		}
	}
	der, err := n.chance(func() ([]byte, error) {
		private, err := generateKey(name, bits)
		if err != nil {
			return nil, err
		}
		return x509.MarshalPKCS8PrivateKey(private)
	})
	var private any
	if err == nil {
		private, err = x509.ParsePKCS8PrivateKey(der)
	}
	if err != nil {
		panic(n.NewError("Error", "ERR_CRYPTO_OPERATION_FAILED", "Key generation failed: "+err.Error()))
	}
	return n.newKey(private)
}

var errCurve = errors.New("unknown curve")

func generateKey(name string, bits int) (privateKey, error) {
	switch curve := curveNamed(name); {
	case curve != nil:
		return ecdsa.GenerateKey(curve, rand.Reader)
	case name == "RSA":
		return rsa.GenerateKey(rand.Reader, bits)
	case name == "X25519":
		return ecdh.X25519().GenerateKey(rand.Reader)
	case name == "Ed25519":
		_, private, err := ed25519.GenerateKey(rand.Reader)
		return private, err
	}
	return nil, errCurve
}
