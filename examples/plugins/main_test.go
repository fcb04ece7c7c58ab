package main

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/sandbox/sandbox"
)

// zipped takes names and contents in turn.
func zipped(t *testing.T, files ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for ; len(files) > 0; files = files[2:] {
		f, err := w.Create(files[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(f, files[1])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func demo(t *testing.T, name string) string {
	text, err := os.ReadFile("demo/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type client struct {
	*testing.T
	service http.Handler
	spans   *tracetest.InMemoryExporter
}

func start(t *testing.T, cfg sandbox.Config) client {
	cfg.Limits.Timeout = time.Minute // for a busy machine
	sb, spans := sandbox.New(cfg), tracetest.NewInMemoryExporter()
	t.Cleanup(func() { sb.Close() })
	keys := map[string]string{"acme": "acme-key", "globex": "globex-key", "initech": "another"}
	return client{t, newService(sb, sdktrace.NewTracerProvider(sdktrace.WithSyncer(spans)), keys), spans}
}

const traceID = "0af7651916cd43dd8448eb211c80319c"

func (c client) send(customer, request, body string, status int, want string) string {
	c.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.SetBasicAuth(customer, customer+"-key")
	r.Header.Set("Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	if c.service.ServeHTTP(w, r); w.Code != status || !strings.Contains(w.Body.String(), want) {
		c.Errorf("%s: got %d %.500s, want %d %s", request, w.Code, w.Body, status, want)
	}
	return w.Body.String()
}

func TestPlugins(t *testing.T) {
	c := start(t, sandbox.Config{})
	const order = `{"items":[{"price":250,"count":2}]}`
	c.send("acme", "POST /plugin/quote", order, 404, "no plugin")
	c.send("acme", "PUT /plugin", zipped(t, "demo/index.ts", demo(t, "index.ts"), "demo/price.ts", demo(t, "price.ts"), "__MACOSX/demo/._index.ts", ""), 200, `{"exports":["quote"]}`)
	c.send("acme", "POST /plugin/quote", order, 200, `{"total":500}`)
	c.send("acme", "POST /plugin/quote", `{"items":[{"count":0}]}`, 422, `"file":"price.ts","line":6,"code":"BAD_COUNT","data":{"item":0}`)
	c.send("acme", "POST /plugin/quote", "{", 400, "not JSON")
	c.send("acme", "POST /plugin/other", order, 404, "no plugin")
	c.send("acme", "GET /logs", "", 200, `"file":"index.ts","line":4`)

	c.send("globex", "POST /plugin/quote", order, 404, "no plugin")
	c.send("globex", "GET /logs", "", 200, "[]")
	c.send("initech", "GET /logs", "", 401, "wrong key")
	c.send("nobody", "GET /logs", "", 401, "wrong key")

	// A bad upload leaves the last good one in place.
	c.send("acme", "PUT /plugin", "text", 400, "not a usable zip")
	c.send("acme", "PUT /plugin", strings.Repeat("x", maxUpload+1), 413, "is over")
	c.send("acme", "PUT /plugin", zipped(t, "index.js", "\nlet a = ;"), 422, `"file":"index.js","line":2`)
	c.send("acme", "PUT /plugin", zipped(t, "index.js", strings.Repeat(" ", 17<<20)), 422, `"kind":"limit"`)
	c.send("acme", "POST /plugin/quote", order, 200, `{"total":500}`)

	c.send("acme", "PUT /plugin", zipped(t, "index.js", `export const say = n => console.log(String(n).repeat(4e5))`), 200, "say")
	for _, n := range []string{"1", "2", "3"} {
		c.send("acme", "POST /plugin/say", n, 200, "null")
	}
	if logs := c.send("acme", "GET /logs", "", 200, strings.Repeat("3", 99)); len(logs) > maxLogs {
		t.Errorf("the logs have grown to %d bytes", len(logs))
	}
}

func TestSpans(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Traceparent")) }))
	defer api.Close()
	c := start(t, sandbox.Config{
		Net:    sandbox.NetPolicy{Allow: []string{api.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true, PublicHeaders: traceHeaders},
		Limits: sandbox.Limits{NetRequests: 1},
	})
	c.send("acme", "PUT /plugin", zipped(t, "index.js", `
		export async function get(url) { console.log("fetching"); return (await fetch(url)).text() }
		export function fail() { throw new Error("the customer's words") }`), 200, "get")
	sent := c.send("acme", "POST /plugin/get", `"`+api.URL+`"`, 200, traceID)
	c.send("acme", "POST /plugin/fail", "null", 422, "words")

	spans := c.spans.GetSpans()
	if len(spans) != 3 {
		t.Fatalf("got %d spans, want 3", len(spans))
	}
	if id := spans[1].SpanContext.SpanID().String(); !strings.Contains(sent, id) {
		t.Errorf("the plugin's request had the traceparent %s, want the span %s", sent, id)
	}
	attributes := attribute.NewSet(spans[1].Attributes...)
	runID, _ := attributes.Value("sandbox.run_id")
	c.send("acme", "GET /logs", "", 200, `"msg":"fetching","run_id":"`+runID.AsString()+`"`)
	if got := spans[2].Status; got.Code != codes.Error || got.Description != "exception" {
		t.Errorf("the failed call's status is %v", got)
	}
}
