// Package secureurl says where a credential may be sent, and which a URL may hold.
package secureurl

import (
	"cmp"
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

// Secrets returns the password and the query's values of a URL in text, as written and decoded.
// url.Parse refuses much that database drivers take, such as a list of hosts or a # in a password.
func Secrets(text string) (secrets []string) {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		return nil
	}
	add := func(value string, unescape func(string) (string, error)) {
		decoded, _ := unescape(value) // which is empty if there is no such form
		secrets = append(secrets, value, decoded)
	}
	rest, query, _ := strings.Cut(rest, "?")
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		add(cmp.Or(password, user), url.PathUnescape) // a name alone is a token
	}
	for pair := range strings.SplitSeq(query, "&") {
		_, value, _ := strings.Cut(pair, "=")
		add(value, url.QueryUnescape)
		if sent, _, hasFragment := strings.Cut(value, "#"); hasFragment {
			add(sent, url.QueryUnescape)
		}
	}
	return secrets
}
