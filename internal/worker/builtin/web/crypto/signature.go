package crypto

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"math/big"

	"github.com/dop251/goja"
)

// OpenSSL's numbers, which scripts know from crypto.constants.
const (
	paddingPKCS1, paddingPSS = 1, 6
	saltOfDigest, saltAuto   = -1, -2
)

// A signing is what sign and verify share. It is read from their first arguments: key,
// hash or null, data or a hash's state, padding, saltLength, and whether ECDSA's form is IEEE P1363.
type signing struct {
	*key
	hash    crypto.Hash
	message []byte          // the digest, except for Ed25519
	pss     *rsa.PSSOptions // nil for PKCS #1 v1.5
	p1363   bool
}

func (n natives) signing(call goja.FunctionCall) signing {
	s := signing{key: held[*key](n, call.Argument(0)), hash: crypto.SHA256, p1363: call.Argument(5).ToBoolean()}
	named := !goja.IsNull(call.Argument(1)) && !goja.IsUndefined(call.Argument(1))
	if named {
		s.hash = n.algorithm("algorithm", call.Argument(1))
	}
	data, whole := n.Bytes(call.Argument(2))
	switch {
	case s.kind == "x25519":
		panic(n.openSSL(wrongKeyType))
	case s.kind == "ed25519" && !whole:
		panic(n.NewError("Error", "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation"))
	case s.kind == "ed25519" && named:
		panic(n.openSSL(invalidDigest))
	case s.kind == "ed25519":
		s.message = data
	case whole:
		h := s.hash.New()
		h.Write(data)
		s.message = h.Sum(nil)
	default:
		s.message = n.running(call.Argument(2)).hash.Sum(nil)
	}
	if padding := call.Argument(3).ToInteger(); s.kind == "rsa" && padding != paddingPKCS1 {
		if padding != paddingPSS {
			panic(n.openSSL(illegalPadding))
		}
		s.pss = &rsa.PSSOptions{SaltLength: n.saltLength(call.Argument(4).ToInteger())}
	}
	return s
}

func (n natives) saltLength(length int64) int {
	switch {
	case length == saltOfDigest:
		return rsa.PSSSaltLengthEqualsHash
	case length == saltAuto:
		return rsa.PSSSaltLengthAuto
	case length <= 0: // Go would read 0 as any length
		panic(n.unsupported("RSA-PSS with a saltLength of 0 or below -2"))
	}
	return int(min(length, maxRSA))
}

// sign(...signing) gives a Uint8Array.
func (n natives) sign(call goja.FunctionCall) goja.Value {
	var signature []byte
	var err error
	s := n.signing(call)
	switch private := s.private.(type) {
	case ed25519.PrivateKey:
		signature = ed25519.Sign(private, s.message)
	case *ecdsa.PrivateKey:
		signature, err = n.chance(func() ([]byte, error) { return s.signECDSA(private) })
	case *rsa.PrivateKey:
		if s.pss == nil {
			signature, err = rsa.SignPKCS1v15(nil, private, s.hash, s.message)
		} else {
			signature, err = n.chance(func() ([]byte, error) { return rsa.SignPSS(rand.Reader, private, s.hash, s.message, s.pss) })
		}
	default:
		panic(n.openSSL(wrongKeyType))
	}
	return n.made(signature, err)
}

// made gives a signature or a ciphertext, or throws.
func (n natives) made(data []byte, err error) goja.Value {
	switch {
	case err == nil:
		return n.NewBytes(data)
	case err.Error() == rsa.ErrMessageTooLong.Error(): // see chance
		panic(n.openSSL(dataTooLarge))
	}
	panic(n.NewError("Error", "ERR_CRYPTO_OPERATION_FAILED", err.Error()))
}

func (s signing) signECDSA(private *ecdsa.PrivateKey) ([]byte, error) {
	if !s.p1363 {
		return ecdsa.SignASN1(rand.Reader, private, s.message)
	}
	first, second, err := ecdsa.Sign(rand.Reader, private, s.message)
	if err != nil {
		return nil, err
	}
	size := coordinateSize(private.Curve)
	return append(first.FillBytes(make([]byte, size)), second.FillBytes(make([]byte, size))...), nil
}

// verify(...signing, signature) gives a boolean.
func (n natives) verify(call goja.FunctionCall) goja.Value {
	s, signature, valid := n.signing(call), n.data(call, 6), false
	switch public := s.public.(type) {
	case ed25519.PublicKey:
		valid = ed25519.Verify(public, s.message, signature)
	case *ecdsa.PublicKey:
		if size := coordinateSize(public.Curve); !s.p1363 {
			valid = ecdsa.VerifyASN1(public, s.message, signature)
		} else if len(signature) == 2*size {
			valid = ecdsa.Verify(public, s.message, new(big.Int).SetBytes(signature[:size]), new(big.Int).SetBytes(signature[size:]))
		}
	case *rsa.PublicKey:
		if s.pss == nil {
			valid = rsa.VerifyPKCS1v15(public, s.hash, s.message, signature) == nil
		} else {
			valid = rsa.VerifyPSS(public, s.hash, s.message, signature, s.pss) == nil
		}
	}
	return n.VM.ToValue(valid)
}
