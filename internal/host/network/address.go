package network

import (
	"net/netip"
	"sync"
)

// A class is what an address is for. It decides what can open it to scripts.
type class int

const (
	public   class = iota
	loopback       // opened by AllowLoopback
	private        // opened by AllowRanges
	barred         // opened by nothing
)

type addressRange struct {
	prefix netip.Prefix
	class  class
}

// specialRanges lists the addresses that are not public. The first match counts.
var specialRanges = sync.OnceValue(func() []addressRange {
	in := func(prefix string, c class) addressRange { return addressRange{netip.MustParsePrefix(prefix), c} }
	return []addressRange{
		// Metadata services outside the link-local range.
		in("100.100.100.200/32", barred),     // Alibaba
		in("168.63.129.16/32", barred),       // Azure
		in("fd00:42::42/128", barred),        // Scaleway
		in("fd00:c1::a9fe:a9fe/128", barred), // Oracle
		in("fd00:ec2::/32", barred),          // AWS
		in("fd00:a9fe:a9fe::1/128", barred),  // Linode
		in("fd20:ce::254/128", barred),       // Google

		in("0.0.0.0/8", barred), // reaches this machine
		in("10.0.0.0/8", private),
		in("100.64.0.0/10", private), // carrier-grade NAT, and overlay networks
		in("127.0.0.0/8", loopback),
		in("169.254.0.0/16", barred), // link-local, with most metadata services
		in("172.16.0.0/12", private),
		in("192.0.0.0/24", barred),    // protocol assignments
		in("192.0.2.0/24", private),   // documentation
		in("192.31.196.0/24", barred), // AS112
		in("192.52.193.0/24", barred), // multicast tunnels
		in("192.88.99.0/24", barred),  // 6to4 relays
		in("192.168.0.0/16", private),
		in("192.175.48.0/24", barred),  // AS112
		in("198.18.0.0/15", private),   // benchmarking
		in("198.51.100.0/24", private), // documentation
		in("203.0.113.0/24", private),  // documentation
		in("224.0.0.0/3", barred),      // multicast, reserved and broadcast

		in("::1/128", loopback),
		in("fc00::/7", private),
		in("2001::/23", barred),         // protocol assignments, with Teredo
		in("2001:db8::/32", private),    // documentation
		in("2002::/16", barred),         // 6to4, which can hold any IPv4 address
		in("2620:4f:8000::/48", barred), // AS112
		in("3fff::/20", private),        // documentation
		in("2000::/3", public),
		in("::/0", barred),
	}
})

// destination returns the IPv4 address that a mapped or NAT64 address leads to,
// and any other address as it is.
func destination(addr netip.Addr) netip.Addr {
	if b := addr.As16(); [12]byte(b[:12]) == [12]byte{0, 0x64, 0xff, 0x9b} {
		return netip.AddrFrom4([4]byte(b[12:]))
	}
	return addr.Unmap()
}

func classify(addr netip.Addr) class {
	if !addr.IsValid() || addr.Zone() != "" { // no prefix contains these
		return barred
	}
	inner := destination(addr)
	for _, r := range specialRanges() {
		if !r.prefix.Contains(inner) {
			continue
		}
		if r.class == loopback && inner != addr.Unmap() {
			return barred // the NAT64 gateway's loopback is not ours to grant
		}
		return r.class
	}
	return public
}

// opensPrivate reports whether listing prefix in AllowRanges would allow anything.
func opensPrivate(prefix netip.Prefix) bool {
	for _, r := range specialRanges() {
		switch {
		case r.class == private && r.prefix.Overlaps(prefix):
			return true
		case r.prefix.Bits() <= prefix.Bits() && r.prefix.Contains(prefix.Addr()):
			return false
		}
	}
	return false
}
