package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestMetrics(t *testing.T) {
	// InProcess has no meter, so an idle session counts for exactly its limit.
	sb := sandbox.New(sandbox.Config{Isolation: sandbox.InProcess{}, Limits: sandbox.Limits{Timeout: time.Minute, Memory: 100_000_000}})
	defer sb.Close()
	handler := newHandler(sb)
	for _, code := range []string{`1`, `2`, `null.length`, `eval("1")`} {
		_, _ = sb.Run(t.Context(), code) // the outcomes are checked below
	}
	session, err := sb.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, want := range []string{
		`# TYPE sandbox_runs_total counter`,
		`sandbox_runs_total{outcome="ok"} 2`,
		`sandbox_runs_total{outcome="exception"} 1`,
		`sandbox_runs_total{outcome="rejected"} 1`,
		`# TYPE sandbox_findings_total counter`,
		`# TYPE sandbox_sessions gauge`,
		`sandbox_sessions 1`,
		`sandbox_running 0`,
		`sandbox_reserved_memory_bytes 1e+08`,
		fmt.Sprint("sandbox_wall_seconds_total ", sb.Stats().Wall.Seconds()),
	} {
		if !strings.Contains(w.Body.String(), want+"\n") {
			t.Errorf("no %s in\n%s", want, w.Body)
		}
	}
}
