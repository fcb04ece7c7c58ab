package examples_test

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/mcphttp"
)

// This tests "sandbox serve". It is in this module so that the library's go.mod need not name Prometheus.
func TestPrometheusReadsTheServersMetrics(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const token = "alice-0123456789ab"
	tokens, err := mcphttp.ParseTokens(token)
	must(err)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	defer func() { stop(); must(<-ended) }()
	go func() {
		ended <- mcphttp.Serve(ctx, ln, mcphttp.Config{
			Server: mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), Logger: slog.New(slog.DiscardHandler), Tokens: tokens,
			Stats: func() sandbox.Stats { return sandbox.Stats{Runs: map[string]int64{"ok": 3}} },
		})
	}()
	get := func(token string) *http.Response {
		req, _ := http.NewRequest(http.MethodGet, "http://"+ln.Addr().String()+"/metrics", nil)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		must(err)
		return resp
	}
	get("wrong").Body.Close()
	resp := get(token)
	defer resp.Body.Close()

	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(resp.Body)
	must(err)
	for name, want := range map[string]float64{"sandbox_runs_total": 3, "sandbox_http_refusals_total": 1} {
		if got := families[name].GetMetric(); len(got) != 1 || got[0].GetCounter().GetValue() != want {
			t.Errorf("%s is %v; want %v", name, got, want)
		}
	}
}
