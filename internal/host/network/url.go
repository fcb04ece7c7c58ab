package network

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

// An origin is where a request goes.
type origin struct {
	scheme string
	host   host
	port   uint16
}

func defaultPort(scheme string) uint16 {
	if scheme == "http" {
		return 80
	}
	return 443
}

// authority returns the host, with the port unless that is the scheme's own.
func (o origin) authority() string {
	if o.port == defaultPort(o.scheme) {
		return o.host.String()
	}
	return o.host.String() + ":" + strconv.Itoa(int(o.port))
}

func originOf(u *url.URL) (origin, bool) {
	h, port, ok := parseAuthority(u.Host)
	if port == 0 {
		port = defaultPort(u.Scheme)
	}
	return origin{u.Scheme, h, port}, ok && u.Opaque == ""
}

func invalidURL() *Failure {
	return refuse(codeURL, "Use an absolute https URL whose host is in Net.Allow.", "the URL is not valid")
}

func longURL() *Failure {
	return refuse(codeURL, "Send the data in the body.", "the URL is longer than %d bytes", wire.MaxURL)
}

// parseURL reads a URL from a worker or from a Location header, without its
// fragment. It first escapes what browsers accept and net/url does not. It need
// not agree with any other parser: what it returns is what is judged and sent.
func parseURL(text string) (*url.URL, *Failure) {
	if len(text) > wire.MaxURL {
		return nil, longURL()
	}
	text, _, _ = strings.Cut(text, "#")
	text, query, hasQuery := strings.Cut(text, "?")
	text = escape(strings.ReplaceAll(text, `\`, "/"), ` "<>^{|}%`+"`")
	if hasQuery {
		text += "?" + query
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, invalidURL()
	}
	return u, nil
}

// escape percent-encodes the bytes in set and those beyond ASCII, but leaves
// alone a percent sign that starts an escape.
func escape(text, set string) string {
	var b strings.Builder
	for i := range len(text) {
		c := text[i]
		starts := c == '%' && i+3 <= len(text) && only(text[i+1:i+3], "0123456789abcdefABCDEF")
		if c >= 0x80 || strings.IndexByte(set, c) >= 0 && !starts {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// canonicalURL returns u with o's spelling of the host, and with no dot segments,
// so that Check sees the path that the server will act on.
func canonicalURL(u *url.URL, o origin) *url.URL {
	segments := strings.Split(u.EscapedPath(), "/")
	for i, segment := range segments {
		if plain, _ := url.PathUnescape(segment); plain == "." || plain == ".." {
			segments[i] = plain
		}
	}
	c := &url.URL{Scheme: o.scheme, Host: o.authority(), RawQuery: escape(u.RawQuery, ` "#<>`), ForceQuery: u.ForceQuery}
	c.RawPath = "/" + strings.TrimPrefix(strings.Join(segments, "/"), "/")
	c.Path, _ = url.PathUnescape(c.RawPath) // EscapedPath's escapes are valid
	return c.ResolveReference(c)
}

// describeURL returns u without credentials, query or fragment, for the record.
func describeURL(u *url.URL) string {
	if u.Opaque != "" {
		return u.Scheme + ":"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}
