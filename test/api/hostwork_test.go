package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

var longAddress = strings.Repeat("a", 220) + "@example.com"

// onError is an error that calls a function when its text is asked for.
type onError func()

func (f onError) Error() string { f(); return "failed" }

func TestResultIsRedactedInsideTheSlotAndTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var sb *sandbox.Sandbox
	asked, running := 0, 0
	cfg := roomy()
	cfg.Redaction.Secrets = []string{"hunter2"}
	cfg.Tools = []sandbox.Tool{{Name: "fail", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		return nil, onError(func() {
			if asked++; asked == 3 { // once for each record, and then to redact the first
				running = sb.Stats().Running
				cancel()
			}
		})
	}}}
	sb = open(t, cfg)
	res, err := sb.Run(ctx, `const s = "hunter2 ".repeat(1e5); await tools.fail().catch(() => {}); await tools.fail(s).catch(() => {}); s`)
	if err == nil || string(res.Value) != "null" {
		t.Fatalf("gave %.50s, %v", res.Value, err)
	}
	if all := fmt.Sprintf("%s %s", res.Value, res.Calls[len(res.Calls)-1].Input); running != 1 || !errors.Is(err, sandbox.ErrCanceled) || strings.Contains(all, "hunter2") {
		t.Errorf("%d running; %v; %.50s", running, err, all)
	}
}

func TestResultIsRedactedInsideTheDeadline(t *testing.T) {
	t.Parallel()
	asked := 0
	cfg := roomy()
	cfg.Redaction.Secrets, cfg.Limits.Timeout = []string{"hunter2"}, time.Second
	cfg.Tools = []sandbox.Tool{{Name: "fail", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		return nil, onError(func() {
			if asked++; asked == 2 {
				<-time.After(cfg.Limits.Timeout)
			}
		})
	}}}
	if res, _ := wantError(t, open(t, cfg), `await tools.fail().catch(() => {}); "hunter2 ".repeat(1e4)`, sandbox.ErrTimeout); string(res.Value) != "null" {
		t.Errorf("gave %.50s", res.Value)
	}
}

func TestHostWorkIsBoundedWhileTheClockIsStopped(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	cfg := roomy()
	cfg.Limits.Timeout = time.Second
	cfg.Approve = func(ctx context.Context, _ sandbox.ToolCall) error {
		close(asked)
		<-ctx.Done()
		return ctx.Err()
	}
	slow := sandbox.NewTool("slow", "", func(ctx context.Context, _ any) (slowJSON, error) {
		select {
		case <-asked:
		case <-ctx.Done():
		}
		return slowJSON(cfg.Limits.Timeout), nil
	})
	slow.ReadOnly = true
	cfg.Tools = []sandbox.Tool{slow, {Name: "ask", Call: slow.Call}}
	wantError(t, open(t, cfg), `tools.ask(); await tools.slow(); process.exit(0)`, sandbox.ErrTimeout)
}

func TestFileWorkIsBoundedWhileTheClockIsStopped(t *testing.T) {
	t.Parallel()
	for _, use := range []string{`require("./slow" + ".js")`, `require("fs").readFileSync("/data/slow.js")`} {
		asked, cfg := make(chan struct{}), roomy()
		files := tree("index.js", `tools.ask(); await tools.asked(); `+use+`; process.exit(0)`, "slow.js", "")
		slow := sync.OnceFunc(func() { <-time.After(time.Second) })
		fsys := fsFunc(func(name string) (fs.File, error) {
			if name == "slow.js" {
				slow()
			}
			return files.Open(name)
		})
		cfg.Limits.Timeout, cfg.Limits.FileOps, cfg.FS.Mounts = time.Second, 1, []sandbox.Mount{{Path: "/data", FS: fsys}}
		cfg.Approve = func(ctx context.Context, _ sandbox.ToolCall) error {
			close(asked)
			<-ctx.Done()
			return ctx.Err()
		}
		wait := func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
			select {
			case <-asked:
			case <-ctx.Done():
			}
			return nil, nil
		}
		cfg.Tools = []sandbox.Tool{{Name: "ask", Call: wait}, {Name: "asked", ReadOnly: true, Call: wait}}
		if _, err := open(t, cfg).RunProject(t.Context(), sandbox.Project{FS: fsys}); !errors.Is(err, sandbox.ErrTimeout) {
			t.Errorf("%s gave %v", use, err)
		}
	}
}

