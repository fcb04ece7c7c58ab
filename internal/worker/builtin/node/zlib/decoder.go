package zlib

import (
	"bytes"
	"errors"
	"hash"
	"io"
	"iter"
)

// A decoder runs one of Go's readers as a coroutine, which yields when it needs input and
// when its buffer is full. It refers to nothing in a realm.
type decoder struct {
	settings
	input   []byte
	written int64
	last    bool // no input will follow
	lenient bool // and the data need not be complete

	buffer        []byte
	given, filled int // offsets in buffer

	resume func() (struct{}, bool) // nil before the first read
	stop   func()
	yield  func(struct{}) bool
	hungry bool // it has yielded for input
	ended  bool
	err    error
}

var errClosed = errors.New("the decoder is closed")

func (d *decoder) write(input []byte, f flush, last bool) {
	if d.ended {
		return
	}
	d.written += int64(len(input))
	if len(d.input) > 0 { // the start of a header
		input = append(d.input, input...)
	}
	d.input, d.last, d.lenient, d.hungry = input, last || f == finish, f != finish, false
}

func (d *decoder) used() int64 { return d.written - int64(len(d.input)) }

func (d *decoder) close() {
	if d.stop != nil {
		d.stop()
	}
	*d = decoder{written: d.used(), ended: true}
}

func (d *decoder) read() (chunk []byte, ended bool, err error) {
	if d.resume == nil && !d.ended {
		d.resume, d.stop = iter.Pull(d.run)
	}
	for !d.ended && !d.hungry && d.given == d.filled {
		d.resume()
	}
	if d.given < d.filled {
		chunk, d.given = bytes.Clone(d.buffer[d.given:d.filled]), d.filled
		return chunk, false, nil
	}
	return nil, d.ended, d.err
}

func (d *decoder) run(yield func(struct{}) bool) {
	d.yield, d.buffer = yield, make([]byte, d.chunkSize)
	err := d.decodeAll()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && d.lenient, errors.Is(err, errTrailing) && !d.strict:
		err = nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = &failure{-5, "Z_BUF_ERROR", "unexpected end of file"}
	}
	d.ended, d.err = true, err
}

// drain reads r to its end, and returns the number of bytes. sum may be nil.
func (d *decoder) drain(r io.Reader, sum hash.Hash32) (size int64, err error) {
	for err == nil {
		if d.filled == len(d.buffer) {
			if !d.yield(struct{}{}) {
				return size, errClosed
			}
			d.given, d.filled = 0, 0
		}
		var n int
		if n, err = r.Read(d.buffer[d.filled:]); sum != nil {
			sum.Write(d.buffer[d.filled:][:n])
		}
		d.filled, size = d.filled+n, size+int64(n)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}

// await returns when input has n bytes, or never will.
func (d *decoder) await(n int) error {
	for len(d.input) < n {
		if d.last {
			return io.ErrUnexpectedEOF
		}
		// The script may now reuse what it wrote.
		if d.input, d.hungry = append([]byte(nil), d.input...), true; !d.yield(struct{}{}) {
			return errClosed
		}
	}
	return nil
}

// take gives the next n bytes of input.
func (d *decoder) take(n int) (taken []byte, err error) {
	if err = d.await(n); err == nil {
		taken, d.input = d.input[:n], d.input[n:]
	}
	return taken, err
}

// Read gives input to Go's readers.
func (d *decoder) Read(p []byte) (int, error) {
	if err := d.await(1); errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, io.EOF
	} else if err != nil {
		return 0, err
	}
	n := copy(p, d.input)
	d.input = d.input[n:]
	return n, nil
}

// ReadByte keeps Go's readers from taking more than belongs to them.
func (d *decoder) ReadByte() (byte, error) {
	if len(d.input) == 0 {
		if err := d.await(1); err != nil {
			return 0, err
		}
	}
	b := d.input[0]
	d.input = d.input[1:]
	return b, nil
}
