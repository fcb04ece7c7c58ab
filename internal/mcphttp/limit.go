package mcphttp

import (
	"math"
	"net/http"
	"strconv"

	"golang.org/x/time/rate"
)

// A client is whoever holds the tokens of one name.
type client struct {
	name string
	rate *rate.Limiter
	// Subscriptions never end by themselves, so they are counted apart.
	requests, subscriptions slots
}

func newClients(cfg Config) map[string]*client {
	limit := rate.Limit(cfg.Rate)
	if cfg.Rate == 0 {
		limit = rate.Inf
	}
	clients := map[string]*client{}
	for _, t := range cfg.Tokens {
		clients[t.name] = &client{t.name, rate.NewLimiter(limit, cfg.Burst), make(slots, cfg.MaxInFlight), make(slots, cfg.MaxInFlight)}
	}
	return clients
}

type slots chan struct{}

func (s slots) release() { <-s }

func (f *front) takeSlot(x *exchange, s slots) bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		x.Header().Set("Retry-After", "1")
		f.refuse(x, http.StatusTooManyRequests, "in_flight", "this client has too many requests in flight")
		return false
	}
}

func (f *front) withinRate(x *exchange) bool {
	if x.client.rate.Allow() {
		return true
	}
	seconds := math.Ceil((1 - x.client.rate.Tokens()) / f.Rate)
	x.Header().Set("Retry-After", strconv.FormatFloat(max(1, seconds), 'f', 0, 64))
	f.refuse(x, http.StatusTooManyRequests, "rate", "this client is over its rate")
	return false
}

// refuse answers, counts and logs. Nothing that the request said is repeated.
func (f *front) refuse(x *exchange, status int, reason, message string) {
	f.counts.refused(reason)
	f.logRefusal(x, status, reason)
	http.Error(x, message, status)
}

// logRefusal is bounded, since anyone can be refused.
func (f *front) logRefusal(x *exchange, status int, reason string) {
	if !f.logRate.Allow() {
		f.unlogged.Add(1)
		return
	}
	caller := ""
	if x.client != nil {
		caller = x.client.name
	}
	f.Logger.Warn("refused", "reason", reason, "status", status, "caller", caller, "remote", x.request.RemoteAddr, "skipped", f.unlogged.Swap(0))
}