func TestAFileIsValidatedOnce(t *testing.T) {
	var asked []string
	cfg := roomy()
	cfg.Validator = sandbox.ValidatorFunc(func(_ context.Context, s sandbox.Script) error { asked = append(asked, s.File); return nil })
	wantProject(t, open(t, cfg), tree("a.js", "globalThis.n = (globalThis.n ?? 0) + 1",
		"index.js", `for (let i = 0; i < 3; i++) { require("./a"); delete require.cache[require.resolve("./a")] }; n`), "3")
	if !slices.Equal(asked, []string{"index.js", "a.js"}) {
		t.Errorf("it was asked about %q", asked)
	}
}

// slowJSON takes longer to encode than its run may.
type slowJSON time.Duration

func (d slowJSON) MarshalJSON() ([]byte, error) {
	<-time.After(time.Duration(d))
	return json.Marshal(strings.Repeat("x", 1<<16))
}

func TestInputCountsAgainstTheDeadline(t *testing.T) {
	const timeout = 5 * time.Millisecond
	res, err := wantError(t, open(t, roomy()), "1", sandbox.ErrTimeout, sandbox.WithInput(slowJSON(timeout)), sandbox.WithLimits(sandbox.Limits{Timeout: timeout}))
	if !strings.Contains(err.Message, "input") || res.Usage.Wall < timeout || res.Usage.HostCPU < timeout {
		t.Errorf("%v; %+v", err, res.Usage)
	}
}

func TestPIICannotSwellTheHost(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.PII, cfg.Limits.DataSize, cfg.Limits.OutputSize = true, 10_000, 1000
	cfg.Tools = []sandbox.Tool{
		sandbox.NewTool("take", "", func(context.Context, string) (int, error) { return 0, nil }),
		sandbox.NewTool("give", "", func(context.Context, any) (string, error) { return strings.Repeat("a@x.io ", 1400), nil }),
	}
	sb, address := open(t, cfg), sandbox.WithInput(longAddress)
	wantValue(t, sb, `await tools.take(input.repeat(100)).catch(e => e.code)`, `"ERR_TOOL_DATA_SIZE"`, address)
	wantValue(t, sb, `await tools.give().catch(e => e.code)`, `"ERR_TOOL_DATA_SIZE"`)
	for code, input := range map[string]string{"input.repeat(100)": longAddress, "1": strings.Repeat("a@x.io ", 1400)} {
		if res, err := wantError(t, sb, code, sandbox.ErrLimit, sandbox.WithInput(input)); err.Limit != "DataSize" || string(res.Restored().Value) != "null" {
			t.Errorf("%s: %v", code, err)
		}
	}
	res := wantValue(t, sb, `console.log(input.repeat(100)); 1`, "1", address)
	if restored := res.Restored(); res.Truncated || !restored.Truncated || restored.Stdout != strings.Repeat(longAddress, 4) {
		t.Errorf("restored %d bytes; Truncated is %t", len(restored.Stdout), restored.Truncated)
	}

	session, err := sb.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	res = wantValue(t, session, `"[EMAIL_2]"`, `"[EMAIL_2]"`, sandbox.WithInput("a@x.io"))
	wantValue(t, session, "input", `"[EMAIL_2]"`, address)
	if got := string(res.Restored().Value); got != `"[EMAIL_2]"` {
		t.Errorf("a token that was issued after the run became %s", got)
	}
}

