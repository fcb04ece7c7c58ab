package zlib

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"

	"github.com/andybalholm/brotli"
)

// inputStep is how much an encoder takes before it looks for output.
const inputStep = 64 << 10

type compressor interface {
	io.WriteCloser
	Flush() error
}

// An encoder writes the headers and checksums of gzip and zlib itself, since Go's writers
// for them can neither forget what came before, as a full flush must, nor change their level.
// Its compressor writes to memory, so that only making one can fail.
type encoder struct {
	settings
	input []byte
	flush flush // is due when input is used up
	taken int64

	compressor compressor  // nil until it is needed, and after a full flush
	sum        hash.Hash32 // nil if the format has none
	out        bytes.Buffer

	begun, flushed, ended bool
}

func (e *encoder) write(input []byte, f flush, _ bool) { e.input, e.flush = input, f }
func (e *encoder) used() int64                         { return e.taken }
func (e *encoder) close()                              { *e = encoder{taken: e.taken, ended: true} }

// setLevel must follow a flush.
func (e *encoder) setLevel(level int) { e.level, e.compressor = level, nil }

func (e *encoder) read() (chunk []byte, ended bool, err error) {
	if e.ended && len(e.input) > 0 {
		return nil, false, &failure{-2, "Z_STREAM_ERROR", "data was written after Z_FINISH"}
	}
	for !e.ended && e.out.Len() < e.chunkSize && (len(e.input) > 0 || e.flush != noFlush) {
		if err := e.step(); err != nil {
			return nil, false, err
		}
	}
	if e.out.Len() == 0 {
		return nil, e.ended, nil
	}
	return bytes.Clone(e.out.Next(e.chunkSize)), false, nil
}

func (e *encoder) step() (err error) {
	if e.compressor == nil {
		if err := e.begin(); err != nil {
			return err
		}
	}
	if piece := e.input[:min(len(e.input), inputStep)]; len(piece) > 0 {
		e.input, e.taken, e.flushed = e.input[len(piece):], e.taken+int64(len(piece)), false
		if e.sum != nil {
			e.sum.Write(piece)
		}
		_, err = e.compressor.Write(piece)
		return err
	}
	if e.flush == finish {
		err, e.ended = e.compressor.Close(), true
		e.out.Write(e.trailer())
	} else if !e.flushed {
		err, e.flushed = e.compressor.Flush(), true
	}
	if e.flush == fullFlush || e.ended {
		e.compressor = nil
	}
	e.flush = noFlush
	return err
}

// begin makes a compressor, and the first time writes the header.
func (e *encoder) begin() error {
	if e.format == formatBrotli {
		e.compressor = brotli.NewWriterOptions(&e.out, brotli.WriterOptions{Quality: e.level, LGWin: e.windowBits})
		return nil
	}
	w, err := flate.NewWriter(&e.out, e.level)
	if err != nil {
		return err
	}
	if e.compressor = w; e.begun {
		return nil
	}
	e.begun = true
	if len(e.dictionary) > 0 && e.format != formatGzip { // flate.NewWriterDict can copy it into a stored block
		_, _ = w.Write(e.dictionary)
		_ = w.Flush()
		e.out.Reset()
	}
	switch e.format {
	case formatGzip: // RFC 1952, with no name or time, from Unix
		e.sum = crc32.NewIEEE()
		e.out.Write([]byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, map[int]byte{0: 4, 1: 4, 9: 2}[e.level], 3})
	case formatZlib:
		e.sum = adler32.New()
		e.out.Write(e.zlibHeader())
	}
	return nil
}

// zlibHeader follows RFC 1950.
func (e *encoder) zlibHeader() []byte {
	header := uint16(0x7800)
	switch {
	case e.level == flate.DefaultCompression || e.level == 6:
		header |= 2 << 6
	case e.level > 6:
		header |= 3 << 6
	case e.level > 1:
		header |= 1 << 6
	}
	var id []byte
	if len(e.dictionary) > 0 {
		header, id = header|hasDictionary, binary.BigEndian.AppendUint32(nil, adler32.Checksum(e.dictionary))
	}
	return append(binary.BigEndian.AppendUint16(nil, header+31-header%31), id...)
}

func (e *encoder) trailer() []byte {
	switch e.format {
	case formatGzip:
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, e.sum.Sum32()), uint32(e.taken)) //nolint:gosec // the size is modulo 2^32
	case formatZlib:
		return e.sum.Sum(nil)
	}
	return nil
}
