package network

import (
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	maxName     = 253
	maxLabel    = 63
	maxHostText = 1024 // before IDNA, whose cost is not linear
)

// A host is a name or an address in the one spelling that rules are matched on,
// and that is looked up and sent. Exactly one field is set.
type host struct {
	name string
	addr netip.Addr
}

// String returns h as it is written in a URL.
func (h host) String() string {
	switch {
	case h.addr.Is6():
		return "[" + h.addr.String() + "]"
	case h.addr.Is4():
		return h.addr.String()
	}
	return h.name
}

var idnaProfile = sync.OnceValue(func() *idna.Profile {
	return idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
})

// parseHost normalises a host that has no port and no brackets.
func parseHost(text string) (host, bool) {
	if len(text) > maxHostText || !utf8.ValidString(text) {
		return host{}, false
	}
	if strings.Contains(text, ":") {
		addr, err := netip.ParseAddr(text)
		return host{addr: addr.Unmap()}, err == nil && addr.Zone() == ""
	}
	if !isASCII(text) {
		var err error
		if text, err = idnaProfile().ToASCII(text); err != nil {
			return host{}, false
		}
	}
	text = strings.TrimSuffix(strings.ToLower(text), ".")
	labels := strings.Split(text, ".")
	for _, label := range labels {
		if label == "" || len(label) > maxLabel || !only(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") {
			return host{}, false
		}
	}
	// What ends in a number is an address to browsers and to libc, so it must
	// never be looked up as a name.
	last := labels[len(labels)-1]
	if hex, ok := strings.CutPrefix(last, "0x"); ok && only(hex, "0123456789abcdef") || only(last, "0123456789") {
		addr, ok := parseIPv4(labels)
		return host{addr: addr}, ok
	}
	return host{name: text}, len(text) <= maxName
}

// parseIPv4 reads one to four decimal, octal or hexadecimal numbers, of which
// the last fills the remaining bytes.
func parseIPv4(parts []string) (netip.Addr, bool) {
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var ip uint64
	for i, part := range parts {
		base, bits := 10, 8
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			part, base = "0"+hex, 16
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 {
			bits = 8 * (4 - i)
		}
		n, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		ip = ip<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)}), true
}

// parseAuthority reads a host with an optional port, which is 0 if absent. An
// IPv6 address without a port needs no brackets.
func parseAuthority(text string) (h host, port uint16, ok bool) {
	name, port, ok := splitPort(text)
	if !ok {
		return host{}, 0, false
	}
	h, ok = parseHost(name)
	return h, port, ok
}

func splitPort(text string) (name string, port uint16, ok bool) {
	name, digits, err := net.SplitHostPort(text)
	if err != nil {
		if name, digits, err = net.SplitHostPort(text + ":"); err != nil {
			return text, 0, true
		}
	}
	if strings.HasPrefix(text, "[") && !strings.Contains(name, ":") {
		return "", 0, false
	}
	if digits == "" {
		return name, 0, true
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	return name, uint16(n), err == nil && n != 0
}

// class says what h is known to be without a lookup.
func (h host) class() class {
	switch h.name {
	case "":
		return classify(h.addr)
	case "localhost.localdomain", "ip6-localhost", "ip6-loopback":
		return loopback
	case "metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal",
		"metadata.tencentyun.com", "metadata.packet.net", "metadata.platformequinix.com":
		return barred
	}
	if h.within("localhost") {
		return loopback
	}
	return public
}

func (h host) within(domain string) bool {
	return h.name == domain || strings.HasSuffix(h.name, "."+domain)
}

// SpecialHost reports whether a URL's host, in any spelling and with or without
// a port, names a loopback, private, metadata or other special address. It makes
// no lookup, so a public name that resolves to one is not caught. Names under
// .internal, .local and .home.arpa count as special, and so does a malformed
// host, which another parser might read as anything.
func SpecialHost(host string) bool {
	text, err := url.PathUnescape(host)
	if err != nil {
		return true
	}
	h, _, ok := parseAuthority(text)
	return !ok || h.class() != public || h.within("internal") || h.within("local") || h.within("home.arpa")
}

func only(s, alphabet string) bool { return strings.Trim(s, alphabet) == "" }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
