package network

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sandbox/sandbox/internal/wire"
)

func isToken(s string) bool { return httpguts.ValidHeaderFieldName(s) }

// isReserved reports whether a header governs the connection or the routing of
// a request, so that setting it is refused.
func isReserved(key string) bool {
	switch key {
	case "Host", "Connection", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Http2-Settings", "Expect":
		return true
	}
	return strings.HasPrefix(key, "Proxy-")
}

// isComputed reports whether the guard replaces a header with its own.
func isComputed(key string) bool { return key == "Content-Length" || key == "Accept-Encoding" }

// overridesMethod reports whether common servers take a header's value for the method.
func overridesMethod(key string) bool {
	switch strings.ToLower(strings.ReplaceAll(key, "_", "-")) {
	case "x-http-method-override", "x-http-method", "x-method-override":
		return true
	}
	return false
}

// crossesOrigins reports whether a header follows a redirect to another origin.
// Any header that is not listed might be a credential.
func crossesOrigins(key string) bool {
	switch key {
	case "Accept", "Accept-Language", "Cache-Control", "Content-Encoding", "Content-Language", "Content-Type", "Range", "User-Agent":
		return true
	}
	return false
}

func largeHeaders(of string) *Failure {
	return refuse(codeHeader, "Use fewer or shorter headers.",
		"the %s has more than %d headers, or more than %d bytes in them", of, wire.MaxHeaders, wire.MaxHeaderSize)
}

func headersFit(header http.Header) bool {
	count, size := 0, 0
	for name, values := range header {
		for _, value := range values {
			count, size = count+1, size+len(name)+len(value)
		}
	}
	return count <= wire.MaxHeaders && size <= wire.MaxHeaderSize
}

// admitHeaders returns the headers that may be sent, in a new map.
func (p *Policy) admitHeaders(given http.Header, crossed bool) (http.Header, *Failure) {
	if !headersFit(given) {
		return nil, largeHeaders("request")
	}
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		key := http.CanonicalHeaderKey(name)
		if !isToken(name) || isReserved(key) {
			return nil, refuse(codeHeader, "Leave it out: no setting of Net allows it.", "the header %.64q cannot be set", strings.ToLower(name))
		}
		for _, value := range given[name] {
			if !httpguts.ValidHeaderFieldValue(value) {
				return nil, refuse(codeHeader, "Encode the value.", "the header %.64q holds a control character", strings.ToLower(name))
			}
			if overridesMethod(key) {
				if f := p.admitMethod(strings.ToUpper(value)); f != nil {
					return nil, f
				}
			}
			if !isComputed(key) && (!crossed || crossesOrigins(key)) {
				header.Add(key, value)
			}
		}
	}
	return header, nil
}

// completeHeaders adds the guard's own headers, and the credentials for o.
func (p *Policy) completeHeaders(header http.Header, o origin) {
	for _, c := range p.credentials {
		if c.matchesHost(o.host) {
			// These could fetch an echo in pieces, or in a form that is not recognised.
			for _, key := range []string{"Range", "Request-Range", "If-Range", "Accept-Charset"} {
				header.Del(key)
			}
		}
	}
	for _, c := range p.credentials {
		if o.scheme == "https" && c.grants(o) {
			maps.Copy(header, c.header.Clone())
		}
	}
	header.Set("Accept-Encoding", "gzip, deflate")
	if header.Get("Range") != "" { // part of a compressed body cannot be inflated
		header.Set("Accept-Encoding", "identity")
	}
}
