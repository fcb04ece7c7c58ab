package network

import (
	"net/netip"
	"strings"
)

// A pattern is an entry of Allow or Deny, or a key of Headers. At most one of
// name, suffix and prefix is set; with none, it matches every host.
type pattern struct {
	name   string
	suffix string // with its leading dot
	prefix netip.Prefix
	port   uint16 // 0 if none was given
}

func parsePattern(text string) (pattern, bool) {
	name, port, ok := splitPort(text)
	if !ok || name == "*" {
		return pattern{port: port}, ok
	}
	name, wildcard := strings.CutPrefix(name, "*.")
	h, ok := parseHost(name)
	switch {
	case wildcard:
		return pattern{suffix: "." + h.name, port: port}, ok && h.name != ""
	case h.addr.IsValid():
		addr := destination(h.addr)
		return pattern{prefix: netip.PrefixFrom(addr, addr.BitLen()), port: port}, ok
	}
	return pattern{name: h.name, port: port}, ok
}

// parseDenyPattern also accepts a CIDR.
func parseDenyPattern(text string) (pattern, bool) {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return pattern{prefix: unmapPrefix(prefix)}, true
	}
	return parsePattern(text)
}

func unmapPrefix(p netip.Prefix) netip.Prefix {
	if p.Addr().Is4In6() && p.Bits() >= 96 {
		p = netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-96)
	}
	return p.Masked()
}

func (p pattern) matchesHost(h host) bool {
	switch {
	case p.name != "":
		return h.name == p.name
	case p.suffix != "":
		return strings.HasSuffix(h.name, p.suffix)
	case p.prefix.IsValid():
		return p.prefix.Contains(h.addr) || p.prefix.Contains(destination(h.addr))
	}
	return true
}

// grants matches as Allow does: no port means the scheme's own.
func (p pattern) grants(o origin) bool {
	return p.matchesHost(o.host) && (p.port == o.port || p.port == 0 && o.port == defaultPort(o.scheme))
}

// denies matches as Deny does: no port means every port.
func (p pattern) denies(h host, port uint16) bool {
	return p.matchesHost(h) && (p.port == port || p.port == 0)
}

// specificity orders the patterns that match one origin.
func (p pattern) specificity() int {
	if p.suffix != "" {
		return len(p.suffix)
	}
	return maxName + 2
}
