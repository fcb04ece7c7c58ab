package mcphttp

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/sandbox/sandbox"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	alice, bob = "Authorization: Bearer alice-0123456789ab", "Authorization: Bearer bob-0123456789abcd"
	whoami     = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami"}}`
	wait       = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"wait"}}`
	cancelWait = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`
)

type fixture struct {
	t                *testing.T
	url              string
	started, release chan struct{}
	logged           chan string
	drain            func()
}

func (f *fixture) Write(record []byte) (int, error) {
	f.logged <- string(record)
	return len(record), nil
}

func start(t *testing.T, adjust func(*Config)) *fixture {
	f := &fixture{t: t, started: make(chan struct{}, 8), release: make(chan struct{}), logged: make(chan string, 1000)}
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	add := func(name string, fn func(context.Context, *mcp.CallToolRequest) string) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]string{"type": "object"}}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fn(ctx, r)}}}, nil
		})
	}
	add("whoami", func(_ context.Context, r *mcp.CallToolRequest) string { return "I am " + r.Extra.TokenInfo.UserID })
	add("wait", func(ctx context.Context, _ *mcp.CallToolRequest) string {
		f.started <- struct{}{}
		select {
		case <-ctx.Done():
			return "killed"
		case <-f.release:
			return "finished"
		}
	})
	tokens, err := ParseTokens("# clients\r\nalice alice-0123456789ab\r\n\r\nbob-0123456789abcd")
	if err != nil {
		t.Fatal(err)
	}
	cfg := Config{
		Server: server, Logger: slog.New(slog.NewJSONHandler(f, nil)), Tokens: tokens, Origins: []string{"https://app.example.com"},
		Stats:   func() sandbox.Stats { return sandbox.Stats{Runs: map[string]int64{"ok": 3}} },
		MaxBody: 8 << 10, MaxInFlight: 8, DrainTimeout: time.Minute,
	}
	adjust(&cfg)
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, ln, cfg) }()
	f.url, f.drain = "http://"+ln.Addr().String(), sync.OnceFunc(func() {
		if cancel(); <-ended != nil {
			t.Error("Serve failed")
		}
	})
	t.Cleanup(f.drain)
	return f
}

// want sends a request such as "POST /mcp", and returns the reply's headers and body.
func (f *fixture) want(status int, request, body string, headers ...string) string {
	f.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, _ := http.NewRequest(method, f.url+path, io.MultiReader(strings.NewReader(body)))
	if !strings.HasPrefix(body, " ") { // which is sent in chunks
		req.ContentLength = int64(len(body))
	}
	req.Close, req.Header = true, http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for _, h := range headers {
		if name, value, _ := strings.Cut(h, ": "); name == "Host" {
			req.Host = value
		} else {
			req.Header.Add(name, value)
		}
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.t.Error(err)
		return ""
	}
	defer resp.Body.Close()
	var text strings.Builder
	_ = resp.Header.Write(&text)
	text.WriteString("\x00")
	_, _ = io.Copy(&text, resp.Body)
	if resp.StatusCode != status {
		f.t.Errorf("%s %q: status %d, want %d: %s", request, headers, resp.StatusCode, status, &text)
	}
	return text.String()
}

func (f *fixture) contains(text, part string) {
	f.t.Helper()
	if !strings.Contains(text, part) {
		f.t.Errorf("no %q in:\n%s", part, text)
	}
}

// begin returns once a call of wait is running.
func (f *fixture) begin(token string) <-chan string {
	reply := make(chan string, 1)
	go func() { reply <- f.want(200, "POST /mcp", wait, token) }()
	<-f.started
	return reply
}