func TestHostCPULeavesOutWaiting(t *testing.T) {
	var waited time.Duration
	cfg := roomy()
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("wait", "", func(context.Context, any) (int, error) {
		began := time.Now()
		<-time.After(50 * time.Millisecond)
		waited = time.Since(began)
		return 1, nil
	})}
	sb := open(t, cfg)
	if u := wantValue(t, sb, "await tools.wait()", "1").Usage; u.HostCPU <= 0 || u.HostCPU > u.Wall-waited || sb.Stats().HostCPU != u.HostCPU {
		t.Errorf("%+v, after waiting %v; Stats has %v", u, waited, sb.Stats().HostCPU)
	}
}

// Each record has its file's name, which is redacted, so a short line can cost as much as a long one.
func TestConsoleRecordsAreTheHostsWork(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.Patterns = []*regexp.Regexp{regexp.MustCompile(`\w{1,50}!`)}
	name := strings.Repeat(strings.Repeat("x", 250)+"/", 15) + "index.js"
	sb, project := open(t, cfg), sandbox.Project{FS: tree(name, `for (let i = 0; i < 10; i++) console.log()`), Entry: name}
	if res, err := sb.RunProject(t.Context(), project, sandbox.WithConsole(new(consoleLines))); err != nil || res.Usage.HostCPU < res.Usage.Wall/50 {
		t.Errorf("%v; %+v", err, res.Usage)
	}
}

// BenchmarkQuietCaller reports the time of a short run beside four greedy ones, and its
// ratio to that beside four busy loops. Run it with -benchtime 300x.
func BenchmarkQuietCaller(b *testing.B) {
	const row = `{"id":"ord_1042","at":"2025-01-15T10:30:00Z","to":"ada@example.com","total":19.99},`
	reply := []byte("[" + strings.Repeat(row, 4_000_000/len(row)) + "0]")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }))
	defer server.Close()
	cfg := sandbox.Default()
	cfg.Redaction.PII, cfg.Limits.NetRequests, cfg.Limits.Memory, cfg.Admission.MaxConcurrent = true, 1000, 256<<20, 8
	cfg.Net = sandbox.NetPolicy{Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true}
	cfg.Tools = []sandbox.Tool{{Name: "rows", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return reply, nil }}}
	for i := range 1000 {
		description := strings.Repeat("Lists the open invoices of customer "+strconv.Itoa(i)+" by region and date. ", 20)
		cfg.Tools = append(cfg.Tools, sandbox.Tool{Name: "billing.list" + strconv.Itoa(i), Description: description, Call: cfg.Tools[0].Call})
	}
	var loops [2]float64
	for _, c := range [][2]string{
		{"loops", `for (;;);`},
		{"tools", `for (;;) await Promise.all([1, 2, 3, 4].map(() => tools.rows()))`},
		{"fetch", `for (;;) await Promise.all([1, 2, 3, 4].map(async () => { await (await fetch(input)).arrayBuffer() }))`},
		{"search", `for (;;) searchTools("open invoices of a customer by region and date, with totals and tax for each month")`},
	} {
		b.Run(c[0], func(b *testing.B) {
			sb := open(b, cfg)
			ctx, cancel := context.WithCancel(b.Context())
			var greedy sync.WaitGroup
			defer greedy.Wait()
			defer cancel()
			for i := range 4 {
				greedy.Go(func() {
					for ctx.Err() == nil {
						if res, err := sb.Run(ctx, c[1], sandbox.WithCaller(strconv.Itoa(i)), sandbox.WithInput(server.URL)); c[0] == "fetch" && ctx.Err() == nil && res.Usage.NetRequests < 4 {
							b.Error(err)
							return
						}
					}
				})
			}
			var took []float64
			for b.Loop() {
				<-time.After(10 * time.Millisecond)
				began := time.Now()
				wantValue(b, sb, "1", "1", sandbox.WithCaller("quiet"))
				took = append(took, time.Since(began).Seconds()*1000)
			}
			slices.Sort(took)
			for i, name := range [...]string{"p50", "p90"} {
				ms := took[len(took)*(50+40*i)/100]
				if c[0] == "loops" {
					loops[i] = ms
				}
				if b.ReportMetric(ms, name+"-ms"); loops[i] > 0 {
					b.ReportMetric(ms/loops[i], name+"/loops")
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
