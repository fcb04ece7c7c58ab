package main

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/sandbox/sandbox"
)

const maxUpload, maxInput = 8 << 20, 256 << 10

type customer struct {
	name, key string
	logs      logTail

	mu     sync.RWMutex    // calls read it, so that an upload lets them finish
	plugin *sandbox.Plugin // nil until the first upload
}

type service struct {
	sandbox   *sandbox.Sandbox
	tracer    trace.Tracer
	customers map[string]*customer
}

func newService(sb *sandbox.Sandbox, traces trace.TracerProvider, keys map[string]string) http.Handler {
	s := &service{sb, traces.Tracer("plugins"), map[string]*customer{}}
	for name, key := range keys {
		s.customers[name] = &customer{name: name, key: key}
	}
	mux := http.NewServeMux()
	mux.Handle("PUT /plugin", s.route(maxUpload, s.upload))
	mux.Handle("POST /plugin/{export}", s.route(maxInput, s.call))
	mux.Handle("GET /logs", s.route(0, func(_ *http.Request, c *customer, _ []byte) (json.RawMessage, error) {
		return c.logs.json()
	}))
	return mux
}

// route authenticates a request, reads its body, and answers it inside a span.
func (s *service) route(maxBody int64, handle func(*http.Request, *customer, []byte) (json.RawMessage, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, key, _ := r.BasicAuth()
		c := s.customers[name]
		if c == nil || subtle.ConstantTimeCompare([]byte(key), []byte(c.key)) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="plugins"`)
			http.Error(w, "unknown customer or wrong key", http.StatusUnauthorized)
			return
		}
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := s.tracer.Start(ctx, r.Pattern, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attribute.String("customer", name)))
		defer span.End()

		w.Header().Set("Content-Type", "application/json")
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err == nil {
			body, err = handle(r.WithContext(ctx), c, body)
		}
		if err != nil {
			replyProblem(w, span, err)
			return
		}
		_, _ = w.Write(append(body, '\n')) // the client may have gone
	}
}

// upload replaces the customer's plugin, unless the new one fails to load.
func (s *service) upload(r *http.Request, c *customer, archive []byte) (json.RawMessage, error) {
	files, err := unzip(archive)
	if err != nil {
		return nil, &problem{status: http.StatusBadRequest, Message: "the body is not a usable zip file: " + err.Error()}
	}
	console := slog.NewJSONHandler(&c.logs, &slog.HandlerOptions{Level: slog.LevelDebug})
	plugin, err := s.sandbox.Load(r.Context(), sandbox.Project{FS: files}, sandbox.WithCaller(c.name), sandbox.WithConsole(console))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.plugin != nil {
		_ = c.plugin.Close() // it cannot fail
	}
	c.plugin = plugin
	return json.Marshal(map[string][]string{"exports": plugin.Exports()})
}

func (s *service) call(r *http.Request, c *customer, input []byte) (json.RawMessage, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	export := r.PathValue("export")
	switch {
	case c.plugin == nil || !slices.Contains(c.plugin.Exports(), export):
		return nil, &problem{status: http.StatusNotFound, Message: "no plugin with that export has been uploaded"}
	case !json.Valid(input):
		return nil, &problem{status: http.StatusBadRequest, Message: "the body is not JSON"}
	}
	res, err := c.plugin.Call(r.Context(), export, sandbox.WithInput(json.RawMessage(input)))
	trace.SpanFromContext(r.Context()).SetAttributes(
		attribute.String("sandbox.export", export), attribute.String("sandbox.run_id", res.RunID),
		attribute.Int64("sandbox.cpu_us", res.Usage.CPU.Microseconds()), attribute.Int64("sandbox.peak_memory", res.Usage.PeakMemory))
	return res.Value, err
}

// traceHeaders carries the span of a call on to the hosts that the plugin fetches from.
func traceHeaders(ctx context.Context, _ string, _ *url.URL) (http.Header, error) {
	header := http.Header{}
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(header))
	return header, nil
}
