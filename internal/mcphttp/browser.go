package mcphttp

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ParseOrigin returns an origin as a browser would send it.
func ParseOrigin(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme == "" || u.Hostname() == "" || strings.Contains(u.Host, "*") || u.String() != u.Scheme+"://"+u.Host {
		return "", errors.New("it must be one origin, such as https://app.example.com")
	}
	ownPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return strings.TrimSuffix(u.String(), ownPort), nil
}

// ParseHost checks a domain name, and returns it in lower case.
func ParseHost(text string) (string, error) {
	if text == "" || !isPrintable(text) || strings.ContainsAny(text, "*:/@,") {
		return "", errors.New("it must be one domain name with no port, such as sandbox.example.com")
	}
	return hostName(text), nil
}

// admitBrowser keeps web pages out. A browser puts Origin on every POST, and an
// origin that merely equals Host is not trusted, since DNS rebinding makes it so.
// That holds behind any proxy; the check of Host is a second line.
func (f *front) admitBrowser(x *exchange) bool {
	r := x.request
	if f.checkHost && !f.allowsHost(hostName(r.Host)) {
		f.refuse(x, http.StatusForbidden, "host", "the Host is not allowed; the server needs --allow-host")
		return false
	}
	origin := r.Header.Values("Origin")
	if len(origin) == 0 {
		return true
	}
	if len(origin) > 1 || !slices.Contains(f.Origins, origin[0]) {
		f.refuse(x, http.StatusForbidden, "origin", "the Origin is not allowed; the server needs --allow-origin")
		return false
	}
	h := x.Header()
	h.Set("Access-Control-Allow-Origin", origin[0])
	h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, WWW-Authenticate")
	h.Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", "Authorization, *")
	x.WriteHeader(http.StatusNoContent)
	return false
}

// allowsHost accepts what no outsider's DNS can answer for, which includes the
// one-word names that proxies give their upstreams, and the names in Hosts.
func (f *front) allowsHost(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || !strings.Contains(name, ".") || strings.HasSuffix(name, ".localhost") || slices.Contains(f.Hosts, name)
}

func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}
