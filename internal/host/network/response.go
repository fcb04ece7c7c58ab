package network

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
)

// chunkSize is how much of a body is read, inflated or searched at a time.
const chunkSize = 32 << 10

// filter returns a response that has no secret in it, and whose body is inflated.
// Location is scrubbed like any header, so a redirect cannot carry a secret onward.
func (g *Guard) filter(ctx context.Context, resp *http.Response) (*http.Response, *Failure) {
	if resp.StatusCode < http.StatusOK {
		return nil, fail("EPROTO", "the server tried to switch protocols", nil)
	}
	header := make(http.Header, len(resp.Header))
	for name, values := range resp.Header {
		if isToken(name) && g.policy.scrub(name) == name {
			for _, value := range values {
				header[name] = append(header[name], g.policy.scrub(value))
			}
		}
	}
	if !headersFit(header) {
		return nil, largeHeaders("response")
	}
	out := &http.Response{
		Status: g.policy.scrub(resp.Status), StatusCode: resp.StatusCode, Header: header,
		Proto: resp.Proto, ProtoMajor: resp.ProtoMajor, ProtoMinor: resp.ProtoMinor,
		Body: http.NoBody, ContentLength: resp.ContentLength, Close: resp.Close, TLS: resp.TLS,
	}
	if resp.Body == http.NoBody {
		return out, nil
	}
	out.Body = resp.Body
	secrets := g.policy.echoes.HasSecrets()
	codings, known := parseCodings(resp.Header)
	// An encoding that is not undone could hide a secret.
	if out.Uncompressed = len(codings) > 0 && (known || secrets); out.Uncompressed {
		header.Del("Content-Encoding")
		header.Del("Content-Length")
		out.Body, out.ContentLength = &inflater{ctx: ctx, guard: g, raw: resp.Body, codings: codings}, -1
	}
	if secrets {
		out.ContentLength = -1
		out.Body = &scrubber{ctx: ctx, ReadCloser: out.Body, sieve: g.policy.echoes.NewSieve(), even: out.Uncompressed && !isLive(header)}
	}
	return out, nil
}

// isLive reports whether a response is of a type that is sent as things happen.
func isLive(header http.Header) bool {
	kind, _, _ := strings.Cut(strings.ToLower(header.Get("Content-Type")), ";")
	kind = strings.TrimSpace(kind)
	return kind == "text/event-stream" || kind == "application/x-ndjson"
}

// A scrubber removes secrets from a body. What its sieve holds when the body is cut
// off is never given out: it could be most of a secret.
type scrubber struct {
	io.ReadCloser
	ctx   context.Context
	sieve *redact.Sieve
	// even has it read whole chunks. Where an inflater pauses shows how well the text
	// was compressed, and so whether a guess that was echoed repeats a secret.
	even  bool
	clean string
	err   error
}

func (s *scrubber) Read(p []byte) (int, error) {
	for s.clean == "" && s.err == nil && len(p) > 0 {
		s.refill(p[:min(len(p), chunkSize)])
	}
	if s.clean == "" {
		return 0, s.err
	}
	n := copy(p, s.clean)
	s.clean = s.clean[n:]
	return n, nil
}

func (s *scrubber) refill(buffer []byte) {
	n := 0
	for s.err == nil && (n == 0 || s.even && n < len(buffer)) {
		var more int
		more, s.err = s.ReadCloser.Read(buffer[n:])
		n += more
	}
	ended := errors.Is(s.err, io.EOF)
	if s.even && s.err != nil && !ended {
		return
	}
	if err := share.Do(s.ctx, func(shift *share.Shift) { s.clean = s.sieve.Write(shift, string(buffer[:n]), ended) }); err != nil {
		s.clean, s.err = "", err
	}
}

// A cappedBody is what a Go client reads. Its errors are *Failure.
type cappedBody struct{ io.ReadCloser }

func (b cappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, refuse(codeSize, "Transfer less at a time.", "the response body is over the limit of %d bytes", over.Limit)
	}
	return n, explain(err)
}

func (p *Policy) scrub(text string) string {
	text, _ = p.echoes.Text(text)
	return text
}
