package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// readTrail returns the records in trail by their message, and empties it.
func readTrail(t *testing.T, trail *bytes.Buffer) map[string][]map[string]any {
	defer trail.Reset()
	records := map[string][]map[string]any{}
	for line := range strings.Lines(trail.String()) {
		var record map[string]any
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		records[record["msg"].(string)] = append(records[record["msg"].(string)], record)
	}
	return records
}

func TestAuditTrail(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "private") }))
	defer server.Close()
	var trail bytes.Buffer
	cfg := roomy()
	cfg.Validator, cfg.Logger = nil, slog.New(slog.NewJSONHandler(&trail, nil))
	cfg.Limits.FileOps, cfg.Limits.NetRequests, cfg.Admission.Rate, cfg.Admission.Burst = 1000, 1, 0.001, 4
	cfg.FS.Mounts, cfg.Redaction.Secrets = []sandbox.Mount{{Path: "/tmp", Scratch: true}}, []string{"hunter2"}
	cfg.Net = sandbox.NetPolicy{Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("echo", "", func(_ context.Context, s string) (string, error) { return s, nil })}
	sb := open(t, cfg).Derive(sandbox.Config{Limits: cfg.Limits, FS: cfg.FS, Net: cfg.Net, Tools: cfg.Tools, Redaction: cfg.Redaction})

	code := `const fs = require("fs"); console.log("private")
		fs.writeFileSync("hunter2", "private"); fs.readFileSync("hunter2")
		await fetch(input + "/path?private", {method: "POST", body: "private"})
		await tools.echo("private")
		for (let i = 0; i < 500; i++) try { fs.readFileSync("/x\n\x1b[2J\u202e" + "y".repeat(2000)) } catch {}`
	wantValue(t, sb, code, `null`, sandbox.WithInput(server.URL), sandbox.WithCaller("acme"))
	for _, leak := range []string{"private", "hunter2", `\n`, `\u001b`, "\u202e", strings.Repeat("y", 600)} {
		if strings.Contains(trail.String(), leak) {
			t.Errorf("the trail holds %.20q", leak)
		}
	}
	records := readTrail(t, &trail)
	run := records["run"][0]
	if run["caller"] != "acme" || run["outcome"] != "ok" || run["denials"] != 500.0 || run["code_sha256"] != fmt.Sprintf("%x", sha256.Sum256([]byte(code))) {
		t.Errorf("got %v", run)
	}
	wantError(t, sb, `eval("private")`, sandbox.ErrRejected)
	wantError(t, sb, `12`, sandbox.ErrLimit, sandbox.WithLimits(sandbox.Limits{CodeSize: 1}))
	for range 3 {
		_, _ = sb.Compile(t.Context(), `1`)
	}
	wantError(t, sb, `1`, sandbox.ErrBusy)
	for message, list := range readTrail(t, &trail) {
		records[message] = append(records[message], list...)
	}

	docs := readFile(t, root+"/docs/operating.md")
	for message, want := range map[string]struct {
		count int
		keys  string
	}{
		"run":        {4, "code_sha256 cpu_ms denials export file_ops host_cpu_ms journal_id net_requests outcome peak_memory queue_ms redactions session_id tool_calls wall_ms"},
		"denial":     {100, "code limit op resource target"},
		"file_write": {1, "bytes code op target"},
		"request":    {1, "bytes code duration_ms op status target"},
		"tool_call":  {1, "bytes code duration_ms target"},
		"rejected":   {1, "rules"},
		"limit":      {1, "kind limit"},
		"busy":       {1, "limit reason retry_after_ms"},
	} {
		if len(records[message]) != want.count {
			t.Fatalf("%d records of %s; want %d", len(records[message]), message, want.count)
		}
		keys := strings.Fields(want.keys + " caller run_id")
		if got := slices.Sorted(maps.Keys(records[message][0])); !slices.Equal(got, slices.Sorted(slices.Values(append(keys, "level", "msg", "time")))) {
			t.Errorf("%s has the keys %v", message, got)
		}
		for _, name := range append(keys, message) {
			if !strings.Contains(docs, "`"+name+"`") {
				t.Errorf("%s is not documented", name)
			}
		}
	}
	s := sb.Stats()
	if !maps.Equal(s.Runs, map[string]int64{"ok": 1, "rejected": 1, "limit": 1, "busy": 1}) || s.Denials["file"] != 500 || s.Findings["eval"] != 1 || s.CPU <= 0 {
		t.Errorf("got %+v", s)
	}
}

func TestARequestThatIsCutOffIsLoggedBeforeItsRun(t *testing.T) {
	arrived := make(chan struct{}, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	defer server.Close()
	var trail bytes.Buffer
	cfg := roomy()
	cfg.Logger, cfg.Limits.NetRequests = slog.New(slog.NewJSONHandler(&trail, nil)), 1
	cfg.Net = sandbox.NetPolicy{Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("arrived", "", func(context.Context, struct{}) (struct{}, error) { return <-arrived, nil })}
	session := openSession(t, open(t, cfg)) // whose runs end with no wait for a process
	for range 10 {
		wantError(t, session, `fetch(input, {method: "DELETE"}); await tools.arrived(); throw 1`, sandbox.ErrException, sandbox.WithInput(server.URL))
		lines := slices.Collect(strings.Lines(trail.String()))
		requests := readTrail(t, &trail)["request"]
		if len(requests) != 1 || requests[0]["op"] != "DELETE" || requests[0]["code"] != "ABORT_ERR" || !strings.Contains(lines[len(lines)-1], `"msg":"run"`) {
			t.Fatal(lines)
		}
	}
}
