package crypto

import (
	"crypto/aes"
	"crypto/cipher"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair"
)

// A ciphering is AES at work on one message, in one of its modes.
type ciphering struct {
	opaque
	ctr  *ctr
	cbc  *cbc
	gcm  *gcm
	size int // of GCM's tag in bytes, or of CTR's counter in bits
}

// startCipher(mode, decrypt, key, iv, size) gives a ciphering.
func (n natives) startCipher(call goja.FunctionCall) goja.Value {
	mode, decrypt, iv := call.Argument(0).String(), call.Argument(1).ToBoolean(), n.data(call, 3)
	block, err := aes.NewCipher(n.data(call, 2))
	if err != nil {
		panic(n.NewError("RangeError", "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"))
	}
	c := &ciphering{size: int(call.Argument(4).ToInteger())}
	switch {
	case mode == "gcm" && len(iv) > 0 && c.size >= 4 && c.size <= tagSize:
		aead, err := cipher.NewGCMWithNonceSize(block, len(iv))
		if err != nil {
			panic(n.unsupported("AES-GCM with this IV"))
		}
		c.gcm = &gcm{aead: aead, block: block, iv: slices.Clone(iv), decrypt: decrypt}
	case mode == "ctr" && len(iv) == blockSize && c.size >= 1 && c.size <= 8*blockSize:
		c.ctr = newCTR(block, iv, c.size)
	case mode == "cbc" && len(iv) == blockSize && decrypt:
		c.cbc = &cbc{mode: cipher.NewCBCDecrypter(block, iv), decrypt: true}
	case mode == "cbc" && len(iv) == blockSize:
		c.cbc = &cbc{mode: cipher.NewCBCEncrypter(block, iv)}
	default:
		panic(n.NewError("TypeError", "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector"))
	}
	return n.VM.NewDynamicObject(c)
}

// updateCipher(ciphering, data, encoding, padded) gives a Uint8Array.
func (n natives) updateCipher(call goja.FunctionCall) goja.Value {
	c, data := held[*ciphering](n, call.Argument(0)), n.input("data", call.Argument(1), call.Argument(2))
	repair.MakeRoom(int64(len(data)))
	switch {
	case c.gcm != nil:
		return n.NewBytes(c.gcm.update(data))
	case c.cbc != nil:
		return n.NewBytes(c.cbc.update(data, call.Argument(3).ToBoolean()))
	}
	return n.NewBytes(c.ctr.update(data))
}

// finishCipher(ciphering, padded, additionalData, tag) gives the last bytes, or the tag if GCM has encrypted.
func (n natives) finishCipher(call goja.FunctionCall) goja.Value {
	switch c := held[*ciphering](n, call.Argument(0)); {
	case c.cbc != nil:
		return n.NewBytes(n.lastBlock(c.cbc, call.Argument(1).ToBoolean()))
	case c.gcm != nil && !c.gcm.decrypt:
		return n.NewBytes(c.gcm.tag(n.data(call, 2))[:c.size])
	case c.gcm != nil && !c.gcm.authentic(n.data(call, 2), n.data(call, 3), c.size):
		panic(n.forged())
	}
	return n.NewBytes(nil)
}

// wholeCipher(ciphering, data, additionalData) gives a Uint8Array. GCM's tag follows its ciphertext.
func (n natives) wholeCipher(call goja.FunctionCall) goja.Value {
	c, data, additional := held[*ciphering](n, call.Argument(0)), n.data(call, 1), n.data(call, 2)
	repair.MakeRoom(int64(len(data)))
	switch {
	case c.cbc != nil:
		out := c.cbc.update(data, true)
		return n.NewBytes(append(out, n.lastBlock(c.cbc, true)...))
	case c.ctr != nil && c.size < 56 && uint64(len(data)) > blockSize<<c.size:
		panic(n.NewError("Error", "", "The data has more blocks than the counter has values"))
	case c.ctr != nil:
		return n.NewBytes(c.ctr.update(data))
	case !c.gcm.decrypt:
		return n.NewBytes(c.gcm.aead.Seal(nil, c.gcm.iv, data, additional)[:len(data)+c.size])
	}
	plain, ok := c.gcm.open(data, additional, c.size)
	if !ok {
		panic(n.forged())
	}
	return n.NewBytes(plain)
}

func (n natives) lastBlock(c *cbc, padded bool) []byte {
	last, f := c.finish(padded)
	if f != "" {
		panic(n.openSSL(f))
	}
	return last
}

func (n natives) forged() *goja.Object {
	return n.NewError("Error", "", "Unsupported state or unable to authenticate data")
}
