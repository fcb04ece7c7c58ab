package sandboxmcp

import (
	"bufio"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// httpTransport returns a transport for u.URL, and a function that closes its idle sockets.
func httpTransport(u Upstream) (transport mcp.Transport, release func()) {
	origin, _ := url.Parse(u.URL) // checkUpstreams has seen it
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: u.Timeout,
		MaxIdleConnsPerHost: 16, IdleConnTimeout: 90 * time.Second, MaxResponseHeaderBytes: 1 << 20,
	}
	carrier := endpoint{base: base, origin: origin, header: u.Header}
	if u.OAuth != nil {
		carrier.hide = u.hideTokens
	}
	return &mcp.StreamableClientTransport{
		Endpoint:     u.URL,
		HTTPClient:   &http.Client{Transport: carrier},
		OAuthHandler: u.OAuth,
		MaxEventSize: maxUpstreamMessage,
		// A broken stream is resumed once, which repeats no call. More tries
		// would keep a script waiting on a server that has died.
		MaxRetries: 1,
	}, base.CloseIdleConnections
}

// An endpoint carries requests to one origin. It sees each hop of a redirect.
type endpoint struct {
	base   http.RoundTripper
	origin *url.URL
	header http.Header
	hide   func(string) string // nil if there are no tokens
}

func (e endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != e.origin.Scheme || !strings.EqualFold(request.URL.Host, e.origin.Host) {
		if request.Body != nil {
			_ = request.Body.Close() // it is in memory
		}
		return nil, errors.New("a redirect to another origin is not followed")
	}
	request = request.Clone(request.Context())
	for name, values := range e.header {
		if name == "Host" {
			request.Host = values[0]
		} else if request.Header[name] == nil {
			request.Header[name] = values
		}
	}
	response, err := e.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// The SDK bounds each event of a stream, and reads anything else whole.
	kind, _, err := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if err != nil || kind != "text/event-stream" || response.StatusCode != http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxUpstreamMessage)
	}
	if e.hide != nil {
		response.Body = &hidingBody{Closer: response.Body, lines: bufio.NewReader(response.Body), hide: e.hide}
	}
	return response, nil
}
