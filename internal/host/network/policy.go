// Package network is the only way from a script, or from a guarded Go client, to
// the network. Every hop passes Policy.admit, which judges what can be judged
// without I/O, and then Guard.send, which judges the resolved addresses and
// dials no other.
package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/wire"
)

// Config has the fields of sandbox.NetPolicy, which documents them.
type Config struct {
	Allow         []string
	Deny          []string
	Methods       []string
	AllowHTTP     bool
	AllowLoopback bool
	AllowRanges   []netip.Prefix
	Headers       map[string]http.Header
	Check         func(context.Context, *http.Request) error
	PublicHeaders func(ctx context.Context, method string, u *url.URL) (http.Header, error)
	LookupIP      func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial          func(context.Context, netip.AddrPort) (net.Conn, error)
	TLS           *tls.Config
}

// A Policy is a checked Config. It never changes.
type Policy struct {
	allow, deny   []pattern
	methods       []string
	allowHTTP     bool
	allowLoopback bool
	ranges        []netip.Prefix
	credentials   []credential // the most specific last
	secrets       []string
	echoes        *redact.Redactor // removes secrets from responses

	check  func(context.Context, *http.Request) error
	public func(context.Context, string, *url.URL) (http.Header, error)
	lookup func(context.Context, string) ([]netip.Addr, error)
	dial   func(context.Context, netip.AddrPort) (net.Conn, error)
	tls    *tls.Config
}

type credential struct {
	pattern
	header http.Header
}

var ordinaryMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// Compile copies c, and calls problem for each thing that is wrong with it. If
// there was any, the Policy must not be used.
func Compile(c Config, problem func(format string, args ...any)) *Policy {
	p := &Policy{
		methods: ordinaryMethods, allowHTTP: c.AllowHTTP, allowLoopback: c.AllowLoopback,
		check: c.Check, public: c.PublicHeaders, lookup: c.LookupIP, dial: c.Dial, tls: c.TLS.Clone(),
	}
	if p.lookup == nil {
		p.lookup = systemLookup
	}
	if p.dial == nil {
		p.dial = systemDial
	}
	const forms = `"example.com", "*.example.com", "example.com:8443", an IP address`
	for _, text := range c.Allow {
		rule, ok := parsePattern(text)
		if !ok {
			problem(`Net.Allow has %q; write %s or "*", with no scheme or path`, text, forms)
		}
		p.allow = append(p.allow, rule)
	}
	for _, text := range c.Deny {
		rule, ok := parseDenyPattern(text)
		if !ok {
			problem(`Net.Deny has %q; write %s or a CIDR, with no scheme or path`, text, forms)
		}
		p.deny = append(p.deny, rule)
	}
	if c.Methods != nil {
		p.methods = nil
	}
	for _, text := range c.Methods {
		method := strings.ToUpper(text)
		// CONNECT opens a tunnel, and the other two echo credentials.
		if !isToken(text) || len(text) > wire.MaxMethod || method == "CONNECT" || method == "TRACE" || method == "TRACK" {
			problem("Net.Methods has %q, which is not a method that can be allowed", text)
		}
		p.methods = append(p.methods, method)
	}
	for _, prefix := range c.AllowRanges {
		if !prefix.IsValid() || !opensPrivate(unmapPrefix(prefix)) {
			problem("Net.AllowRanges has %v, which holds no private address: loopback takes Net.AllowLoopback, "+
				"and link-local and metadata addresses cannot be allowed", prefix)
		}
		p.ranges = append(p.ranges, unmapPrefix(prefix))
	}
	p.compileCredentials(c.Headers, problem)
	p.echoes = redact.New(redact.Config{Secrets: p.secrets, Echoes: true})
	return p
}

func (p *Policy) compileCredentials(headers map[string]http.Header, problem func(string, ...any)) {
	for _, text := range slices.Sorted(maps.Keys(headers)) {
		rule, ok := parsePattern(text)
		if !ok || rule == (pattern{port: rule.port}) {
			problem(`Net.Headers has the key %q; write a host pattern other than "*"`, text)
		}
		header := http.Header{}
		for _, name := range slices.Sorted(maps.Keys(headers[text])) {
			key := http.CanonicalHeaderKey(name)
			if !isToken(name) || isReserved(key) || isComputed(key) {
				problem("Net.Headers[%q] has the header %q, which cannot be set", text, name)
			}
			for _, value := range headers[text][name] {
				// An echo of other bytes could come back in any character set.
				if !httpguts.ValidHeaderFieldValue(value) || !isASCII(value) {
					problem("Net.Headers[%q] has a value for %q that is not printable ASCII", text, name)
				}
				header.Add(key, value)
				p.secrets = append(p.secrets, secretsIn(key, value)...)
			}
		}
		p.credentials = append(p.credentials, credential{rule, header})
	}
	slices.SortStableFunc(p.credentials, func(a, b credential) int { return cmp.Compare(a.specificity(), b.specificity()) })
}

// minSecret keeps a value such as "2" or "true" from being cut out of every body.
const minSecret = 6

// secretsIn returns a header's value, and the parts of it that a server might
// echo on their own.
func secretsIn(key, value string) []string {
	value = strings.TrimSpace(value)
	parts := []string{value}
	if key == "Cookie" {
		for cookie := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(cookie, "=")
			parts = append(parts, strings.Trim(content, `" `))
		}
	} else if scheme, token, ok := strings.Cut(value, " "); ok {
		token = strings.TrimSpace(token)
		basic := strings.EqualFold(scheme, "Basic")
		if key == "Authorization" || basic || strings.EqualFold(scheme, "Bearer") {
			parts = append(parts, token)
		}
		if plain, err := base64.StdEncoding.DecodeString(token); basic && err == nil {
			user, password, _ := strings.Cut(string(plain), ":")
			parts = append(parts, string(plain), cmp.Or(password, user)) // a key is often sent as the user
		}
	}
	return slices.DeleteFunc(parts, func(s string) bool { return len(s) < minSecret })
}

// Secrets returns the values of Headers, and the credentials inside them.
func (p *Policy) Secrets() []string { return p.secrets }

func systemLookup(ctx context.Context, name string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

func systemDial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", to.String())
}
