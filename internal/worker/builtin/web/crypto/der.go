package crypto

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// maxDER bounds an encoded key, and with it the time that Go takes to check one.
// The largest RSA key has under 10 KiB. Certificates can be larger, and cost little.
const maxDER = 16 << 10

// A container is a DER structure that holds a key.
type container struct {
	name, label string // in Node's options, and in PEM
	private     bool
}

var containers = [...]container{
	{"spki", "PUBLIC KEY", false},
	{"pkcs1", "RSA PUBLIC KEY", false},
	{"certificate", "CERTIFICATE", false},
	{"pkcs8", "PRIVATE KEY", true},
	{"pkcs1", "RSA PRIVATE KEY", true},
	{"sec1", "EC PRIVATE KEY", true},
}

func (c container) parse(der []byte) (any, error) {
	switch {
	case c.name == "certificate":
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		return x509.ParsePKIXPublicKey(certificate.RawSubjectPublicKeyInfo)
	case len(der) > maxDER:
		return nil, fmt.Errorf("it has more than %d bytes", maxDER)
	case c.name == "spki":
		return x509.ParsePKIXPublicKey(der)
	case c.name == "pkcs8":
		return x509.ParsePKCS8PrivateKey(der)
	case c.name == "sec1":
		return x509.ParseECPrivateKey(der)
	case c.private:
		return x509.ParsePKCS1PrivateKey(der)
	}
	return x509.ParsePKCS1PublicKey(der)
}

// lacking names what Go cannot read, by the DER of its object identifier.
// It only words the error for a key that has failed to parse.
var lacking = [...]struct{ oid, name string }{
	{"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d", encryptedKey},
	{"\x06\x05\x2b\x81\x04\x00\x0a", "The curve secp256k1"},
	{"\x06\x09\x2b\x24\x03\x03\x02\x08\x01\x01", "A Brainpool curve"},
	{"\x06\x03\x2b\x65\x71", "Ed448"},
	{"\x06\x03\x2b\x65\x6f", "X448"},
	{"\x06\x07\x2a\x86\x48\xce\x38\x04\x01", "DSA"},
	{"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x0a", "The key type rsa-pss"},
}

const encryptedKey = "An encrypted private key (PKCS #8 or PEM)"

// parseKey(data, type, mustBePrivate) gives a key. The type is "pem" or the name of a container.
func (n natives) parseKey(call goja.FunctionCall) goja.Value {
	// An Ed25519 key would share the memory that it was parsed from.
	data, name, private := bytes.Clone(n.data(call, 0)), call.Argument(1).String(), call.Argument(2).ToBoolean()
	if name == "pem" {
		return n.parsePEM(data, private)
	}
	err := errors.New("it is not a private key")
	for _, c := range containers {
		if c.name == name && (c.private || !private) {
			var parsed any
			if parsed, err = c.parse(data); err == nil {
				return n.newKey(parsed)
			}
		}
	}
	panic(n.unreadable(undecodableDER, data, err))
}

// parsePEM reads the first block that holds a key of the wanted sort.
func (n natives) parsePEM(text []byte, private bool) goja.Value {
	for block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "" {
			panic(n.unsupported(encryptedKey))
		}
		for _, c := range containers {
			if c.label == block.Type && (c.private || !private) {
				parsed, err := c.parse(block.Bytes)
				if err != nil {
					panic(n.unreadable(undecodablePEM, block.Bytes, err))
				}
				return n.newKey(parsed)
			}
		}
	}
	if private {
		panic(n.unreadable(undecodablePEM, nil, errors.New("it has no PEM block of a PKCS #8, PKCS #1 or SEC 1 private key")))
	}
	panic(n.unreadable(undecodablePEM, nil, errors.New("it has no PEM block of a key or a certificate")))
}

func (n natives) unreadable(f failure, der []byte, cause error) *goja.Object {
	for _, l := range lacking {
		if bytes.Contains(der, []byte(l.oid)) {
			return n.unsupported(l.name)
		}
	}
	err := n.openSSL(f)
	n.SetHint(err, "The key cannot be read: "+plaintext.Clip(cause.Error(), wire.MaxName)+".")
	return err
}

// encodeKey(key, type, asPEM) gives a string or a Uint8Array. The type is
// "raw-public", "raw-private" or the name of a container.
func (n natives) encodeKey(call goja.FunctionCall) goja.Value {
	k, name := held[*key](n, call.Argument(0)), call.Argument(1).String()
	data, err := k.encode(name)
	if err != nil {
		panic(n.NewError("Error", "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", "The selected key encoding "+name+" "+err.Error()+"."))
	}
	for _, c := range containers {
		if call.Argument(2).ToBoolean() && c.name == name && c.private == (k.private != nil) {
			return n.VM.ToValue(string(pem.EncodeToMemory(&pem.Block{Type: c.label, Bytes: data})))
		}
	}
	return n.NewBytes(data)
}

func (k *key) encode(name string) ([]byte, error) {
	switch name {
	case "spki":
		return x509.MarshalPKIXPublicKey(k.public)
	case "pkcs8":
		return x509.MarshalPKCS8PrivateKey(k.private)
	case "pkcs1":
		if private, ok := k.private.(*rsa.PrivateKey); ok {
			return x509.MarshalPKCS1PrivateKey(private), nil
		}
		if public, ok := k.public.(*rsa.PublicKey); ok {
			return x509.MarshalPKCS1PublicKey(public), nil
		}
		return nil, errors.New("can only be used for RSA keys")
	case "sec1":
		if private, ok := k.private.(*ecdsa.PrivateKey); ok {
			return x509.MarshalECPrivateKey(private)
		}
		return nil, errors.New("can only be used for EC keys")
	}
	if k.kind == "rsa" {
		return nil, errors.New("cannot be used for RSA keys")
	}
	if name == "raw-private" {
		return rawBytes(k.private)
	}
	return rawBytes(k.public)
}
