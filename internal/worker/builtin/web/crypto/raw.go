package crypto

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"errors"
	"slices"

	"github.com/dop251/goja"
)

// rawKey(curve, bytes, isPrivate) gives a key, or undefined if the bytes are not one.
func (n natives) rawKey(call goja.FunctionCall) goja.Value {
	parsed, err := parseRaw(call.Argument(0).String(), n.data(call, 1), call.Argument(2).ToBoolean())
	if err != nil {
		return goja.Undefined()
	}
	return n.newKey(parsed)
}

var errRaw = errors.New("not a key of this curve")

// parseRaw reads a point, or a private scalar or seed.
func parseRaw(name string, data []byte, private bool) (any, error) {
	switch curve := curveNamed(name); {
	case curve != nil && private:
		return ecdsa.ParseRawPrivateKey(curve, data)
	case curve != nil:
		if x, y := elliptic.UnmarshalCompressed(curve, data); x != nil {
			size := coordinateSize(curve)
			data = slices.Concat([]byte{uncompressed}, x.FillBytes(make([]byte, size)), y.FillBytes(make([]byte, size)))
		}
		return ecdsa.ParseUncompressedPublicKey(curve, data)
	case name == "X25519" && private:
		return ecdh.X25519().NewPrivateKey(data)
	case name == "X25519":
		return ecdh.X25519().NewPublicKey(data)
	case name != "Ed25519":
		return nil, errCurve
	case len(data) != ed25519.SeedSize:
		return nil, errRaw
	case private:
		return ed25519.NewKeyFromSeed(data), nil
	}
	return ed25519.PublicKey(slices.Clone(data)), nil
}

// uncompressed starts a point that has both its coordinates.
const uncompressed = 4

// rawBytes is the inverse of parseRaw. It gives new memory.
func rawBytes(parsed any) ([]byte, error) {
	switch k := parsed.(type) {
	case interface{ Bytes() ([]byte, error) }: // ecdsa
		return k.Bytes()
	case interface{ Bytes() []byte }: // ecdh
		return k.Bytes(), nil
	case ed25519.PrivateKey:
		return k.Seed(), nil
	case ed25519.PublicKey:
		return slices.Clone(k), nil
	}
	return nil, errRaw
}
