package network

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

const maxRedirects = 20

// A hop is one request that Policy.admit has passed.
type hop struct {
	origin
	request *http.Request // a normalised copy
}

// admit applies every rule that needs no I/O. A request that follows a redirect
// has that redirect in req.Response, as net/http arranges.
func (p *Policy) admit(req *http.Request) (*hop, *Failure) {
	u := req.URL
	switch {
	case u == nil || u.Scheme == "":
		return nil, invalidURL()
	case u.Scheme == "http" && !p.allowHTTP:
		return nil, refuse(codeScheme, "Use https, or set Net.AllowHTTP.", "plain HTTP is not allowed")
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, refuse(codeScheme, "Use an https URL whose host is in Net.Allow.", "the scheme %.32q is not supported", u.Scheme)
	case u.User != nil:
		return nil, refuse(codeURL, "Send them in a header, or set Net.Headers.", "the URL holds credentials")
	case len(u.String()) > wire.MaxURL:
		return nil, longURL()
	}
	o, ok := originOf(u)
	if !ok || strings.ContainsFunc(u.RawQuery, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return nil, invalidURL()
	}
	if f := p.admitOrigin(o); f != nil {
		return nil, f
	}
	method := cmp.Or(req.Method, http.MethodGet)
	if f := p.admitMethod(method); f != nil {
		return nil, f
	}
	if req.Host != "" && req.Host != u.Host || len(req.Trailer) > 0 {
		return nil, refuse(codeHeader, "Leave it out: no setting of Net allows it.", "a request's Host and Trailer cannot be set")
	}
	crossed, f := traceRedirects(req, o)
	if f != nil {
		return nil, f
	}
	header, f := p.admitHeaders(req.Header, crossed)
	if f != nil {
		return nil, f
	}
	target := canonicalURL(u, o)
	return &hop{o, &http.Request{
		Method: method, URL: target, Host: target.Host, Header: header, Close: req.Close,
		Body: req.Body, GetBody: req.GetBody, ContentLength: req.ContentLength,
	}}, nil
}

// traceRedirects reports whether any earlier hop went to an origin other than o.
func traceRedirects(req *http.Request, o origin) (crossed bool, _ *Failure) {
	for count := 1; req.Response != nil; count++ {
		if count > maxRedirects {
			return false, refuse(codeRedirect, `Fetch the final URL, or use redirect: "manual".`, "there were more than %d redirects", maxRedirects)
		}
		if req = req.Response.Request; req == nil || req.URL == nil {
			return true, nil
		}
		earlier, _ := originOf(req.URL)
		crossed = crossed || earlier != o
	}
	return crossed, nil
}

func (p *Policy) admitMethod(method string) *Failure {
	if !isToken(method) || !slices.Contains(p.methods, strings.ToUpper(method)) {
		return refuse(codeMethod, "Use a method that is in Net.Methods.", "the method %.32q is not allowed", method)
	}
	return nil
}

func (p *Policy) admitOrigin(o origin) *Failure {
	switch {
	case p.denies(o.host, o.port):
		return refuse(codeHost, "It matches Net.Deny.", "the host %s is denied", o.authority())
	case len(p.allow) == 0:
		return refuse(codeHost, "Add it to Net.Allow, and set Limits.NetRequests.", "the host %s is not allowed: the script has no network access", o.authority())
	case !slices.ContainsFunc(p.allow, func(rule pattern) bool { return rule.grants(o) }):
		return refuse(codeHost, "Use a host that is in Net.Allow, or add this one.", "the host %s is not allowed", o.authority())
	case o.host.name == "":
		return p.admitAddress(o.host.addr, o)
	}
	return p.admitClass(o.host.class(), o)
}

// admitAddress judges an address that o's host is, or resolves to.
func (p *Policy) admitAddress(addr netip.Addr, o origin) *Failure {
	if p.denies(host{addr: addr}, o.port) {
		return refuse(codeAddress, "Its address matches Net.Deny.", "the host %s has an address that is denied", o.authority())
	}
	c := classify(addr)
	if c == private && slices.ContainsFunc(p.ranges, func(r netip.Prefix) bool { return r.Contains(destination(addr)) }) {
		return nil
	}
	return p.admitClass(c, o)
}

func (p *Policy) admitClass(c class, o origin) *Failure {
	if c == public || c == loopback && p.allowLoopback {
		return nil
	}
	// One wording for all classes, which would otherwise tell what a name resolves to.
	return refuse(codeAddress, "Loopback addresses take Net.AllowLoopback, and private ones Net.AllowRanges; others cannot be allowed.",
		"the host %s does not have a public address", o.authority())
}

func (p *Policy) denies(h host, port uint16) bool {
	return slices.ContainsFunc(p.deny, func(rule pattern) bool { return rule.denies(h, port) })
}
