package network

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	connectTimeout = 10 * time.Second       // for a dial, and again for its handshake
	headStart      = 250 * time.Millisecond // of a dial over that of the next address
	idleTimeout    = 5 * time.Second
	maxAddresses   = 8 // tried for one request
)

// A Guard is an http.RoundTripper that obeys a Policy. Its errors are *Failure.
// Its connections are its own, so a pooled one has passed the same Policy.
type Guard struct {
	policy  *Policy
	maxBody int64
	// windows is the memory that is left for brotli. It is nil outside a run.
	windows   *atomic.Int64
	transport *http.Transport
	life      context.Context
}

// NewGuard returns a Guard that refuses response bodies over maxBody bytes, and
// whose connections all close when life ends.
func NewGuard(life context.Context, p *Policy, maxBody int64) *Guard {
	g := &Guard{policy: p, maxBody: maxBody, life: life}
	config := p.tls.Clone()
	if config == nil {
		config = &tls.Config{}
	}
	config.NextProtos = []string{"http/1.1"}
	// With a dialer of its own and no Proxy, it speaks only HTTP/1.1, and ignores
	// the environment's proxy.
	g.transport = &http.Transport{
		DialContext: g.dial, TLSClientConfig: config, TLSHandshakeTimeout: connectTimeout,
		DisableCompression: true, MaxResponseHeaderBytes: wire.MaxHeaderSize,
		MaxIdleConns: wire.MaxCalls, MaxIdleConnsPerHost: wire.MaxCalls, IdleConnTimeout: idleTimeout,
	}
	return g
}

// RoundTrip makes one hop.
func (g *Guard) RoundTrip(req *http.Request) (*http.Response, error) {
	var resp *http.Response
	h, f := g.policy.admit(req)
	if f == nil {
		resp, f = g.send(req.Context(), req.Context(), h)
	}
	if f != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, f
	}
	if resp.Request = req; resp.Body != http.NoBody {
		resp.Body = cappedBody{http.MaxBytesReader(nil, resp.Body, g.maxBody)}
	}
	return resp, nil
}

// CloseIdleConnections closes the connections that are not in use.
func (g *Guard) CloseIdleConnections() { g.transport.CloseIdleConnections() }

// A route is the addresses that have passed for one request. It travels to the
// dialer in the request's context.
type route struct {
	addresses []netip.AddrPort
	request   context.Context // net/http detaches a dial from its request
}

type routeKey struct{}

// send applies the remaining rules to h, and sends it. The response has no Request, and
// its body no cap. That body can be read until lasting ends, which may be later than ctx.
func (g *Guard) send(ctx, lasting context.Context, h *hop) (*http.Response, *Failure) {
	addresses, f := g.resolve(ctx, h.origin)
	if f == nil {
		f = g.consult(ctx, h.request)
	}
	if f == nil {
		f = g.policy.addPublicHeaders(ctx, h.request)
	}
	if ctx.Err() != nil {
		return nil, explain(ctx.Err())
	}
	if f != nil {
		return nil, f
	}
	req := h.request.Clone(context.WithValue(lasting, routeKey{}, route{addresses, ctx}))
	g.policy.completeHeaders(req.Header, h.origin)
	resp, err := g.transport.RoundTrip(req)
	if err != nil {
		return nil, explain(err)
	}
	var filtered *http.Response
	_ = share.Do(ctx, func(*share.Shift) { // it spends nothing, so it is not stopped
		filtered, f = g.filter(lasting, resp) //nolint:bodyclose // the caller closes it
	})
	if f != nil {
		resp.Body.Close()
	}
	return filtered, f
}

// resolve returns o's addresses, if every one of them is allowed.
func (g *Guard) resolve(ctx context.Context, o origin) ([]netip.AddrPort, *Failure) {
	found := []netip.Addr{o.host.addr}
	if o.host.name != "" {
		err := hook.Call(ctx, func() (err error) {
			found, err = g.policy.lookup(ctx, o.host.name)
			return err
		})
		if err != nil || len(found) == 0 {
			return nil, fail("ENOTFOUND", "the host "+o.host.name+" was not found", err)
		}
	}
	var addresses []netip.AddrPort
	for _, addr := range found {
		if f := g.policy.admitAddress(addr, o); f != nil {
			return nil, f
		}
		addresses = append(addresses, netip.AddrPortFrom(addr.Unmap(), o.port))
	}
	return interleave(addresses)[:min(len(addresses), maxAddresses)], nil
}

// consult asks Check about a copy of req.
func (g *Guard) consult(ctx context.Context, req *http.Request) *Failure {
	if g.policy.check == nil {
		return nil
	}
	shown := req.Clone(ctx)
	// A Go client's body may be one that can be read only once. What Check reads of it is sent first.
	var once io.ReadCloser = http.NoBody
	if body := req.Body; req.GetBody == nil && body != nil && body != http.NoBody {
		seen := new(bytes.Buffer)
		once = http.MaxBytesReader(nil, io.NopCloser(io.TeeReader(body, seen)), g.maxBody)
		req.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(seen, body), body}
	}
	err := hook.Call(ctx, func() (err error) {
		shown.Body = once
		if shown.GetBody != nil {
			if shown.Body, err = shown.GetBody(); err != nil {
				return err
			}
			defer shown.Body.Close()
		}
		return g.policy.check(ctx, shown)
	})
	if err == nil {
		return nil
	}
	f := refuse(codeCheck, "Net.Check refused it.", "the request to %s was refused by the host's policy", req.URL.Host)
	f.Cause = err
	return f
}
