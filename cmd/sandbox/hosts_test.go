package main

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"

	"github.com/sandbox/sandbox"
)

// What one entry of --allow-net needs, such as loopback or http, is not opened to the others.
func TestAGrantOpensOnlyItself(t *testing.T) {
	grants := hostGrants{resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
		address := map[string]string{"rebound.example.com": "127.0.0.1", "inner.example.com": "10.0.0.5", "office.example.com": "192.168.1.1"}[host]
		if address == "" {
			address = "93.184.216.34"
		}
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}}
	if err := errors.Join(
		listOf(&grants.hosts, parseHostGrant)("*.example.com,localhost:8080,10.0.0.5,http://plain.example.org"),
		listOf(&grants.ranges, parseRange)("192.168.0.0/16"),
	); err != nil {
		t.Fatal(err)
	}
	cfg, dialled := sandbox.Permissive(), make(chan struct{}, 8)
	cfg.Net = grants.policy()
	cfg.Net.Dial = func(context.Context, netip.AddrPort) (net.Conn, error) {
		dialled <- struct{}{}
		return nil, errors.New("this dialer never connects")
	}
	sb := sandbox.New(cfg)
	defer sb.Close()
	for url, allowed := range map[string]bool{
		"https://api.example.com": true, "http://localhost:8080": true, "http://10.0.0.5": true, "http://plain.example.org": true,
		"https://office.example.com": true,
		"http://api.example.com":     false, "https://rebound.example.com": false, "https://inner.example.com": false,
		"http://localhost:8081": false, "https://plain.example.org": false, "https://example.org": false,
	} {
		_, err := sb.Run(t.Context(), `await fetch(input)`, sandbox.WithInput(url))
		if errors.Is(err, sandbox.ErrDenied) == allowed || (len(dialled) > 0) != allowed {
			t.Errorf("%s: %d dials, %v", url, len(dialled), err)
		}
		for len(dialled) > 0 {
			<-dialled
		}
	}
}
