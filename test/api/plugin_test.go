package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

const counterPlugin = `
let n = 0
setInterval(() => { n = -1e6 }, 1e6)
const ready = new Promise(done => setTimeout(done, 1, "ready"))
export const version = 1
export type T = number
export const count = () => ++n
export const echo = async (v: unknown) => [v, input, await ready]
export function fail() { n++; throw Object.assign(new Error("no"), {code: "E_NO"}) }
export function spin() { for (n++; n;); }
export function exit() { n++; process.exit(0) }
export function stray() { n++; return new Promise(() => setTimeout(() => { throw new Error("stray") })) }
export function linger() { setTimeout(() => { n = -1e6 }, 1e6); console.log("printed"); return n }
export const hoard = () => { for (const all = []; all.length < 1e9; ) all.push(new Array(1e5).fill(0)) }
`

func load(t *testing.T, sb *sandbox.Sandbox, source string, opts ...sandbox.RunOption) *sandbox.Plugin {
	t.Helper()
	p, err := sb.Load(t.Context(), sandbox.Project{FS: tree("index.ts", source)}, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantCall(t *testing.T, p *sandbox.Plugin, export, want string, opts ...sandbox.RunOption) *sandbox.Result {
	t.Helper()
	res, err := p.Call(t.Context(), export, opts...)
	if err != nil || string(res.Value) != want {
		t.Errorf("%s gave %s, %v; want %s", export, res.Value, err, want)
	}
	return res
}

func TestPluginLife(t *testing.T) {
	cfg := validating()
	cfg.Limits.Memory = 64 << 20
	sb := open(t, cfg)
	p := load(t, sb, counterPlugin)
	if got := strings.Join(p.Exports(), " "); got != "count echo exit fail hoard linger spin stray" {
		t.Errorf("exports: %s", got)
	}
	fails := func(export string, kind sandbox.Kind, opts ...sandbox.RunOption) {
		t.Helper()
		_, err := p.Call(t.Context(), export, opts...)
		errorOf(t, err, kind)
	}
	wantCall(t, p, "count", "1")
	wantCall(t, p, "echo", `[2,2,"ready"]`, sandbox.WithInput(2))
	if res := wantCall(t, p, "linger", "1"); res.Stdout != "printed\n" {
		t.Errorf("printed %q", res.Stdout)
	}
	_, err := p.Call(t.Context(), "fail")
	if e := errorOf(t, err, sandbox.ErrException); e.Code != "E_NO" || e.File != "index.ts" || e.Line != 9 {
		t.Errorf("%+v", *e)
	}
	fails("version", sandbox.ErrConfig)
	fails("count", sandbox.ErrConfig, sandbox.WithCaller("other"))
	fails("count", sandbox.ErrConfig, sandbox.WithInput(func() {}))
	wantCall(t, p, "count", "3") // none of those cost the instance

	fails("spin", sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{Timeout: 50 * time.Millisecond}))
	wantCall(t, p, "count", "1")
	fails("hoard", sandbox.ErrMemory)
	wantCall(t, p, "count", "1")
	fails("stray", sandbox.ErrException)
	wantCall(t, p, "count", "1")
	wantCall(t, p, "exit", "null")
	if n, err := sandbox.Call[int](t.Context(), p, "count", struct{}{}); n != 1 || err != nil {
		t.Errorf("the typed call gave %d, %v", n, err)
	}
	if _, err := sandbox.Call[string](t.Context(), p, "count", 0); err == nil {
		t.Error("a number was decoded as a string")
	}

	_ = p.Close()
	fails("count", sandbox.ErrClosed)
	wantValue(t, sb, "1", "1")
}

func TestLoadFails(t *testing.T) {
	sb := open(t, validating())
	for source, kind := range map[string]sandbox.Kind{
		"export const = 1": sandbox.ErrSyntax, "eval('1')": sandbox.ErrRejected, "await null; throw 1": sandbox.ErrException,
		"await new Promise(() => {})": sandbox.ErrException, "process.exit(0)": sandbox.ErrException,
	} {
		_, err := sb.Load(t.Context(), sandbox.Project{FS: tree("index.js", source)})
		errorOf(t, err, kind)
	}
	_, err := sb.Load(t.Context(), sandbox.Project{FS: tree("index.js", "")}, sandbox.WithLimits(sandbox.Limits{Timeout: time.Hour}))
	errorOf(t, err, sandbox.ErrConfig)
	wantError(t, sb, "1", sandbox.ErrConfig, sandbox.WithFreshInstances())
}

func TestCommonJSPlugin(t *testing.T) {
	sb := open(t, validating())
	wantCall(t, load(t, sb, `module.exports = {a() { return this.b() }, b: () => require.main === module}`), "a", "false")
	wantCall(t, load(t, sb, `module.exports = () => 1`), "default", "1")
}

func TestCallsAreConcurrent(t *testing.T) {
	const calls = 3
	var together sync.WaitGroup
	var asked atomic.Int32
	together.Add(calls)
	cfg := roomy()
	cfg.Limits.Memory = 64 << 20
	cfg.Validator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { asked.Add(1); return nil })
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("meet", "", func(context.Context, struct{}) (bool, error) {
		together.Done()
		together.Wait()
		return true, nil
	})}
	p := load(t, open(t, cfg), `export const f = () => tools.meet({})`)
	var all sync.WaitGroup
	for range calls {
		all.Go(func() {
			if res := wantCall(t, p, "f", "true"); res.Usage.ToolCalls != 1 {
				t.Errorf("usage: %+v", res.Usage)
			}
		})
	}
	if all.Wait(); asked.Load() != 1 {
		t.Errorf("the validator was asked %d times", asked.Load())
	}
}

