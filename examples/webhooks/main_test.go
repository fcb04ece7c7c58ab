package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func post(h http.Handler, name, key, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodPost, "/hooks/"+name, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+key)
	h.ServeHTTP(w, r)
	return w
}

func TestTransforms(t *testing.T) {
	var audit bytes.Buffer
	sb := sandbox.New(sandbox.Config{Logger: slog.New(slog.NewJSONHandler(&audit, nil))})
	defer sb.Close()
	tenants := demoTenants()
	for name, demo := range tenants {
		demo.limits.Timeout = time.Minute // for a busy machine
		tenants[name] = demo
	}
	tenants["nosy"] = tenant{key: "k", script: `({...process.env})`}
	tenants["careless"] = tenant{key: "k", script: `throw new Error("bad " + process.env.KEY)`, secrets: map[string]string{"KEY": "hunter2-hunter2"}}
	tenants["slow"] = tenant{key: "k", script: `while (input) {}`, limits: sandbox.Limits{Timeout: 50 * time.Millisecond}}
	h := newHandler(sb, tenants)
	mac := hmac.New(sha256.New, []byte("globex-demo-secret"))
	mac.Write([]byte(`{"id":1}`))

	for _, c := range []struct {
		name, key, body string
		status          int
		want            string
	}{
		{"acme", "acme-demo-key", `{"id":7,"items":[{"price":250,"count":2}]}`, 200, `{"order":7,"total":500}`},
		{"globex", "globex-demo-key", `{"id":1}`, 200, fmt.Sprintf(`"signature":"%x"`, mac.Sum(nil))},
		{"nosy", "k", `{}`, 200, `{}`},
		{"acme", "acme-demo-key", `{}`, 422, `"line":2`},
		{"careless", "k", `{}`, 422, `"kind":"exception"`},
		{"slow", "k", `{}`, 422, `"kind":"timeout"`},
		{"acme", "globex-demo-key", `{}`, 401, "wrong key"},
		{"nobody", "", `{}`, 401, "unknown tenant"},
		{"nosy", "k", `{`, 400, "not JSON"},
		{"nosy", "k", strings.Repeat(" ", maxBody) + "1", 413, "bytes"},
	} {
		w := post(h, c.name, c.key, c.body)
		if got := w.Body.String(); w.Code != c.status || !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s %.50s gave %d %s; want %d and %s", c.name, c.body, w.Code, got, c.status, c.want)
		}
	}
	if log := audit.String(); strings.Count(log, `"msg":"run"`) != 6 || !strings.Contains(log, `"caller":"globex"`) || strings.Contains(log, "hunter2") {
		t.Errorf("the audit trail is\n%s", log)
	}
}

func TestOneTenantsRateDoesNotLimitAnother(t *testing.T) {
	sb := sandbox.New(sandbox.Config{Admission: sandbox.Admission{Rate: 0.001}})
	defer sb.Close()
	h := newHandler(sb, map[string]tenant{"a": {key: "k", script: "input"}, "b": {key: "k", script: "input"}})
	first, second, other := post(h, "a", "k", "1"), post(h, "a", "k", "1"), post(h, "b", "k", "1")
	if first.Code != 200 || second.Code != 429 || other.Code != 200 {
		t.Errorf("got %d, %d, %d; want 200, 429, 200", first.Code, second.Code, other.Code)
	}
	if seconds, _ := strconv.Atoi(second.Header().Get("Retry-After")); seconds < 2 || seconds > 1000 {
		t.Errorf("Retry-After is %d", seconds)
	}
}

// signalling says when the server has stopped listening.
type signalling struct {
	net.Listener
	closed chan struct{}
}

func (l signalling) Close() error {
	defer close(l.closed)
	return l.Listener.Close()
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener, served := signalling{inner, make(chan struct{})}, make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		served <- serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			<-listener.closed
			w.WriteHeader(http.StatusAccepted)
		}))
	}()
	res, err := http.Get("http://" + inner.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	res.Body.Close()
	if err := <-served; err != nil || res.StatusCode != http.StatusAccepted {
		t.Errorf("status %d, and serve gave %v", res.StatusCode, err)
	}
}
