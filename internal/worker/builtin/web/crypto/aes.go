package crypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"math"
	"slices"
)

// This file feeds Go's modes of AES with data that comes in pieces. Every result is new memory.

const blockSize, tagSize = aes.BlockSize, 16

// A ctr is CTR in which only the last bits of the block count, as in Web Crypto and GCM.
// Go's carries into the rest, so it is started again where those bits wrap.
type ctr struct {
	block   cipher.Block
	stream  cipher.Stream
	wrapped []byte // the counter block after the wrap
	left    uint64 // the bytes until then
}

func newCTR(block cipher.Block, iv []byte, bits int) *ctr {
	c := &ctr{block: block, stream: cipher.NewCTR(block, iv), wrapped: make([]byte, blockSize), left: math.MaxUint64}
	high, low := binary.BigEndian.Uint64(iv), binary.BigEndian.Uint64(iv[8:])
	highMask, lowMask := uint64(1)<<max(bits-64, 0)-1, uint64(1)<<bits-1
	binary.BigEndian.PutUint64(c.wrapped, high&^highMask)
	binary.BigEndian.PutUint64(c.wrapped[8:], low&^lowMask)
	if blocks := ^low & lowMask; ^high&highMask == 0 && blocks < 1<<56 {
		c.left = (blocks + 1) * blockSize
	}
	return c
}

// update must not be given more blocks in all than the counter has values.
func (c *ctr) update(data []byte) []byte {
	out, before := make([]byte, len(data)), min(uint64(len(data)), c.left)
	c.stream.XORKeyStream(out, data[:before])
	if c.left -= before; c.left == 0 {
		c.stream, c.left = cipher.NewCTR(c.block, c.wrapped), math.MaxUint64
		c.stream.XORKeyStream(out[before:], data[before:])
	}
	return out
}

// A cbc is CBC with the padding of PKCS #7, or with none.
type cbc struct {
	mode    cipher.BlockMode
	decrypt bool
	rest    []byte // at most a block
}

func (c *cbc) update(data []byte, padded bool) []byte {
	out := append(append(make([]byte, 0, len(c.rest)+len(data)+blockSize), c.rest...), data...)
	ready := len(out) - len(out)%blockSize
	if c.decrypt && padded && ready == len(out) {
		ready = max(ready-blockSize, 0) // it may be the one with the padding
	}
	c.rest, out = slices.Clone(out[ready:]), out[:ready]
	c.mode.CryptBlocks(out, out)
	return out
}

func (c *cbc) finish(padded bool) ([]byte, failure) {
	last := c.rest
	if padded && !c.decrypt {
		count := blockSize - len(last)
		last = append(last, bytes.Repeat([]byte{byte(count)}, count)...)
	}
	if len(last)%blockSize != 0 || padded && len(last) == 0 {
		return nil, wrongFinalBlock
	}
	c.mode.CryptBlocks(last, last)
	if !padded || !c.decrypt {
		return last, ""
	}
	count := int(last[blockSize-1])
	good := subtle.ConstantTimeLessOrEq(1, count) & subtle.ConstantTimeLessOrEq(count, blockSize)
	for i, b := range last {
		good &= subtle.ConstantTimeByteEq(b, byte(count)) | subtle.ConstantTimeLessOrEq(i+count+1, blockSize)
	}
	if good != 1 {
		return nil, badDecrypt
	}
	return last[:blockSize-count], ""
}

// A gcm is GCM in pieces. Go's takes only a whole message. So each piece goes through
// the CTR that GCM is built on, and the plaintext is kept, to be sealed at the end for its tag.
type gcm struct {
	aead    cipher.AEAD
	block   cipher.Block
	iv      []byte
	decrypt bool
	ctr     *ctr
	plain   [][]byte
}

func (g *gcm) update(data []byte) []byte {
	if g.ctr == nil {
		// Sealed zeros are the first counter block, encrypted.
		first := g.aead.Seal(nil, g.iv, make([]byte, blockSize), nil)[:blockSize]
		g.block.Decrypt(first, first)
		g.ctr = newCTR(g.block, first, 32)
	}
	out := g.ctr.update(data)
	if g.decrypt {
		data = out
	}
	g.plain = append(g.plain, append(make([]byte, 0, len(data)+tagSize), data...))
	return out
}

// tag ends the message.
func (g *gcm) tag(additional []byte) []byte {
	var plain []byte
	if len(g.plain) == 1 {
		plain = g.plain[0]
	} else {
		plain = slices.Concat(append(g.plain, make([]byte, tagSize))...) // with room to seal in place
		plain = plain[:len(plain)-tagSize]
	}
	g.plain = nil
	return slices.Clone(g.aead.Seal(plain[:0], g.iv, plain, additional)[len(plain):])
}

// authentic ends the message, and reports whether tag is its own, cut to size bytes.
func (g *gcm) authentic(additional, tag []byte, size int) bool {
	return subtle.ConstantTimeCompare(g.tag(additional)[:size], tag) == 1
}

// open decrypts a whole message that ends in a tag of size bytes.
func (g *gcm) open(sealed, additional []byte, size int) ([]byte, bool) {
	if size == tagSize {
		plain, err := g.aead.Open(nil, g.iv, sealed, additional)
		return plain, err == nil
	}
	end := max(len(sealed)-size, 0)
	plain := g.update(sealed[:end])
	return plain, g.authentic(additional, sealed[end:], size)
}
