package mcphttp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A pipeListener accepts connections in memory, so that synctest's clock can run.
type pipeListener struct {
	conns  chan net.Conn
	closed context.Context
	close  context.CancelFunc
}

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
func (l pipeListener) Close() error   { l.close(); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

// A watchedConn tells when the server has closed it.
type watchedConn struct {
	net.Conn
	closed context.CancelFunc
}

func (c watchedConn) Close() error { c.closed(); return c.Conn.Close() }

func TestAStalledClientIsDropped(t *testing.T) {
	post := func(length int) string {
		return fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\n%s\r\nContent-Type: application/json\r\n"+
			"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s", alice, length, whoami)
	}
	for name, c := range map[string]struct {
		sends string
		reads bool
		after time.Duration
	}{
		"in its headers":   {"POST /mcp HTTP/1.1\r\n", true, headerTimeout},
		"in its body":      {post(len(whoami) + 1), true, readTimeout},
		"reading nothing":  {post(len(whoami)), false, writeTimeout},
		"between requests": {post(len(whoami)), true, idleTimeout},
	} {
		synctest.Test(t, func(t *testing.T) {
			tokens, _ := ParseTokens("alice alice-0123456789ab")
			ln := pipeListener{conns: make(chan net.Conn)}
			ln.closed, ln.close = context.WithCancel(context.Background())
			go func() {
				_ = Serve(t.Context(), ln, Config{
					Server: mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), Logger: slog.New(slog.DiscardHandler),
					Tokens: tokens, MaxBody: 8 << 10, MaxInFlight: 8,
				})
			}()
			client, server := net.Pipe()
			defer client.Close()
			dropped, drop := context.WithTimeout(t.Context(), time.Hour)
			ln.conns <- watchedConn{server, drop}
			began := time.Now()
			_, _ = io.WriteString(client, c.sends)
			if c.reads {
				go func() { _, _ = io.Copy(io.Discard, client) }()
			}
			if <-dropped.Done(); (time.Since(began) - c.after).Abs() > time.Second {
				t.Errorf("a client that stalled %s was dropped after %v, want %v", name, time.Since(began), c.after)
			}
		})
	}
}
