package zlib

import (
	"errors"
	"math/bits"
)

// maxChunk bounds the output of one step, whatever chunkSize is.
const maxChunk = 1 << 20

// An engine compresses or decompresses, in steps whose output is at most chunkSize.
type engine interface {
	// write gives it input, which must be read to its end before the next write.
	write(input []byte, f flush, last bool)
	// read gives the next output, or nil if it needs input or has ended.
	read() (chunk []byte, ended bool, err error)
	// used is how many bytes of input it has taken.
	used() int64
	// close frees it. It may be called again.
	close()
}

func newEngine(s settings) engine {
	if s.decode {
		return &decoder{settings: s}
	}
	return &encoder{settings: s}
}

type format string

const (
	formatGzip   format = "gzip"
	formatZlib   format = "deflate"
	formatRaw    format = "deflate-raw"
	formatBrotli format = "brotli"
	formatEither format = "unzip" // gzip or zlib, by the first bytes
)

// A flush is one of zlib's. Those that are not named here act as its Z_SYNC_FLUSH.
type flush int

const (
	noFlush   flush = 0
	fullFlush flush = 3
	finish    flush = 4
)

type settings struct {
	format      format
	decode      bool
	strict      bool // nothing may follow the data, not even a second member of gzip
	largeWindow bool // of brotli
	level       int
	windowBits  int // 0 lets a decoder take any
	chunkSize   int
	dictionary  []byte
}

// fitted gives the settings for an input whose size is known. Brotli's tables grow with its window.
func (s settings) fitted(size int) settings {
	if s.format == formatBrotli {
		s.windowBits = min(s.windowBits, max(16, bits.Len(uint(size))+1)) //nolint:gosec // a length
	}
	return s
}

// A failure is an error in Node's terms.
type failure struct {
	errno         int
	code, message string
}

func (f *failure) Error() string { return f.message }

func dataError(message string) error { return &failure{-3, "Z_DATA_ERROR", message} }

var errTrailing = errors.New("bytes follow the data")
