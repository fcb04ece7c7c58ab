package network

import (
	"bufio"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/sandbox/sandbox/internal/host/share"
)

const (
	// maxCodings bounds the layers of compression of one body.
	maxCodings = 3
	// maxWindows bounds the memory of a run's brotli windows, of which one takes up to 16 MiB.
	maxWindows = 64 << 20
	// compressionSlack is how much a compressed body may exceed the limit, so that
	// a stream that inflates to nothing has an end too.
	compressionSlack = 64 << 10
)

// parseCodings lists a body's encodings, outermost first, and reports whether Node knows them all.
func parseCodings(header http.Header) (codings []string, known bool) {
	known = true
	for coding := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Content-Encoding"), ",")), ",") {
		if coding = strings.TrimSpace(coding); coding != "" && coding != "identity" {
			codings = append(codings, coding)
			known = known && slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd"}, coding)
		}
	}
	slices.Reverse(codings)
	return codings, known
}

// An inflater decompresses a body as it is read. A decompressor blocks when it needs input,
// which work for package share must not. So it runs as a coroutine, which yields for input,
// and the wait for the network comes between two pieces of work.
type inflater struct {
	ctx     context.Context
	guard   *Guard
	raw     io.ReadCloser
	codings []string

	mu     sync.Mutex // Close may come during Read
	resume func() (units int, more bool)
	stop   func()
	yield  func(units int) bool

	buffer        []byte
	in, out       []byte
	starved       bool // the coroutine waits for in
	rawErr, err   error
	read, written int64
	window        int64 // taken from guard.windows
}

func (z *inflater) Read(p []byte) (int, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.resume == nil && z.err == nil {
		z.buffer = make([]byte, chunkSize)
		z.resume, z.stop = iter.Pull(z.run)
	}
	for len(z.out) == 0 && z.err == nil {
		if z.starved {
			z.feed()
		}
		stopped := share.Do(z.ctx, func(shift *share.Shift) {
			for units := 8 * len(z.in); shift.Spend(units) && len(z.out) == 0 && z.err == nil && !z.starved; {
				units, _ = z.resume()
			}
		})
		z.err = cmp.Or(stopped, z.err)
	}
	if len(z.out) == 0 {
		return 0, z.err
	}
	n := copy(p, z.out)
	z.out = z.out[n:]
	return n, nil
}

// feed waits for input.
func (z *inflater) feed() {
	var n int
	n, z.rawErr = z.raw.Read(z.buffer)
	z.in, z.starved = z.buffer[:n], false
	if z.read += int64(n); z.read > 2*z.written+z.guard.maxBody+compressionSlack {
		z.err = refuse(codeSize, "Ask the server for another encoding.", "the compressed response body is far larger than its content")
	}
}

func (z *inflater) Close() error {
	err := z.raw.Close()
	z.mu.Lock()
	defer z.mu.Unlock()
	if z.stop != nil {
		z.stop()
	}
	if z.window > 0 {
		z.guard.windows.Add(z.window)
	}
	z.err, z.window = http.ErrBodyReadAfterClose, 0
	return err
}

// run is the coroutine. Each layer yields the units of its work after each read.
func (z *inflater) run(yield func(int) bool) {
	z.yield = yield
	if len(z.codings) > maxCodings {
		z.err = fail("ERR_NET_ENCODING", "the response is compressed too many times over", nil)
		return
	}
	var r io.Reader = readerFunc(z.input)
	for i, coding := range z.codings {
		if i > 0 {
			r = z.metered(r)
		}
		if r, z.err = z.open(bufio.NewReader(r), coding); z.err != nil {
			return
		}
	}
	for buffer := make([]byte, chunkSize); ; {
		n, err := r.Read(buffer)
		z.out, z.err, z.written = buffer[:n], err, z.written+int64(n)
		if err != nil || !yield(n) {
			return
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (z *inflater) input(p []byte) (int, error) {
	for len(z.in) == 0 {
		if z.rawErr != nil {
			return 0, z.rawErr
		}
		if z.starved = true; !z.yield(0) {
			return 0, context.Canceled
		}
	}
	n := copy(p, z.in)
	z.in = z.in[n:]
	return n, nil
}

// metered keeps an inner layer that gives nothing from running unseen.
func (z *inflater) metered(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if !z.yield(len(p)) {
			return 0, context.Canceled
		}
		return r.Read(p)
	})
}

func (z *inflater) open(r *bufio.Reader, coding string) (io.Reader, error) {
	start, err := r.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		return r, nil
	case err != nil:
		return nil, err
	case coding == "gzip" || coding == "x-gzip":
		return gunzip(r)
	case coding == "deflate" && start[0]&0x0f == 8:
		return zlib.NewReader(r)
	case coding == "deflate": // some servers leave out the zlib header
		return flate.NewReader(r), nil
	case coding == "br":
		return brotli.NewReader(r), z.reserve(brotliWindow(start[0]))
	}
	return nil, fail("ERR_NET_ENCODING", "the response has a Content-Encoding other than gzip, deflate or br, which is not supported", nil)
}

// gunzip reads one member after another, and ignores what follows the last.
func gunzip(r *bufio.Reader) (io.Reader, error) {
	member, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return readerFunc(func(p []byte) (int, error) {
		for {
			member.Multistream(false)
			n, err := member.Read(p)
			if !errors.Is(err, io.EOF) {
				return n, err
			} else if n > 0 {
				return n, nil
			}
			if next, err := r.Peek(2); string(next) != "\x1f\x8b" {
				return 0, cmp.Or(err, io.EOF)
			}
			if err := member.Reset(r); err != nil {
				return 0, err
			}
		}
	}), nil
}

// brotliWindow bounds the window that a stream's first byte asks for (RFC 7932, section 9.1).
func brotliWindow(first byte) int64 {
	if first&1 == 0 {
		return 1 << 16
	}
	return 1 << (17 + first>>1&7)
}

func (z *inflater) reserve(window int64) error {
	if z.guard.windows == nil {
		return nil
	}
	if z.window += window; z.guard.windows.Add(-window) < 0 {
		return refuse(codeBodies, "Read fewer of them at a time.", "the open brotli bodies need more than %d MiB", maxWindows>>20)
	}
	return nil
}
