// Package mcphttp is the HTTP front of "sandbox serve": stateless streamable MCP
// behind origin checks, bearer tokens and limits for each client, with health,
// metrics and a drain.
package mcphttp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/sandbox/sandbox"
)

const (
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second // for a whole request
	writeTimeout   = 30 * time.Second // for each write, since a response lasts as long as its run
	idleTimeout    = 2 * time.Minute  // longer than proxies keep a connection
	maxHeaderBytes = 32 << 10
	// lastWords is how long the runs that a drain has killed get to say so.
	lastWords = time.Second

	loggedPerSecond, loggedBurst = 1, 20 // refusals
)

// Config is all that a front needs.
type Config struct {
	Server *mcp.Server
	Stats  func() sandbox.Stats
	Logger *slog.Logger

	Tokens []Token
	// Origins, from ParseOrigin, are the web pages that may call.
	Origins []string
	// Hosts are the domain names that a request may be addressed to.
	Hosts []string

	MaxBody int64
	// Rate, in requests a second, Burst and MaxInFlight apply to each client. A
	// Rate of zero is off.
	Rate               float64
	Burst, MaxInFlight int

	DrainDelay, DrainTimeout time.Duration
}

type front struct {
	Config
	mcp       http.Handler
	clients   map[string]*client // by name; never changes
	checkHost bool
	calls     calls
	counts    counts
	logRate   *rate.Limiter // of refusals
	unlogged  atomic.Int64  // refusals since the last that was logged

	draining atomic.Bool
	closing  context.Context // ends when no more connections are accepted
	overdue  context.Context // ends at DrainTimeout
}

// Serve serves on ln until ctx ends, and then drains. It closes ln.
func Serve(ctx context.Context, ln net.Listener, cfg Config) error {
	closing, startClosing := context.WithCancel(context.Background())
	defer startClosing()
	overdue, killRuns := context.WithCancel(context.Background())
	defer killRuns()
	address, _ := ln.Addr().(*net.TCPAddr)
	f := &front{
		Config: cfg, clients: newClients(cfg), logRate: rate.NewLimiter(loggedPerSecond, loggedBurst), closing: closing, overdue: overdue,
		calls:     calls{cancels: map[callKey]map[*exchange]context.CancelFunc{}},
		counts:    counts{statuses: map[string]int64{}, reasons: map[string]int64{}},
		checkHost: len(cfg.Hosts) > 0 || address == nil || address.IP.IsLoopback(),
	}
	cfg.Server.AddReceivingMiddleware(f.tieToRequest)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return cfg.Server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: cfg.MaxBody,
		DisableLocalhostProtection: true, // it refuses any proxy on loopback; see admitBrowser
	})
	// This middleware is the only way to tell the SDK who the client is.
	f.mcp = auth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: ctx.Value(exchangeKey{}).(*exchange).client.name}, nil
	}, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(handler)

	server := &http.Server{
		Handler: f, ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(cfg.Logger.Handler(), slog.LevelError),
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(ln) }()
	select {
	case err := <-ended:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}

	f.draining.Store(true)
	cfg.Logger.Info("draining")
	time.Sleep(cfg.DrainDelay)
	startClosing()
	finished := shutDown(server, cfg.DrainTimeout)
	if !finished {
		killRuns()
		shutDown(server, lastWords)
	}
	_ = server.Close() // its only error is the listener's, which is closed already
	<-ended
	cfg.Logger.Info("drained", "timed_out", !finished)
	return nil
}

func shutDown(server *http.Server, timeout time.Duration) (finished bool) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return !errors.Is(server.Shutdown(ctx), context.DeadlineExceeded)
}

// ServeHTTP is every check, in order. Only /healthz and a preflight need no token.
func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{ResponseWriter: w, request: r}
	x.extendDeadline()
	w.Header().Set("Cache-Control", "no-store")
	draining := f.draining.Load()
	if draining {
		w.Header().Set("Connection", "close") // so that the next request finds another replica
	}
	if r.URL.Path == "/healthz" {
		if draining {
			http.Error(w, "draining", http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, "ok\n")
		}
		return
	}

	f.counts.begin()
	defer func() { f.counts.end(x.finalStatus()) }()
	if !f.admitBrowser(x) || !f.authenticate(x) {
		return
	}
	switch r.URL.Path {
	case "/mcp":
		f.serveMCP(x)
	case "/metrics":
		if f.withinRate(x) {
			f.serveMetrics(x)
		}
	default:
		http.Error(x, "not found: MCP is at /mcp", http.StatusNotFound)
	}
}
