package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/sandbox/sandbox"
)

// A hostGrant is one entry of --allow-net.
type hostGrant struct {
	host  string // normalised; it may be * or start with *.
	port  string // empty for the scheme's own
	plain bool   // http is allowed
	tls   bool   // https is allowed
}

func parseHostGrant(text string) (hostGrant, error) {
	scheme, authority, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme, authority = "", text
	}
	scheme, authority = strings.ToLower(scheme), strings.TrimSuffix(authority, "/")
	if _, err := netip.ParsePrefix(authority); err == nil {
		return hostGrant{}, errors.New("want a host; --allow-range takes a range that allowed hosts may resolve to")
	}
	switch {
	case hasScheme && scheme != "http" && scheme != "https":
		return hostGrant{}, errors.New("the scheme must be http or https")
	case strings.ContainsAny(authority, "/?#@"):
		return hostGrant{}, errors.New("a grant covers a whole host, so give only [SCHEME://]HOST[:PORT]")
	case (sandbox.Config{Limits: sandbox.Limits{NetRequests: 1}, Net: sandbox.NetPolicy{Allow: []string{authority}}}).Validate() != nil:
		return hostGrant{}, errors.New("want a host such as example.com, *.example.com or localhost:8080")
	}
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host = strings.Trim(authority, "[]")
	}
	g := hostGrant{host: normalHost(host), port: port}
	// Servers on this machine or this network seldom have certificates.
	g.plain = scheme == "http" || scheme == "" && (port == "80" || isLocal(g.host))
	g.tls = scheme != "http"
	return g, nil
}

func normalHost(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String()
	}
	if domain, ok := strings.CutPrefix(host, "*."); ok {
		return "*." + normalHost(domain)
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

func isLocalName(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// isLocal reports whether host is, on its face, a loopback or a private address.
func isLocal(host string) bool {
	addr, err := netip.ParseAddr(host)
	return isLocalName(host) || err == nil && (addr.IsLoopback() || addr.IsPrivate())
}

func (g hostGrant) covers(u *url.URL) bool {
	usual, allowed := "443", g.tls
	if u.Scheme == "http" {
		usual, allowed = "80", g.plain
	}
	port := func(given string) string {
		if given == "" {
			return usual
		}
		return strings.TrimLeft(given, "0")
	}
	host := normalHost(u.Hostname())
	suffix, wild := strings.CutPrefix(g.host, "*")
	return allowed && port(u.Port()) == port(g.port) && (host == g.host || wild && strings.HasSuffix(host, suffix))
}

func parseRange(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("want an address or a range, such as 10.0.0.0/8")
	}
	return prefix.Masked(), nil
}

// hostGrants is all that the flags say of the network.
//
// NetPolicy's switches for HTTP, loopback and private ranges hold for every host.
// check and lookUp confine each to the entry that asked for it, so that a grant of
// localhost:8080 does not let example.com lead there too.
type hostGrants struct {
	hosts  []hostGrant
	ranges []netip.Prefix // of --allow-range
	// resolve is the system's resolver, or a test's.
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func (h hostGrants) policy() sandbox.NetPolicy {
	n := sandbox.NetPolicy{Check: h.check, LookupIP: h.lookUp}
	open := func(r netip.Prefix) {
		if r.Addr().IsLoopback() {
			n.AllowLoopback = true
		} else {
			n.AllowRanges = append(n.AllowRanges, r)
		}
	}
	for _, g := range h.hosts {
		entry := g.host
		if g.port != "" {
			entry = net.JoinHostPort(g.host, g.port)
		}
		if !slices.Contains(n.Allow, entry) {
			n.Allow = append(n.Allow, entry)
		}
		n.AllowHTTP = n.AllowHTTP || g.plain
		n.AllowLoopback = n.AllowLoopback || isLocalName(g.host)
		if addr, err := netip.ParseAddr(g.host); err == nil && isLocal(g.host) {
			open(netip.PrefixFrom(addr, addr.BitLen()))
		}
	}
	for _, r := range h.ranges {
		open(r)
	}
	return n
}

func (h hostGrants) check(_ context.Context, req *http.Request) error {
	host := normalHost(req.URL.Hostname())
	addr, err := netip.ParseAddr(host)
	mustBeNamed := isLocalName(host) || err == nil && h.closed(addr)
	for _, g := range h.hosts {
		if g.covers(req.URL) && (!mustBeNamed || g.host == host || g.host != "*" && isLocalName(g.host)) {
			return nil
		}
	}
	return errors.New("no entry of --allow-net covers it")
}

// closed reports whether addr is loopback or private, and outside --allow-range.
func (h hostGrants) closed(addr netip.Addr) bool {
	if addr = addr.Unmap(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 leads to the address inside
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return (addr.IsLoopback() || addr.IsPrivate()) && !slices.ContainsFunc(h.ranges, func(r netip.Prefix) bool {
		return r.Contains(addr) || r.Addr().IsLoopback() && addr.IsLoopback()
	})
}

func (h hostGrants) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if isLocalName(host) { // as RFC 6761 allows, and not every resolver does
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	found, err := h.resolve(ctx, "ip", host)
	if slices.ContainsFunc(found, h.closed) {
		// The library always refuses this address, and so records a denial. An error
		// would read as a host that does not exist.
		return []netip.Addr{netip.IPv4Unspecified()}, nil
	}
	return found, err
}