func TestFreshInstances(t *testing.T) {
	loaded := make(chan struct{}, 10)
	cfg := roomy()
	cfg.Admission.MaxConcurrent = 1 // so a call waits for the load before it
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("loaded", "", func(context.Context, struct{}) (bool, error) { loaded <- struct{}{}; return true, nil })}
	p := load(t, open(t, cfg), `await tools.loaded({}); let n = 0; export const count = () => ++n`, sandbox.WithFreshInstances())
	for range 3 {
		<-loaded
		wantCall(t, p, "count", "1")
	}
	if <-loaded; len(loaded) != 0 {
		t.Error("a call loaded an instance of its own")
	}
}

func TestIdleInstancesGiveWay(t *testing.T) {
	cfg := validating()
	cfg.Limits.Memory, cfg.Admission = 16<<20, sandbox.Admission{MaxMemory: 48 << 20, MaxQueue: sandbox.None}
	sb := open(t, cfg)
	var plugins []*sandbox.Plugin
	for range 12 {
		plugins = append(plugins, load(t, sb, `let n = 0; export const count = () => ++n`))
		wantCall(t, plugins[len(plugins)-1], "count", "1")
	}
	wantCall(t, plugins[11], "count", "2")
	wantCall(t, plugins[0], "count", "1")
}

// A token that an instance has kept must never come to stand for another call's data.
func TestPluginTokensBelongToTheInstance(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.PII = true
	p := load(t, open(t, cfg), `const all = []; export const add = (v) => (all.push(v), all)`)
	wantCall(t, p, "add", `["[EMAIL_1]"]`, sandbox.WithInput("a@example.com"))
	res := wantCall(t, p, "add", `["[EMAIL_1]","[EMAIL_2]"]`, sandbox.WithInput("b@example.com"))
	if got := string(res.Restored().Value); got != `["a@example.com","b@example.com"]` {
		t.Error(got)
	}
}

func TestPluginAudit(t *testing.T) {
	var log bytes.Buffer
	cfg := roomy()
	cfg.Logger = slog.New(slog.NewTextHandler(&log, nil))
	res := wantCall(t, load(t, open(t, cfg), `export const f = () => 1`, sandbox.WithCaller("acme")), "f", "1")
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], "msg=load") || !strings.Contains(lines[1], "msg=run run_id="+res.RunID+" caller=acme") || !strings.Contains(lines[1], "export=f") {
		t.Error(log.String())
	}
}

type consoleLines struct {
	slog.Handler
	lines []string
	block chan struct{}
}

func (*consoleLines) Enabled(context.Context, slog.Level) bool { return true }

func (c *consoleLines) Handle(_ context.Context, r slog.Record) error {
	if c.block != nil {
		<-c.block
	}
	line := fmt.Sprintf("%v %.20q", r.Level, r.Message)
	for a := range r.Attrs {
		if a.Key != "run_id" {
			line += " " + a.Value.String()
		}
	}
	c.lines = append(c.lines, line)
	return errors.New("which changes nothing")
}

func TestWithConsole(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.Secrets, cfg.Limits.OutputSize = []string{"hunter22"}, 50_000
	sb, got := open(t, cfg), new(consoleLines)
	_, err := sb.RunProject(t.Context(), sandbox.Project{FS: tree("index.ts", `import "./a"
console.debug("a\nb"); console.warn("hunter22")
console.error(); process.stdout.write("hunt"); process.stdout.write("er22\n")
console.info("x\n".repeat(20_000))
for (let i = 0; i < 3; i++) console.log("y".repeat(9_000))`, "a.js", "console.table")}, sandbox.WithConsole(got))
	want := []string{
		`DEBUG "a\nb" index.ts 2 14`, `WARN "[REDACTED]" index.ts 2 36`, `ERROR "" index.ts 3 14`, `INFO "[REDACTED]" index.ts 3 68`,
		`INFO "` + strings.Repeat(`x\n`, 10) + `" index.ts 4 13`,
		`INFO "yyyyyyyyyyyyyyyyyyyy" index.ts 5 40`, `INFO "yyyyyyyyyyyyyyyyyyyy" index.ts 5 40`,
	}
	if err != nil || !slices.Equal(got.lines, want) {
		t.Errorf("%v\n%s", err, strings.Join(got.lines, "\n"))
	}

	stuck := &consoleLines{block: make(chan struct{})}
	defer close(stuck.block)
	wantError(t, sb, `for (let i = 0; i < 1e4; i++) console.log(i)`, sandbox.ErrTimeout,
		sandbox.WithConsole(stuck), sandbox.WithLimits(sandbox.Limits{Timeout: 200 * time.Millisecond}))
}

