package network

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/sandbox/sandbox/internal/host/hook"
)

// interleave has the two families take turns, beginning with that of the first address.
func interleave(addresses []netip.AddrPort) (mixed []netip.AddrPort) {
	var first, other []netip.AddrPort
	for _, a := range addresses {
		if a.Addr().Is4() == addresses[0].Addr().Is4() {
			first = append(first, a)
		} else {
			other = append(other, a)
		}
	}
	for i := range max(len(first), len(other)) {
		if i < len(first) {
			mixed = append(mixed, first[i])
		}
		if i < len(other) {
			mixed = append(mixed, other[i])
		}
	}
	return mixed
}

type attempt struct {
	conn net.Conn
	err  error
}

// dial ignores the name that net/http asks for, which is never resolved again. Each
// address is tried once the one before has failed or had its head start.
func (g *Guard) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	r, _ := ctx.Value(routeKey{}).(route)
	if len(r.addresses) == 0 {
		return nil, errors.New("no address has been checked")
	}
	race, cancel := context.WithCancel(r.request)
	defer cancel()
	ended := make(chan attempt)
	var err error
	for started, failed := 0, 0; failed < len(r.addresses); {
		var next <-chan time.Time
		if started < len(r.addresses) {
			go g.enter(race, r.addresses[started], ended)
			started, next = started+1, time.After(headStart)
		}
		select {
		case a := <-ended:
			if a.err == nil {
				return &ownedConn{a.conn, context.AfterFunc(g.life, func() { a.conn.Close() })}, nil
			}
			failed, err = failed+1, a.err
		case <-next:
		case <-race.Done():
			return nil, race.Err()
		}
	}
	if f := explain(err); f.Timeout() {
		return nil, f
	}
	return nil, fail("ECONNREFUSED", "the server could not be reached", err)
}

// enter dials one address. A connection that comes after the race is over is closed.
func (g *Guard) enter(race context.Context, to netip.AddrPort, ended chan<- attempt) {
	conn, err := g.dialOne(race, to)
	select {
	case ended <- attempt{conn, err}:
	case <-race.Done():
		if err == nil {
			conn.Close()
		}
	}
}

func (g *Guard) dialOne(ctx context.Context, to netip.AddrPort) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	err = hook.Guard(func() (err error) {
		if conn, err = g.policy.dial(ctx, to); conn == nil && err == nil {
			return errors.New("the Dial hook returned no connection")
		}
		return err
	})
	return conn, err
}

// An ownedConn is closed when its Guard's life ends, whatever state it is in.
type ownedConn struct {
	net.Conn
	disown func() bool
}

func (c *ownedConn) Close() error {
	c.disown()
	return c.Conn.Close()
}
