// Package secureurl says where a credential may be sent.
package secureurl

import (
	"net/netip"
	"net/url"
	"strings"
)

// Is reports whether text is an https URL, or an http URL on loopback.
func Is(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost"))
}
