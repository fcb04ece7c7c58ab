package network

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
)

// compressionSlack is how much a compressed body may exceed the limit, so that
// a stream that inflates to nothing has an end too.
const compressionSlack = 64 << 10

// filter returns a response that has no secret in it, and whose body is inflated
// and capped. Location is scrubbed like any header, so a redirect cannot carry a
// secret onward.
func (g *Guard) filter(resp *http.Response) (*http.Response, *Failure) {
	if resp.StatusCode < http.StatusOK {
		return nil, fail("EPROTO", "the server tried to switch protocols", nil)
	}
	header := make(http.Header, len(resp.Header))
	for name, values := range resp.Header {
		if isToken(name) && g.scrubber.text(name) == name {
			for _, value := range values {
				header[name] = append(header[name], g.scrubber.text(value))
			}
		}
	}
	if !headersFit(header) {
		return nil, largeHeaders("response")
	}
	out := &http.Response{
		Status: g.scrubber.text(resp.Status), StatusCode: resp.StatusCode, Header: header,
		Proto: resp.Proto, ProtoMajor: resp.ProtoMajor, ProtoMinor: resp.ProtoMinor,
		Body: http.NoBody, ContentLength: resp.ContentLength, Close: resp.Close, TLS: resp.TLS,
	}
	if resp.Body == http.NoBody {
		return out, nil
	}
	encoding := strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ","))
	if encoding != "" && encoding != "identity" {
		header.Del("Content-Encoding")
		header.Del("Content-Length")
		out.Uncompressed = true
	}
	if out.Uncompressed || len(g.scrubber) > 0 {
		out.ContentLength = -1
	}
	out.Body = &body{resp.Body, sync.OnceValues(func() (io.Reader, error) { return g.openBody(resp, encoding) })}
	return out, nil
}

// A body does no work until it is read, which that of a redirect never is.
type body struct {
	io.Closer
	open func() (io.Reader, error)
}

func (b *body) Read(p []byte) (n int, err error) {
	r, err := b.open()
	if err != nil {
		return 0, explain(err)
	}
	if n, err = r.Read(p); err != nil && !errors.Is(err, io.EOF) {
		return n, explain(err)
	}
	return n, err
}

func (g *Guard) openBody(resp *http.Response, encoding string) (io.Reader, error) {
	tooLarge := g.largeBody("response")
	if resp.ContentLength > g.maxBody+compressionSlack {
		return nil, tooLarge
	}
	inflated, err := inflate(&cappedReader{resp.Body, g.maxBody + compressionSlack, tooLarge}, encoding)
	if err != nil {
		return nil, err
	}
	capped := &cappedReader{inflated, g.maxBody, tooLarge}
	if len(g.scrubber) == 0 {
		return capped, nil
	}
	// Nothing of a body that is cut off is given out: it could end in most of a secret.
	data, err := io.ReadAll(capped)
	if err != nil {
		return nil, err
	}
	if data = g.scrubber.bytes(data); int64(len(data)) > g.maxBody {
		return nil, tooLarge
	}
	return bytes.NewReader(data), nil
}

func (g *Guard) largeBody(of string) *Failure {
	f := refuse(codeSize, "Transfer less at a time.", "the %s body is over the limit of %d bytes", of, g.maxBody)
	if f.Limit = g.bodyLimit; f.Limit != "" {
		f.Hint = "Transfer less at a time, or raise Limits." + f.Limit + "."
	}
	return f
}

// inflate refuses an encoding that it does not know, which could hide a secret.
func inflate(r io.Reader, encoding string) (io.Reader, error) {
	if encoding == "" || encoding == "identity" {
		return r, nil
	}
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(2)
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return buffered, nil
	case err != nil:
		return nil, err
	case encoding == "gzip" || encoding == "x-gzip":
		return gzip.NewReader(buffered)
	case encoding == "deflate" && start[0]&0x0f == 8:
		return zlib.NewReader(buffered)
	case encoding == "deflate": // some servers leave out the zlib header
		return flate.NewReader(buffered), nil
	}
	return nil, fail("ERR_NET_ENCODING", "the response has a Content-Encoding other than gzip or deflate, which is not supported", nil)
}

// A cappedReader fails, where io.LimitReader would end quietly.
type cappedReader struct {
	r    io.Reader
	left int64
	err  error
}

func (c *cappedReader) Read(p []byte) (int, error) {
	if c.left < 0 {
		return 0, c.err
	}
	n, err := c.r.Read(p[:min(int64(len(p)), c.left+1)])
	if c.left -= int64(n); c.left < 0 {
		return n - 1, c.err
	}
	return n, err
}
