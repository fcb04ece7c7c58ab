package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/sandbox/sandbox/internal/host/network"
)

// NetPolicy says which hosts scripts may reach with fetch. The zero NetPolicy
// allows none. Every rule applies again at each redirect.
//
// Loopback, private, link-local, metadata and other special addresses are
// refused however they are spelled, and whatever name resolves to them.
type NetPolicy struct {
	// Allow lists hosts: "api.example.com", "*.example.com" (its subdomains, at any
	// depth), "example.com:8443", an IP address, or "*". An entry without a port
	// allows only the scheme's own. Limits.NetRequests must be set too.
	Allow []string
	// Deny wins over Allow. It takes the same forms and CIDRs, and is also judged on
	// resolved addresses. An entry without a port denies every port.
	Deny []string
	// Methods lists the methods that may be used. Nil means GET, HEAD, POST, PUT,
	// PATCH, DELETE and OPTIONS. CONNECT and TRACE cannot be allowed.
	Methods []string
	// AllowHTTP allows http URLs as well as https ones.
	AllowHTTP bool
	// AllowLoopback lets allowed hosts be, or resolve to, loopback addresses.
	AllowLoopback bool
	// AllowRanges are private ranges that allowed hosts may be in, or resolve to.
	// They never open a loopback, link-local or metadata address.
	AllowRanges []netip.Prefix
	// Headers are credentials that the host adds to requests, over HTTPS only. The
	// keys have the forms of Allow, but never "*". A value of 6 bytes or more is
	// removed from every response that echoes it in a common encoding.
	Headers map[string]http.Header
	// Check, if set, is the last rule. It runs at every hop, on a copy of the request
	// that lacks Headers and PublicHeaders. An error refuses the request; the script
	// does not see its text. So that it can read the body, an upload that is a stream
	// is gathered first, within Limits.DataSize.
	Check func(context.Context, *http.Request) error
	// PublicHeaders, if set, gives headers that are not secrets, such as traceparent
	// or Api-Version, for each hop that every rule has allowed. They replace the
	// script's headers of the same name, give way to Headers, and are not removed
	// from responses. An error, whose text the script does not see, refuses the
	// request, as does a header that cannot be sent. It may be called concurrently.
	PublicHeaders func(ctx context.Context, method string, u *url.URL) (http.Header, error)
	// LookupIP resolves a name that the rules allow. Nil means the system's resolver.
	LookupIP func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to an address that has passed every rule. Calls may overlap. Nil
	// means plain TCP; the environment's proxy is never used.
	Dial func(context.Context, netip.AddrPort) (net.Conn, error)
	// TLS configures connections, except for NextProtos: they use HTTP/1.1. Nil
	// means Go's defaults.
	TLS *tls.Config
}

// maxClientBody bounds a response to NetPolicy.Client, which has no Limits.
const maxClientBody = 64 * mib

// Client returns a client that obeys the policy, for Go tools that fetch URLs
// that a script chose. It checks every hop, whatever its CheckRedirect does. A
// refusal matches [ErrDenied]. If the policy is invalid every request is refused,
// with an error that also matches [ErrConfig].
//
// Its requests do not count against a run's Limits, and have no timeout but their
// context's. Reading more than 64 MiB of a body fails. Connections close after
// 5 seconds idle, or on CloseIdleConnections.
func (n NetPolicy) Client() *http.Client {
	var p problems
	guard := network.NewGuard(context.Background(), network.Compile(network.Config(n), p.addf), maxClientBody)
	return &http.Client{
		Transport:     guardedTransport{guard, p.err()},
		CheckRedirect: func(*http.Request, []*http.Request) error { return nil }, // the guard counts them
	}
}

// guardedTransport gives a guard's refusals this package's error type.
type guardedTransport struct {
	*network.Guard
	invalid *Error
}

func (t guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.invalid != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, &Error{Kind: ErrDenied, Message: "the NetPolicy is invalid: " + t.invalid.Message, cause: t.invalid}
	}
	resp, err := t.Guard.RoundTrip(req)
	if err != nil {
		return nil, clientError(err)
	}
	if resp.Body != http.NoBody {
		resp.Body = guardedBody{resp.Body}
	}
	return resp, nil
}

type guardedBody struct{ io.ReadCloser }

func (b guardedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	return n, clientError(err)
}

func clientError(err error) error {
	if f, ok := errors.AsType[*network.Failure](err); ok && f.Denied {
		return &Error{Kind: ErrDenied, Message: f.Message, Hint: f.Hint, cause: f.Cause}
	}
	return err
}

func (n NetPolicy) compile(limits Limits, p *problems) *network.Policy {
	if len(n.Allow) > 0 && limits.NetRequests == 0 {
		p.addf("Net.Allow has hosts but Limits.NetRequests is 0; set it to the number of requests that a run may make")
	}
	return network.Compile(network.Config(n), p.addf)
}
