package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log/slog"
	"math"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sandbox/sandbox/internal/mcphttp"
	"github.com/sandbox/sandbox/sandboxmcp"
)

const tokenVariable = "SANDBOX_TOKEN"

type httpFlags struct {
	address, tokenFile string
	front              mcphttp.Config
	only               *flag.FlagSet // the flags that mean nothing without --http
}

func (h *httpFlags) register(all *flag.FlagSet) {
	all.Func("http", "serve HTTP at `address`; 8080 is loopback, and 0.0.0.0:8080 every interface", into(&h.address, parseAddress))

	c, fs := &h.front, flag.NewFlagSet("", flag.ContinueOnError)
	c.Rate, c.MaxInFlight, c.DrainTimeout = 50, 32, 30*time.Second
	fs.StringVar(&h.tokenFile, "token-file", "", "a `file` with a bearer token, or a name and a token, on each line; otherwise $"+tokenVariable)
	fs.Func("allow-origin", "let web pages of this `origin` call", listOf(&c.Origins, mcphttp.ParseOrigin))
	fs.Func("allow-host", "accept this domain `name` in the Host header", listOf(&c.Hosts, mcphttp.ParseHost))
	fs.Func("rate", "allow each client `n` requests a second; 0 is any number (default 50)", into(&c.Rate, parseRate))
	fs.Func("burst", "allow each client `n` requests at once (default twice --rate, and at least 10)", into(&c.Burst, parsePositive))
	fs.Func("max-in-flight", "allow each client `n` unanswered requests (default 32)", into(&c.MaxInFlight, parsePositive))
	fs.Func("drain-delay", "on SIGTERM, the `time` to keep serving while /healthz fails", into(&c.DrainDelay, parseWait))
	fs.Func("drain-timeout", "then, the `time` that runs have to finish (default 30s)", into(&c.DrainTimeout, parseWait))
	fs.VisitAll(func(f *flag.Flag) { all.Var(f.Value, f.Name, f.Usage) })
	h.only = fs
}

func (h *httpFlags) check(all *flag.FlagSet) (err error) {
	all.Visit(func(f *flag.Flag) {
		if h.address == "" && h.only.Lookup(f.Name) != nil {
			err = usageErrorf("--%s needs --http", f.Name)
		}
	})
	if err == nil && h.front.Rate == 0 && h.front.Burst > 0 {
		return usageErrorf("--burst needs a --rate above 0")
	}
	// Connecting alone takes an MCP client several requests.
	h.front.Burst = cmp.Or(h.front.Burst, max(10, int(math.Ceil(2*h.front.Rate))))
	return err
}

// loadTokens also takes the variable out of the environment, where --mcp-config
// could name it.
func (h *httpFlags) loadTokens() error {
	text, source := os.Getenv(tokenVariable), tokenVariable
	err := os.Unsetenv(tokenVariable)
	switch {
	case err != nil || h.address == "":
		return err
	case h.tokenFile != "":
		source = "--token-file"
		text, err = readText(h.tokenFile, 1<<20)
	case text == "":
		return usageErrorf("--http needs a bearer token, in --token-file or %s; make one with: openssl rand -hex 32", tokenVariable)
	}
	if err == nil {
		h.front.Tokens, err = mcphttp.ParseTokens(text)
	}
	if err != nil {
		return usageErrorf("%s: %v", source, err)
	}
	return nil
}

func (h *httpFlags) serve(ctx context.Context, server *sandboxmcp.Server, maxBody int64, log, audit *slog.Logger) error {
	ln, err := net.Listen("tcp", h.address)
	if err != nil {
		return usageErrorf("--http: %v", err)
	}
	cfg := h.front
	cfg.Server, cfg.Stats, cfg.Logger, cfg.MaxBody = server.MCP(), server.Sandbox().Stats, audit, maxBody
	log.Info("listening", "address", ln.Addr().String(), "url", "http://"+ln.Addr().String()+"/mcp", "version", version())
	return mcphttp.Serve(ctx, ln, cfg)
}

// parseAddress reads a missing host as loopback, where Go reads it as every interface.
func parseAddress(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", errors.New("want PORT or HOST:PORT, such as 8080 or 0.0.0.0:8080")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func parsePositive(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, errors.New("want a whole number, 1 or more")
	}
	return int(n), nil
}

func parseRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err == nil && rate >= 0 && rate <= 1e9 {
		return rate, nil
	}
	return 0, errors.New("want requests a second, such as 10 or 0.5")
}

// parseWait is parseDuration, with zero allowed.
func parseWait(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil && d == 0 {
		return 0, nil
	}
	return parseDuration(text)
}
