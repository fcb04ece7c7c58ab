package zlib

// This file reads each format. The checks of headers and trailers are made here, since Go's
// readers give one error for what Node tells apart.

import (
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
	"reflect"
	"strings"

	"github.com/andybalholm/brotli"
)

const (
	gzipMagic     = "\x1f\x8b"
	methodDeflate = 8
	hasDictionary = 1 << 5 // in zlib's header
)

// decodeAll returns errTrailing if input is left over.
func (d *decoder) decodeAll() (err error) {
	switch {
	case d.format == formatBrotli:
		err = d.brotli()
	case d.format == formatRaw:
		_, err = d.inflate(flate.NewReaderDict(d, d.dictionary), nil)
	case d.format == formatGzip, d.format == formatEither && d.await(2) == nil && string(d.input[:2]) == gzipMagic:
		err = d.gzip()
	default:
		err = d.zlib()
	}
	if err == nil && d.await(1) == nil {
		return errTrailing
	}
	return err
}

func (d *decoder) inflate(r io.Reader, sum hash.Hash32) (int64, error) {
	size, err := d.drain(r, sum)
	if _, ok := errors.AsType[flate.CorruptInputError](err); ok {
		err = dataError("invalid compressed data")
	}
	return size, err
}

// gzip reads members until the input ends, or goes on with a zero, which is padding.
func (d *decoder) gzip() error {
	header, body := new(gzip.Reader), flate.NewReader(d)
	for {
		if err := d.gzipHeader(header); err != nil {
			return err
		}
		_ = body.(flate.Resetter).Reset(d, nil) // it cannot fail
		sum := crc32.NewIEEE()
		size, err := d.inflate(body, sum)
		if err == nil {
			err = d.expect(binary.LittleEndian, sum.Sum32(), dataError("incorrect data check"))
		}
		if err == nil {
			err = d.expect(binary.LittleEndian, uint32(size), dataError("incorrect length check")) //nolint:gosec // the size is modulo 2^32
		}
		if err != nil || d.strict || d.await(1) != nil || d.input[0] == 0 {
			return err
		}
	}
}

func (d *decoder) gzipHeader(r *gzip.Reader) error {
	if d.await(2) == nil && string(d.input[:2]) != gzipMagic {
		return dataError("incorrect header check")
	}
	switch err := d.await(4); {
	case err != nil:
		return err
	case d.input[2] != methodDeflate:
		return dataError("unknown compression method")
	case d.input[3]&0xe0 != 0:
		return dataError("unknown header flags set")
	}
	err := r.Reset(d)
	if errors.Is(err, gzip.ErrHeader) {
		return dataError("header crc mismatch, or a name or comment of over 511 bytes")
	}
	return err
}

func (d *decoder) zlib() error {
	header, err := d.take(2)
	if err != nil {
		return err
	}
	var dictionary []byte
	switch windowBits := int(header[0]>>4) + 8; {
	case binary.BigEndian.Uint16(header)%31 != 0:
		return dataError("incorrect header check")
	case header[0]&0xf != methodDeflate:
		return dataError("unknown compression method")
	case windowBits > 15 || d.windowBits != 0 && windowBits > d.windowBits:
		return dataError("invalid window size")
	case header[1]&hasDictionary == 0:
	case len(d.dictionary) == 0:
		return &failure{2, "Z_NEED_DICT", "Missing dictionary"}
	default:
		dictionary = d.dictionary
		if err := d.expect(binary.BigEndian, adler32.Checksum(dictionary), &failure{2, "Z_NEED_DICT", "Bad dictionary"}); err != nil {
			return err
		}
	}
	sum := adler32.New()
	if _, err := d.inflate(flate.NewReaderDict(d, dictionary), sum); err != nil {
		return err
	}
	return d.expect(binary.BigEndian, sum.Sum32(), dataError("incorrect data check"))
}

// expect reads four bytes, and returns mismatch unless they are want.
func (d *decoder) expect(order binary.ByteOrder, want uint32, mismatch error) error {
	got, err := d.take(4)
	if err == nil && order.Uint32(got) != want {
		return mismatch
	}
	return err
}

// brotli knows the library's errors by their text and kind, as it exports none. Tests pin both.
func (d *decoder) brotli() error {
	_, err := d.drain(brotli.NewReaderOptions(d, brotli.ReaderOptions{LargeWindow: d.largeWindow}), nil)
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	name := strings.TrimPrefix(err.Error(), "brotli: ")
	if name == "excessive input" {
		return errTrailing
	} else if errno := reflect.ValueOf(err); errno.CanInt() {
		return &failure{int(errno.Int()), "ERR__ERROR_FORMAT_" + name, "Decompression failed"}
	}
	return dataError("Decompression failed")
}