func TestRequestsAreChecked(t *testing.T) {
	f := start(t, func(*Config) {})
	f.contains(f.want(200, "POST /mcp", whoami, alice), "I am alice")
	f.contains(f.want(200, "POST /mcp", whoami, bob), "I am client-4")
	f.want(200, "GET /healthz", "")

	f.contains(f.want(401, "POST /mcp", whoami), "Www-Authenticate: Bearer")
	for _, wrong := range []string{alice + "c", alice[:len(alice)-1], "Authorization: Bearer", strings.Replace(alice, "Bearer", "Basic", 1)} {
		f.want(401, "POST /mcp", whoami, wrong)
	}
	f.want(401, "POST /mcp?access_token=alice-0123456789ab", whoami)
	f.want(401, "GET /metrics", "")
	f.want(401, "GET /elsewhere", "")

	f.want(403, "POST /mcp", whoami, alice, "Origin: https://evil.example")
	f.want(403, "POST /mcp", whoami, alice, "Origin: "+f.url)
	f.want(403, "POST /mcp", whoami, alice, "Origin: null")
	f.want(403, "POST /mcp", whoami, alice, "Host: rebound.example")
	f.want(200, "POST /mcp", whoami, alice, "Origin: https://app.example.com")
	f.contains(f.want(204, "OPTIONS /mcp", "", "Origin: https://app.example.com"), "Access-Control-Allow-Origin: https://app.example.com")

	f.want(413, "POST /mcp", whoami+strings.Repeat(" ", 8<<10), alice)
	f.contains(f.want(413, "POST /mcp", strings.Repeat(" ", 8<<10)+whoami, alice), "over the limit of 8192 bytes")
	f.want(400, "POST /mcp", "["+whoami+"]", alice)
	f.want(405, "GET /mcp", "", alice)

	_, metrics, _ := strings.Cut(f.want(200, "GET /metrics", "", alice), "\x00")
	f.contains(metrics, `sandbox_runs_total{outcome="ok"} 3`)
	f.contains(metrics, `sandbox_http_refusals_total{reason="origin"} 3`)
	for len(f.logged) > 0 {
		if record := <-f.logged; strings.Contains(record, "0123456789") {
			t.Errorf("a token was logged: %s", record)
		}
	}
}

func TestHeadersAreBounded(t *testing.T) {
	f := start(t, func(*Config) {})
	f.want(200, "GET /healthz", "", "X-Padding: "+strings.Repeat("x", maxHeaderBytes/2))
	f.want(431, "GET /healthz", "", "X-Padding: "+strings.Repeat("x", maxHeaderBytes*2))
}

func TestRefusalsCannotFloodTheLog(t *testing.T) {
	const refusals = 400 // the log would need over six minutes to take them all
	f := start(t, func(*Config) {})
	for range refusals {
		f.want(401, "GET /metrics", "")
	}
	if n := len(f.logged); n == 0 || n >= refusals {
		t.Errorf("%d refusals gave %d records", refusals, n)
	}
	f.contains(f.want(200, "GET /metrics", "", alice), `"} 400`)
}

func TestLimitsAreForEachClient(t *testing.T) {
	f := start(t, func(c *Config) { c.Rate, c.Burst, c.MaxInFlight = 1e-6, 2, 1 })
	reply := f.begin(alice)
	f.contains(f.want(429, "POST /mcp", whoami, alice), "in flight")
	f.contains(f.want(429, "POST /mcp", whoami, alice), "over its rate")
	f.want(200, "POST /mcp", whoami, bob)
	f.want(202, "POST /mcp", cancelWait, alice) // a client at its limits can still cancel
	if strings.Contains(<-reply, "finished") {
		t.Error("the call was not cancelled")
	}
}

func TestAClientCannotCancelAnothersCall(t *testing.T) {
	f := start(t, func(*Config) {})
	reply := f.begin(alice)
	f.want(202, "POST /mcp", cancelWait, bob)
	close(f.release)
	f.contains(<-reply, "finished")
}

func TestDrain(t *testing.T) {
	f := start(t, func(c *Config) { c.DrainDelay = 2 * time.Second })
	reply := f.begin(alice)
	go f.drain()
	f.contains(<-f.logged, "draining")
	f.want(503, "GET /healthz", "")
	close(f.release)
	f.contains(<-reply, "finished")

	f = start(t, func(c *Config) { c.DrainTimeout = 0 })
	reply = f.begin(alice)
	f.drain()
	f.contains(<-reply, "killed")
}

func TestBadTokens(t *testing.T) {
	const good = "0123456789abcdef"
	for _, text := range []string{"", "# none", "short", "a b " + good, "a " + good + "\nb " + good, "a é" + good} {
		if _, err := ParseTokens(text); err == nil || strings.Contains(err.Error(), good) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
