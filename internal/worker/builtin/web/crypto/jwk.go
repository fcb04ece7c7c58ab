package crypto

import (
	"bytes"
	"crypto/rsa"
	"encoding/base64"
	"math/big"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
)

// A jwk is a script's JSON Web Key, as it is being read.
type jwk struct {
	natives
	object *goja.Object
	kty    string
}

func (j jwk) invalid(message string) *goja.Object {
	return j.NewError("TypeError", "ERR_CRYPTO_INVALID_JWK", message)
}

func (j jwk) malformed() *goja.Object { return j.invalid("Invalid JWK " + j.kty + " key") }

func (j jwk) text(member string) goja.String {
	s, ok := j.object.Get(member).(goja.String)
	if !ok || s.Length() > maxRSA/4 { // a character has six bits
		panic(j.malformed())
	}
	return s
}

func (j jwk) bytes(member string) []byte     { return encoding.Base64URL.Bytes(j.text(member)) }
func (j jwk) integer(member string) *big.Int { return new(big.Int).SetBytes(j.bytes(member)) }

// padded restores the leading zeros that some writers drop.
func (j jwk) padded(member string, size int) []byte {
	data := bytes.TrimLeft(j.bytes(member), "\x00")
	if len(data) > size {
		panic(j.malformed())
	}
	return append(make([]byte, size-len(data)), data...)
}

// fromJWK(object, isPrivate) gives a key.
func (n natives) fromJWK(call goja.FunctionCall) goja.Value {
	j, private := jwk{natives: n, object: call.Argument(0).ToObject(n.VM)}, call.Argument(1).ToBoolean()
	kty, ok := j.object.Get("kty").(goja.String)
	if !ok {
		panic(j.invalid("Invalid JWK format"))
	}
	if j.kty = kty.String(); j.kty != "RSA" && j.kty != "EC" && j.kty != "OKP" {
		panic(j.invalid(plaintext.Clip(j.kty, wire.MaxName) + " is not a supported JWK key type"))
	}
	if d := j.object.Get("d"); private && (d == nil || goja.IsUndefined(d)) {
		panic(j.invalid("JWK does not contain private key material"))
	}
	if j.kty == "RSA" {
		return n.newKey(j.rsa(private))
	}
	return n.newKey(j.onCurve(private))
}

func (j jwk) rsa(private bool) any {
	modulus, e := j.integer("n"), j.integer("e")
	if e.BitLen() < 2 || e.BitLen() > 31 {
		panic(j.malformed())
	}
	j.checkModulus(modulus.BitLen())
	public := rsa.PublicKey{N: modulus, E: int(e.Int64())}
	if !private {
		return &public
	}
	k := &rsa.PrivateKey{
		PublicKey: public, D: j.integer("d"), Primes: []*big.Int{j.integer("p"), j.integer("q")},
		Precomputed: rsa.PrecomputedValues{Dp: j.integer("dp"), Dq: j.integer("dq"), Qinv: j.integer("qi")},
	}
	if k.Precompute(); k.Validate() != nil {
		panic(j.malformed())
	}
	return k
}

func (j jwk) onCurve(private bool) any {
	var point []byte
	name, scalar := j.text("crv").String(), j.bytes
	switch curve := curveNamed(name); {
	case j.kty == "EC" && curve != nil:
		scalar = func(member string) []byte { return j.padded(member, coordinateSize(curve)) }
		point = slices.Concat([]byte{uncompressed}, scalar("x"), scalar("y"))
	case j.kty == "OKP" && (name == "Ed25519" || name == "X25519"):
		point = j.bytes("x")
	case name == "secp256k1" || name == "Ed448" || name == "X448":
		panic(j.unsupported("The curve " + name))
	case j.kty == "EC":
		panic(j.NewError("TypeError", "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name"))
	default:
		panic(j.malformed())
	}
	data := point
	if private {
		data = scalar("d")
	}
	parsed, err := parseRaw(name, data, private)
	if err != nil {
		panic(j.malformed())
	}
	if k, ok := parsed.(privateKey); ok {
		if derived, _ := rawBytes(k.Public()); !bytes.Equal(derived, point) {
			panic(j.malformed())
		}
	}
	return parsed
}

// toJWK(key, object) adds the key's members to the object, in Node's order, and gives the object.
func (n natives) toJWK(call goja.FunctionCall) goja.Value {
	k, object := held[*key](n, call.Argument(0)), call.Argument(1).ToObject(n.VM)
	text := func(member, s string) { n.Put(object, member, n.VM.ToValue(s)) }
	put := func(member string, data []byte) { text(member, base64.RawURLEncoding.EncodeToString(data)) }
	if public, ok := k.public.(*rsa.PublicKey); ok {
		text("kty", "RSA")
		put("n", public.N.Bytes())
		put("e", big.NewInt(int64(public.E)).Bytes())
		if private, ok := k.private.(*rsa.PrivateKey); ok {
			if len(private.Primes) != 2 {
				panic(n.unsupported("A JWK of an RSA key with more than two primes"))
			}
			put("d", private.D.Bytes())
			put("p", private.Primes[0].Bytes())
			put("q", private.Primes[1].Bytes())
			put("dp", private.Precomputed.Dp.Bytes())
			put("dq", private.Precomputed.Dq.Bytes())
			put("qi", private.Precomputed.Qinv.Bytes())
		}
		return object
	}
	point, _ := rawBytes(k.public) // newKey lets in only keys that have this form
	if k.kind == "ec" {
		text("kty", "EC")
		put("x", point[1:1+len(point)/2])
		put("y", point[1+len(point)/2:])
		text("crv", k.curve)
	} else {
		text("kty", "OKP")
		text("crv", k.curve)
		put("x", point)
	}
	if d, err := rawBytes(k.private); err == nil {
		put("d", d)
	}
	return object
}
