package network

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

type service struct {
	guard    *Guard
	close    context.CancelFunc
	limit    int
	requests *broker.Allowance
	report   func(broker.Event)
}

// NewService returns the service that answers one run's fetches. It calls report
// once for each hop or refusal, before it answers.
func NewService(p *Policy, netRequests int, dataSize int64, report func(broker.Event)) broker.Service {
	life, cancel := context.WithCancel(context.Background())
	guard := NewGuard(life, p, dataSize)
	guard.bodyLimit = "DataSize"
	return &service{guard, cancel, max(netRequests, 0), broker.NewAllowance(int64(netRequests)), report}
}

func (s *service) Close() int {
	s.close()
	s.guard.CloseIdleConnections()
	return int(s.requests.Used())
}

// A fetch is one call of a script, with all its redirects.
type fetch struct {
	*service
	mode    wire.RedirectMode
	body    []byte
	request *http.Request // the present hop, before it is normalised
	event   broker.Event  // likewise
}

func (s *service) Call(c *wire.Call) (broker.Task, error) {
	var args wire.FetchRequest
	if err := wire.Unmarshal(c.Args, &args); err != nil {
		return nil, err
	}
	if args.Redirect < wire.RedirectFollow || args.Redirect > wire.RedirectError {
		return nil, errors.New("an unknown redirect mode")
	}
	f := &fetch{service: s, mode: args.Redirect, body: c.Body}
	// The first hop is judged here, so that requests are counted in the script's order.
	first, failure := f.begin(&args)
	if failure != nil {
		return func(context.Context) broker.Answer { return f.failed(failure) }, nil
	}
	return func(ctx context.Context) broker.Answer { return f.run(ctx, first) }, nil
}

func (f *fetch) begin(args *wire.FetchRequest) (*hop, *Failure) {
	f.event = broker.Event{Service: wire.Network, Op: "fetch"}
	if isToken(args.Method) && len(args.Method) <= wire.MaxMethod {
		f.event.Op = args.Method
	}
	u, failure := parseURL(args.URL)
	if failure != nil {
		return nil, failure
	}
	f.event.Target = describeURL(u)
	switch {
	case args.HeadersOmitted:
		return nil, largeHeaders("request")
	case args.OmittedBodySize != 0 || int64(len(f.body)) > f.guard.maxBody:
		return nil, f.guard.largeBody("request")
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
	}
	h, failure := f.guard.policy.admit(req)
	if failure == nil && !f.requests.Take(1) {
		failure = refuse(codeCount, "Make fewer requests, or raise Limits.NetRequests.", "the limit of %d network requests is spent", f.limit)
		failure.Limit = "NetRequests"
	}
	return h, failure
}

func (f *fetch) run(ctx context.Context, h *hop) broker.Answer {
	for {
		start := time.Now()
		resp, body, failure := f.exchange(ctx, h) //nolint:bodyclose // exchange has closed it
		if f.event.Duration = time.Since(start); failure != nil {
			return f.failed(failure)
		}
		f.report(f.event)
		if !f.follows(resp) {
			return f.answer(h, resp, body)
		}
		if h, failure = f.redirect(resp); failure != nil {
			return f.failed(failure)
		}
	}
}

// exchange sends h, and reads the body unless a redirect is to be followed.
func (f *fetch) exchange(ctx context.Context, h *hop) (*http.Response, []byte, *Failure) {
	resp, failure := f.guard.send(ctx, h)
	if failure != nil {
		return nil, nil, failure
	}
	defer resp.Body.Close()
	resp.Request, f.event.Status = f.request, resp.StatusCode
	if f.mode == wire.RedirectError && isRedirect(resp.StatusCode) {
		return nil, nil, fail("ERR_NET_UNEXPECTED_REDIRECT", "unexpected redirect", nil)
	}
	if f.follows(resp) || resp.Body == http.NoBody {
		return resp, nil, nil
	}
	body, err := io.ReadAll(resp.Body)
	if f.event.Bytes = int64(len(body)); err != nil {
		return nil, nil, explain(err)
	}
	if resp.Header["Content-Length"] != nil { // scrubbing may have changed it
		resp.Header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	return resp, body, nil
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

func (f *fetch) answer(h *hop, resp *http.Response, body []byte) broker.Answer {
	result := wire.FetchResponse{Status: resp.StatusCode}
	_, result.StatusText, _ = strings.Cut(resp.Status, " ")
	if f.request.Response != nil {
		result.Location = h.request.URL.String()
	}
	for _, key := range slices.Sorted(maps.Keys(resp.Header)) {
		for _, value := range resp.Header[key] {
			result.Headers = append(result.Headers, wire.HTTPHeader{Name: strings.ToLower(key), Value: value})
		}
	}
	return broker.Answer{Reply: wire.Reply{Result: wire.Marshal(&result), Body: body}}
}

func (f *fetch) failed(failure *Failure) broker.Answer {
	f.event.Fault, f.event.Limit = failure.Fault, failure.Limit
	f.report(f.event)
	return broker.Answer{Reply: wire.Reply{Fault: failure.Fault}, Limit: failure.Limit}
}
