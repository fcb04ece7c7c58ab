package network

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

// A fetch is one request of a script, with all its redirects and both its bodies.
type fetch struct {
	*service
	handle     int
	mode       wire.RedirectMode
	once, kept bool // as in wire.FetchRequest
	body       []byte
	upload     *upload // in place of body

	// ctx outlasts the call that began the request.
	ctx    context.Context
	cancel context.CancelCauseFunc

	// These belong to travel until it closes arrived.
	request  *http.Request // the present hop, before it is normalised
	event    broker.Event  // likewise
	began    time.Time     // likewise
	location string
	hops     int64 // those that were counted
	response *http.Response
	failure  *Failure // in place of response
	arrived  chan struct{}

	download download
	recorded sync.Once // the last hop
}

func (f *fetch) begin(args *wire.FetchRequest) (*hop, *Failure) {
	f.event = broker.Event{Service: wire.Network, Op: describeMethod(args.Method)}
	u, failure := parseURL(args.URL)
	if failure != nil {
		return nil, failure
	}
	f.event.Target = describeURL(u)
	switch {
	case args.HeadersOmitted:
		return nil, largeHeaders("request")
	case args.OmittedBodySize != 0 || int64(len(f.body)) > f.guard.maxBody:
		return nil, f.largeRequest()
	}
	header := http.Header{}
	for _, h := range args.Headers {
		header.Add(h.Name, h.Value)
	}
	if header["Accept"] == nil && len(args.Headers) < wire.MaxHeaders {
		header.Set("Accept", "*/*")
	}
	return f.admit(&http.Request{Method: args.Method, URL: u, Header: header})
}

// admit makes req the present hop, judges it and counts it.
func (f *fetch) admit(req *http.Request) (*hop, *Failure) {
	f.request = req
	if body := f.body; len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	} else if f.upload != nil && req.Response == nil {
		req.Body, req.ContentLength = f.upload.reader, -1
	}
	h, failure := f.guard.policy.admit(req)
	if failure == nil && !f.requests.Take(1) {
		failure = refuse(codeCount, "Make fewer requests, or raise Limits.NetRequests.", "the limit of %d network requests is spent", f.requests.Used())
		failure.Limit = "NetRequests"
	} else if failure == nil {
		f.hops++
		f.ledger.begin(f.handle, f.event)
	}
	return h, failure
}

// travel makes the hops, up to the headers of the last.
func (f *fetch) travel(ctx context.Context, h *hop) {
	f.response, f.failure = f.follow(ctx, h) //nolint:bodyclose // download closes it
	if f.body, f.request = nil, nil; f.failure == nil {
		f.response.Request = nil // or an open response would hold the request's body
		f.download.start(f.ctx, f.response.Body)
	}
	close(f.arrived)
	if f.failure != nil || f.ctx.Err() != nil {
		f.record(f.failure)
	}
}

func (f *fetch) follow(ctx context.Context, h *hop) (*http.Response, *Failure) {
	for {
		f.began = time.Now()
		resp, failure := f.guard.send(ctx, f.ctx, h)
		if failure != nil {
			return nil, failure
		}
		resp.Request, f.event.Status = f.request, resp.StatusCode
		if f.mode == wire.RedirectError && isRedirect(resp.StatusCode) {
			resp.Body.Close()
			return nil, fail("ERR_NET_UNEXPECTED_REDIRECT", "unexpected redirect", nil)
		}
		if !f.follows(resp) {
			return resp, nil
		}
		resp.Body.Close()
		if f.once && resp.StatusCode != http.StatusSeeOther {
			return nil, fail("ERR_NET_UNEXPECTED_REDIRECT", "a body that is a stream cannot be sent again after a redirect", nil)
		}
		f.event.Duration = time.Since(f.began)
		f.ledger.end(f.handle, f.event)
		f.once, f.began = false, time.Now()
		if h, failure = f.redirect(resp); failure != nil {
			return nil, failure
		}
		f.location = h.request.URL.String()
	}
}

func isRedirect(status int) bool {
	return status == 301 || status == 302 || status == 303 || status == 307 || status == 308
}

func (f *fetch) follows(resp *http.Response) bool {
	return f.mode == wire.RedirectFollow && isRedirect(resp.StatusCode) && resp.Header["Location"] != nil
}

// redirect makes the hop that resp asks for, by the rules of the Fetch standard.
func (f *fetch) redirect(resp *http.Response) (*hop, *Failure) {
	method, header := f.request.Method, f.request.Header.Clone()
	if resp.StatusCode <= 302 && method == http.MethodPost || resp.StatusCode == 303 && method != http.MethodHead {
		method, f.body = http.MethodGet, nil
		maps.DeleteFunc(header, func(key string, _ []string) bool { return strings.HasPrefix(key, "Content-") })
	}
	f.event = broker.Event{Service: wire.Network, Op: method}
	location, failure := parseURL(resp.Header.Get("Location"))
	if failure != nil {
		return nil, failure
	}
	u := f.request.URL.ResolveReference(location)
	f.event.Target = describeURL(u)
	return f.admit(&http.Request{Method: method, URL: u, Header: header, Response: resp})
}

// end closes the request, which failure may say why, and returns what to answer with.
func (f *fetch) end(failure *Failure) broker.Answer {
	f.cancel(nil)
	f.forget(f)
	select {
	case <-f.arrived:
		f.record(failure)
	default: // travel will
	}
	if failure == nil {
		return reply(&wire.FetchResponse{}, nil)
	}
	return f.reason(failure).answer()
}

// reason prefers the refusal that cut the request off to the failure that followed from it.
func (f *fetch) reason(failure *Failure) *Failure {
	cause, _ := errors.AsType[*Failure](context.Cause(f.ctx))
	return cmp.Or(cause, f.failure, failure)
}

// record reports the last hop.
func (f *fetch) record(failure *Failure) {
	f.recorded.Do(func() {
		event := f.event
		event.Duration, event.Bytes = time.Since(f.began), f.download.given.Load()
		if failure = f.reason(failure); failure != nil {
			event.Fault, event.Limit = failure.Fault, failure.Limit
		}
		f.ledger.end(f.handle, event)
	})
}