func TestErrorCodeAndData(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.Secrets = []string{"hunter22"}
	sb := open(t, cfg)
	for thrown, want := range map[string]string{
		`new Error("x")`:               ` `,
		`new AggregateError([1], "x")`: ` {"errors":[1]}`,
		`{code: 404, status: "gone"}`:  `404 {"status":"gone"}`,
		`Object.assign(new Error("x", {cause: Object.assign(new TypeError("y", {cause: 1}), {code: "C", n: 2})}), {code: "hunter22", a: ["hunter22"]})`: `[REDACTED] ` +
			`{"a":["[REDACTED]"],"cause":{"name":"TypeError","message":"y","code":"C","n":2,"cause":1}}`,
		`{big: "x".repeat(9000), get bad() { throw 1 }, f() {}, kept: 1}`: ` {"kept":1}`,
		`{header: "a\n" + "ghp_" + "aB3".repeat(12)}`:                     ` {"header":"a\n[REDACTED]"}`,
	} {
		if _, e := wantError(t, sb, "throw "+thrown, sandbox.ErrException); e.Code+" "+string(e.Data) != want {
			t.Errorf("%s gave %s %s", thrown, e.Code, e.Data)
		}
	}
}

// An instance that cannot be metered counts for its whole limit, but not twice during its call.
func TestAnInstanceDoesNotGiveWayToItsOwnCall(t *testing.T) {
	cfg := roomy()
	cfg.Isolation = sandbox.InProcess{}
	p := load(t, open(t, cfg), `let n = 0; export const count = () => ++n`)
	wantCall(t, p, "count", "1")
	wantCall(t, p, "count", "2")
}

// The handler has one record and the queue is full when the script ends in an unfinished line.
func TestAConsoleHandlerCannotHoldARunAtItsEnd(t *testing.T) {
	t.Parallel()
	cfg, stuck := roomy(), &consoleLines{block: make(chan struct{})}
	defer close(stuck.block)
	cfg.Limits.Timeout = time.Second
	sb := open(t, cfg)
	inTime(t, func() {
		_, _ = sb.Run(t.Context(), `for (let i = 0; i < 257; i++) console.log(i); process.stdout.write("x")`, sandbox.WithConsole(stuck))
	})
	got := new(consoleLines)
	if wantValue(t, open(t, roomy()), `process.stdout.write("x"); 1`, "1", sandbox.WithConsole(got)); len(got.lines) != 1 {
		t.Errorf("the unfinished line gave %q", got.lines)
	}
}

func TestARefusedInputLeavesNoTokens(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.PII, cfg.Limits.DataSize = true, 1000
	p := load(t, open(t, cfg), `export const guess = () => "[EMAIL_1]"`, sandbox.WithFreshInstances())
	_, err := p.Call(t.Context(), "guess", sandbox.WithInput(strings.Repeat("a@x.io ", 140)))
	errorOf(t, err, sandbox.ErrLimit)
	if got := string(wantCall(t, p, "guess", `"[EMAIL_1]"`).Restored().Value); got != `"[EMAIL_1]"` {
		t.Errorf("the next call got %s", got)
	}
}

func TestADurableCallSharesNoProcess(t *testing.T) {
	sb, workers := track(t, sandbox.Process{Reuse: 10, Spares: sandbox.None})
	p := load(t, sb, `export const f = () => 1`)
	wantCall(t, p, "f", "1", sandbox.WithJournal(new(memoryJournal)))
	wantValue(t, sb, "1", "1")
	workers.want(t, 3, -1) // the run did not get the call's process
	wantCall(t, p, "f", "1", sandbox.WithJournal(new(memoryJournal)))
	workers.want(t, 4, -1) // nor the call the run's
	p.Close()
	workers.want(t, 4, 3)
}

func TestIdleInstancesGiveWayToANewSession(t *testing.T) {
	cfg := validating()
	cfg.Isolation, cfg.Limits.Memory, cfg.Admission.MaxMemory = sandbox.InProcess{}, 16<<20, 64<<20 // with no Meter, each counts for its limit
	sb := open(t, cfg)
	p := load(t, sb, `let n = 0; export const count = () => ++n`)
	wantCall(t, p, "count", "1")
	for range 3 {
		openSession(t, sb)
	}
	wantCall(t, p, "count", "1")
}
