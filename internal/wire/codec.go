package wire

import "encoding/binary"

// A codec moves fields to or from a payload. Each message lists its fields
// once, for both directions, so the two cannot drift apart.
type codec struct {
	decoding bool
	buf      []byte // the payload so far, or what is left of it
	bad      bool   // decoding failed; the fields that follow are left zero
}

func (c *codec) fail() { c.bad, c.buf = true, nil }

func number[T ~int | ~int64](c *codec, v *T) {
	if !c.decoding {
		c.buf = binary.AppendVarint(c.buf, int64(*v))
		return
	}
	n, size := binary.Varint(c.buf)
	if size <= 0 || int64(T(n)) != n {
		c.fail()
		return
	}
	*v, c.buf = T(n), c.buf[size:]
}

func flag(c *codec, v *bool) {
	n := 0
	if *v {
		n = 1
	}
	number(c, &n)
	if c.decoding {
		*v = n != 0
	}
}

// text codes a string or a byte slice. A decoded slice aliases the payload.
func text[T ~string | ~[]byte](c *codec, v *T) {
	n := len(*v)
	number(c, &n)
	switch {
	case !c.decoding:
		c.buf = append(c.buf, *v...)
	case n < 0 || n > len(c.buf):
		c.fail()
	case n > 0:
		*v, c.buf = T(c.buf[:n:n]), c.buf[n:]
	}
}

// list codes a slice of at most limit items. The count is checked before the
// slice is allocated, since an item takes more room in memory than on the wire.
func list[T any](c *codec, v *[]T, limit int, item func(*codec, *T)) {
	n := len(*v)
	number(c, &n)
	if c.decoding {
		if n < 0 || n > limit || n > len(c.buf) {
			c.fail()
			return
		}
		if n > 0 {
			*v = make([]T, n)
		}
	}
	for i := range *v {
		item(c, &(*v)[i])
	}
}
