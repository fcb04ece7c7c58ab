package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

var errFull = errors.New("the disk is full")

// A memoryJournal fails from the entry at failAt on, if that is positive. With keep, that entry
// is stored all the same, as when a host dies just after writing it.
type memoryJournal struct {
	mu      sync.Mutex
	entries [][]byte
	failAt  int
	keep    bool
}

func (j *memoryJournal) snapshot() [][]byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

func (j *memoryJournal) Read(context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for _, entry := range j.snapshot() {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func (j *memoryJournal) Append(_ context.Context, index int, entry []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if index != len(j.entries) {
		return errors.New("conflict")
	}
	failing := index+1 == j.failAt
	if !failing || j.keep {
		j.entries = append(j.entries, entry)
	}
	if failing {
		return errFull
	}
	return nil
}

// A world has the tools of these tests, and notes each call that reaches one.
type world struct {
	mu    sync.Mutex
	calls []string
	keys  map[string]string // the call that each key was for
	// during, if set, is called in each tool, and gives its error.
	during func(ctx context.Context, call string) error
}

func (w *world) config(t *testing.T) sandbox.Config {
	cfg := roomy()
	cfg.Limits.Memory = 128 << 20
	w.keys = map[string]string{}
	for _, name := range []string{"charge", "put", "get"} {
		cfg.Tools = append(cfg.Tools, sandbox.Tool{Name: name, Idempotent: name == "put", ReadOnly: name == "get",
			Call: func(ctx context.Context, in json.RawMessage) (json.RawMessage, error) {
				info, _ := sandbox.RunInfoFrom(ctx)
				call := name + string(in)
				w.mu.Lock()
				if other, used := w.keys[info.CallKey]; used && (other != call || name == "charge") || info.CallKey == "" || len(info.CallKey) > 64 {
					t.Errorf("%s has the key %q, as had %s", call, info.CallKey, other)
				}
				w.calls, w.keys[info.CallKey] = append(w.calls, call), call
				w.mu.Unlock()
				if w.during != nil {
					return in, w.during(ctx, call)
				}
				return in, nil
			}})
	}
	return cfg
}

func (w *world) want(t *testing.T, want string) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := strings.Join(w.calls, " "); got != want {
		t.Errorf("the calls were %q; want %q", got, want)
	}
}

func TestSuspendAndResume(t *testing.T) {
	var w world
	cfg, approved, keys := w.config(t), false, map[string]bool{}
	cfg.Limits.ToolCalls = 3
	started := make(chan struct{})
	w.during = func(_ context.Context, call string) error {
		if call == "get2" {
			<-started // so that it is in flight when the run is suspended
		}
		return nil
	}
	release := sync.OnceFunc(func() { close(started) })
	cfg.Approve = func(_ context.Context, c sandbox.ToolCall) error {
		if keys[c.Key] = true; approved {
			return nil
		}
		defer release()
		return fmt.Errorf("asking: %w", sandbox.ErrSuspended)
	}
	const code = `
		const before = [await tools.get(1), Math.random(), crypto.randomUUID(), Date.now()]
		console.log(JSON.stringify(before))
		try { await Promise.all([tools.charge(3), tools.get(2)]) } finally { console.log("after") }
		return [before, await tools.get(4).catch(e => e.code)]`
	j, sb := new(memoryJournal), open(t, cfg)
	first, e := wantError(t, sb, code, sandbox.ErrSuspended, sandbox.WithJournal(j))
	if !errors.Is(first.Calls[1].Err, sandbox.ErrSuspended) || !keys[first.Calls[1].Key] || first.Calls[2].Err != nil || !strings.Contains(e.Message, "charge") {
		t.Errorf("%v: %+v", e, first.Calls)
	}
	if res, _ := wantError(t, sb, code, sandbox.ErrSuspended, sandbox.WithJournal(j)); res.Stdout != "" {
		t.Errorf("printed %q again", res.Stdout)
	}
	approved = true
	want := "[" + strings.TrimSpace(first.Stdout) + `,"ERR_TOOL_LIMIT"]`
	last := wantValue(t, open(t, cfg), code, want, sandbox.WithJournal(j))
	if last.Stdout != "after\n" || last.Usage.ToolCalls != 3 || len(last.Calls) != 3 || len(keys) != 1 {
		t.Errorf("%+v, with the keys %v", *last, keys)
	}
	entries := len(j.snapshot())
	if again := wantValue(t, sb, code, want, sandbox.WithJournal(j)); again.Stdout != last.Stdout || again.Usage.CPU != 0 || len(again.Calls) != 3 {
		t.Errorf("a finished journal gave %+v", *again)
	}
	replayed := wantValue(t, open(t, roomy()), `console.log("added", Date.now() > 0); import "node:util";`+code, want, sandbox.WithReplay(j))
	if replayed.Stdout != "added true\n"+first.Stdout+"after\n" || len(j.snapshot()) != entries {
		t.Errorf("the replay printed %q", replayed.Stdout)
	}
	w.want(t, "get1 get2 charge3")
}

func TestSuspendingWithoutAJournalIsARefusal(t *testing.T) {
	w := world{during: func(context.Context, string) error { return sandbox.ErrSuspended }}
	cfg := w.config(t)
	wantError(t, open(t, cfg), `await tools.get(1)`, sandbox.ErrDenied)
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	wantError(t, open(t, cfg), `await tools.charge(1)`, sandbox.ErrDenied)
	w.want(t, "get1")
}

func TestALongTimerSuspends(t *testing.T) {
	var w world
	cfg, j := w.config(t), new(memoryJournal)
	const code = `await tools.charge(1); setInterval(() => {}, 1e7).unref(); await new Promise(done => setTimeout(done, 3 * 864e5)); await tools.charge(2)`
	sb := open(t, cfg)
	for range 2 {
		if _, e := wantError(t, sb, code, sandbox.ErrSuspended, sandbox.WithJournal(j)); e.RetryAfter > 72*time.Hour || e.RetryAfter < 71*time.Hour {
			t.Errorf("retry after %v", e.RetryAfter)
		}
	}
	// The journal is made to look three days old.
	var first map[string]json.RawMessage
	var start struct{ Origin int64 }
	_ = json.Unmarshal(j.entries[0], &first)
	_ = json.Unmarshal(first["start"], &start)
	j.entries[0] = bytes.Replace(j.entries[0], fmt.Append(nil, `"origin":`, start.Origin), fmt.Append(nil, `"origin":`, start.Origin-73*3600e6), 1)
	wantValue(t, sb, code, "2", sandbox.WithJournal(j))
	wantValue(t, sb, code, "2", sandbox.WithReplay(j))
	w.want(t, "charge1 charge2")
}

func TestCallsThatWereCutOff(t *testing.T) {
	for tool, want := range map[string][2]string{"charge": {`"ERR_CUT_OFF"`, "charge1"}, "put": {"1", "put1 put1"}, "get": {"1", "get1 get1"}} {
		ctx, cancel := context.WithCancel(t.Context())
		w := world{during: func(call context.Context, _ string) error {
			if ctx.Err() != nil {
				return nil
			}
			cancel()
			<-call.Done()
			return call.Err()
		}}
		sb, j, code := open(t, w.config(t)), new(memoryJournal), "await tools."+tool+"(1).catch(e => e.code)"
		_, err := sb.Run(ctx, code, sandbox.WithJournal(j))
		errorOf(t, err, sandbox.ErrCanceled)
		if wantValue(t, sb, code, want[0], sandbox.WithJournal(j)); len(w.keys) != 1 {
			t.Errorf("%s had the keys %v", tool, w.keys)
		}
		w.want(t, want[1])
	}
}

func TestDivergence(t *testing.T) {
	w := world{during: func(_ context.Context, call string) error {
		if call == "put1" {
			return sandbox.ErrSuspended
		}
		return nil
	}}
	cfg, j := w.config(t), new(memoryJournal)
	cfg.Env, cfg.Modules = map[string]string{"N": "2"}, map[string]string{"m": "1"}
	const code = `import "m"; if (process.env.N != 2) console.log("other"); const p = tools.put(1); if (process.env.N) await tools.get(+process.env.N); else await new Promise(done => setTimeout(done)); await p`
	wantError(t, open(t, cfg), code, sandbox.ErrSuspended, sandbox.WithJournal(j), sandbox.WithInput(1))
	before := j.snapshot()
	w.calls = nil
	for name, change := range map[string]func(cfg *sandbox.Config, code *string, opt *sandbox.RunOption){
		"code":         func(_ *sandbox.Config, code *string, _ *sandbox.RunOption) { *code += ";" },
		"input":        func(_ *sandbox.Config, _ *string, opt *sandbox.RunOption) { *opt = sandbox.WithInput(2) },
		"arguments":    func(_ *sandbox.Config, _ *string, opt *sandbox.RunOption) { *opt = sandbox.WithArgs("a") },
		"module":       func(cfg *sandbox.Config, _ *string, _ *sandbox.RunOption) { cfg.Modules = map[string]string{"m": "2"} },
		"PII":          func(cfg *sandbox.Config, _ *string, _ *sandbox.RunOption) { cfg.Redaction.PII = true },
		"another call": func(cfg *sandbox.Config, _ *string, _ *sandbox.RunOption) { cfg.Env = map[string]string{"N": "3"} },
		"fewer calls":  func(cfg *sandbox.Config, _ *string, _ *sandbox.RunOption) { cfg.Env = nil },
	} {
		cfg, code, opt := cfg, code, sandbox.RunOption(nil)
		change(&cfg, &code, &opt)
		if wantError(t, open(t, cfg), code, sandbox.ErrDiverged, sandbox.WithJournal(j), sandbox.WithInput(1), sandbox.WithOutput(io.Discard, nil), opt); len(j.snapshot()) != len(before) {
			t.Errorf("other %s changed the journal", name)
		}
	}
	w.want(t, "")
	wantError(t, open(t, cfg), `await tools.charge(1)`, sandbox.ErrDiverged, sandbox.WithReplay(j))
	wantError(t, open(t, cfg), `1`, sandbox.ErrDiverged, sandbox.WithReplay(new(memoryJournal)))
	// The grant is withdrawn while the call waits.
	wantError(t, open(t, cfg), code, sandbox.ErrDenied, sandbox.WithJournal(j), sandbox.WithInput(1), sandbox.WithTools("get"))
	w.want(t, "")
}

func TestJournalsOfProjectsAndPlugins(t *testing.T) {
	var w world
	sb := open(t, w.config(t))
	files := tree("index.js", `import {f} from "./f"; const r = Math.random(); await tools.charge(0); export default async n => [await new Promise(done => { const t = setInterval(() => done(f(clearInterval(t))), 1) }), await tools.charge(n), r]`, "f.js", "export const f = () => 1")
	p, err := sb.Load(t.Context(), sandbox.Project{FS: files})
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range []func(...sandbox.RunOption) (*sandbox.Result, error){
		func(opts ...sandbox.RunOption) (*sandbox.Result, error) {
			return p.Call(t.Context(), "default", opts...)
		},
		func(opts ...sandbox.RunOption) (*sandbox.Result, error) {
			return sb.RunProject(t.Context(), sandbox.Project{FS: files}, opts...)
		},
	} {
		w.calls = nil
		j := &memoryJournal{failAt: 5}
		_, err := run(sandbox.WithJournal(j), sandbox.WithInput(5))
		if errorOf(t, err, sandbox.ErrJournal); !errors.Is(err, errFull) {
			t.Error(err)
		}
		j.failAt = 0
		res, err := run(sandbox.WithJournal(j), sandbox.WithInput(5))
		replayed, err2 := run(sandbox.WithReplay(j))
		if err != nil || err2 != nil || !bytes.HasPrefix(res.Value, []byte("[1,5,")) || !bytes.Equal(res.Value, replayed.Value) {
			t.Errorf("%s, %v; then %s, %v", res.Value, err, replayed.Value, err2)
		}
		w.want(t, "charge0 charge5")
		files["f"] = files["f.js"] // which now comes first
		_, err = run(sandbox.WithJournal(j), sandbox.WithInput(5))
		errorOf(t, err, sandbox.ErrDiverged)
		delete(files, "f")
	}
	_, err = sb.Load(t.Context(), sandbox.Project{FS: files}, sandbox.WithJournal(new(memoryJournal)))
	errorOf(t, err, sandbox.ErrConfig)
	session, _ := sb.NewSession(t.Context())
	wantError(t, session, "1", sandbox.ErrConfig, sandbox.WithJournal(new(memoryJournal)))
	wantError(t, sb, "1", sandbox.ErrConfig, sandbox.WithJournal(nil))
}

func TestTokensAndStandardInputSurviveAResume(t *testing.T) {
	var w world
	cfg, j := w.config(t), new(memoryJournal)
	cfg.Redaction.PII = true
	cfg.Tools = append(cfg.Tools, sandbox.NewTool("find", "", func(context.Context, struct{}) (string, error) { return "b@example.com", nil }))
	const code = `const lines = []
		for await (const chunk of process.stdin) { if (lines.push(chunk + "") == 1) lines.push(await tools.find({})) }
		await tools.charge([input, ...lines])`
	sb := open(t, cfg)
	options := func(first string) []sandbox.RunOption {
		return []sandbox.RunOption{sandbox.WithJournal(j), sandbox.WithInput("a@example.com"), sandbox.WithStdin(io.MultiReader(strings.NewReader(first), strings.NewReader("2")))}
	}
	cfg.Approve = func(_ context.Context, c sandbox.ToolCall) error {
		if c.Name == "charge" {
			return sandbox.ErrSuspended
		}
		return nil
	}
	wantError(t, open(t, cfg), code, sandbox.ErrSuspended, options("1")...)
	wantError(t, sb, code, sandbox.ErrDiverged, options("x")...)
	res, err := sb.Run(t.Context(), code, options("1")...)
	cached, _ := sb.Run(t.Context(), code, options("1")...)
	if len(w.calls) != 1 || err != nil || w.calls[0] != "charge"+string(res.Restored().Value) || !bytes.Equal(cached.Restored().Value, res.Restored().Value) ||
		!strings.HasPrefix(w.calls[0], `charge["a@example.com","1","b@example.com"`) {
		t.Errorf("%v, %s, %v", w.calls, res.Value, err)
	}
}

func TestOutputIsDeliveredOnce(t *testing.T) {
	var w world
	sb := open(t, w.config(t))
	for failAt, cut := 1, true; cut; failAt++ {
		var out bytes.Buffer
		j, records := &memoryJournal{failAt: failAt}, new(consoleLines)
		run := func() error {
			_, err := sb.Run(t.Context(), `for (let i = 0; i < 3; i++) { console.log(i); await tools.get(i) }`,
				sandbox.WithJournal(j), sandbox.WithOutput(&out, nil), sandbox.WithConsole(records))
			return err
		}
		cut = run() != nil
		if j.failAt = 0; run() != nil || out.String() != "0\n1\n2\n" || len(records.lines) != 3 {
			t.Errorf("cut at %d: %q, %q", failAt, out.String(), records.lines)
		}
	}
}

func TestJournalLimits(t *testing.T) {
	var w world
	cfg, j := w.config(t), new(memoryJournal)
	const code = `for (let i = 0; i < 5; i++) await tools.charge("x".repeat(1000)); const t = Date.now(); while (Date.now() - t < 3); Date.now() - t >= 3`
	sb := open(t, cfg)
	if _, e := wantError(t, sb, code, sandbox.ErrLimit, sandbox.WithJournal(j), sandbox.WithLimits(sandbox.Limits{JournalSize: 4000})); e.Limit != "JournalSize" || len(w.calls) > 3 {
		t.Errorf("%v after %d calls", e, len(w.calls))
	}
	if wantValue(t, sb, code, "true", sandbox.WithJournal(j)); len(w.calls) != 5 {
		t.Errorf("%d calls", len(w.calls))
	}
	wantValue(t, sb, code, "true", sandbox.WithReplay(j))

	j = new(memoryJournal)
	if wantError(t, sb, "let let", sandbox.ErrSyntax, sandbox.WithJournal(j)); len(j.entries) > 0 {
		t.Error("a script that does not compile began the journal")
	}
	for range 2 {
		if _, e := wantError(t, sb, `throw Object.assign(new Error("<x>"), {code: "C", n: "<"})`, sandbox.ErrException, sandbox.WithJournal(j)); e.Code != "C" || string(e.Data) != `{"n":"<"}` || e.Line != 1 {
			t.Errorf("%+v", *e)
		}
	}
	j.entries[0] = []byte("{")
	wantError(t, sb, "1", sandbox.ErrJournal, sandbox.WithJournal(j))
}

// Of two attempts at once, the one that loses must have no effect.
func TestTwoAttemptsAtOnce(t *testing.T) {
	var w world
	cfg, j := w.config(t), new(memoryJournal)
	const code = `await tools.get(0); await tools.charge(1)`
	other := open(t, cfg)
	var once atomic.Bool
	w.during = func(context.Context, string) error {
		if !once.Swap(true) {
			wantValue(t, other, code, "1", sandbox.WithJournal(j))
		}
		return nil
	}
	wantError(t, open(t, cfg), code, sandbox.ErrJournal, sandbox.WithJournal(j))
	w.want(t, "get0 get0 charge1")
}

// A refusal today does not show that the call had no effect yesterday.
func TestACallThatHadBegunStaysInDoubt(t *testing.T) {
	var w world
	cfg, j := w.config(t), &memoryJournal{failAt: 4}
	const code = `await tools.put(1).catch(e => e.code)`
	wantError(t, open(t, cfg), code, sandbox.ErrJournal, sandbox.WithJournal(j))
	j.failAt, cfg.Approve = 0, func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	wantError(t, open(t, cfg), code, sandbox.ErrSuspended, sandbox.WithJournal(j))
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return errors.New("no") }
	wantValue(t, open(t, cfg), code, `"ERR_CUT_OFF"`, sandbox.WithJournal(j))
	w.want(t, "put1")
}

// workerKiller can kill the latest worker from outside.
type workerKiller struct{ kill atomic.Value }

func (k *workerKiller) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := sandbox.Process{Spares: sandbox.None}.StartWorker(ctx, spec)
	if err == nil {
		k.kill.Store(w.Kill)
	}
	return w, err
}

func TestAWorkersDeathIsNotAnAnswer(t *testing.T) {
	killer := new(workerKiller)
	w := world{during: func(ctx context.Context, _ string) error {
		killer.kill.Load().(func())()
		<-ctx.Done()
		return ctx.Err()
	}}
	cfg := w.config(t)
	cfg.Isolation = killer
	sb := open(t, cfg)
	for range 10 {
		const code = `await tools.charge(1).catch(e => e.code)`
		j := new(memoryJournal)
		wantError(t, sb, code, sandbox.ErrInternal, sandbox.WithJournal(j))
		wantValue(t, sb, code, `"ERR_CUT_OFF"`, sandbox.WithJournal(j))
	}
}

func TestAFailureWithCallsInFlightReplays(t *testing.T) {
	w := world{during: func(ctx context.Context, call string) error {
		if call == "get2" {
			<-ctx.Done()
		}
		return errFull
	}}
	sb, j := open(t, w.config(t)), new(memoryJournal)
	const code = `await Promise.all([tools.get(2), tools.get(1)])`
	wantError(t, sb, code, sandbox.ErrException, sandbox.WithJournal(j))
	wantError(t, sb, code, sandbox.ErrException, sandbox.WithReplay(j))
}

func TestADraftIsResumedAsItWasLeft(t *testing.T) {
	for before, want := range map[string]string{
		`try { fs.writeSync(fd, "x".repeat(100)) } catch {}`: `"abcd"`,
		`fs.unlinkSync("source")`:                            `false`,
		``:                                                   `"new"`,
	} {
		cfg, j := durableConfig(durableDir(t)), new(memoryJournal)
		cfg.Limits.DiskWrite, cfg.Approve = 50, func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
		code := `const fs = require("fs"), fd = fs.openSync("source", "w"); fs.writeSync(fd, "new"); ` + before + `
			await tools.put([1, 2]); try { fs.closeSync(fd) } catch {}; fs.existsSync("source") && fs.readFileSync("source", "utf8")`
		wantError(t, open(t, cfg), code, sandbox.ErrSuspended, sandbox.WithJournal(j))
		cfg.Approve = nil
		wantValue(t, open(t, cfg), code, want, sandbox.WithJournal(j))
	}
}

func TestAFinishedJournalIsRedactedByTodaysRules(t *testing.T) {
	const code = `console.log("hunter22"); attach("hunter22", {name: "hunter22"}); await fetch("https://hunter22.example/").catch(() => {}); "hunter22"`
	cfg, j := roomy(), sandbox.WithJournal(new(memoryJournal))
	wantValue(t, open(t, cfg), code, `"hunter22"`, j)
	cfg.Redaction.Secrets = []string{"hunter22"}
	res := wantValue(t, open(t, cfg), code, `"[REDACTED]"`, j)
	if all := fmt.Sprintf("%s %s %s", res.Stdout, res.Attachments, res.Denials); len(res.Denials) != 1 || strings.Contains(all, "hunter22") {
		t.Error(all)
	}
}

func TestAResumedRunKeepsItsWorkingDirectory(t *testing.T) {
	dir, other := durableDir(t), t.TempDir()
	cfg, j := durableConfig(dir), new(memoryJournal)
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	const code = `const fs = require("fs"); fs.existsSync("log"); await tools.put([1, 2]); fs.writeFileSync("note", "x"); [process.cwd(), fs.realpathSync("note")]`
	wantError(t, open(t, cfg), code, sandbox.ErrSuspended, sandbox.WithJournal(j))
	withdrawn := &memoryJournal{entries: j.snapshot()}
	cfg.Approve, cfg.FS.Mounts = nil, slices.Insert(cfg.FS.Mounts, 0, sandbox.Mount{Path: "/other", Dir: other, Writable: true})
	wantValue(t, open(t, cfg), code, `["/out","/out/note"]`, sandbox.WithJournal(j))
	cfg.FS.Mounts = cfg.FS.Mounts[:1]
	wantError(t, open(t, cfg), code, sandbox.ErrDenied, sandbox.WithJournal(withdrawn))
	if strays, _ := filepath.Glob(filepath.Join(other, "*")); strays != nil {
		t.Errorf("the run wrote %v", strays)
	}
	_, e := wantError(t, open(t, roomy()), `require("fs").existsSync("source")`, sandbox.ErrDiverged, sandbox.WithReplay(j))
	if !strings.Contains(e.Message, "exists /out/source") {
		t.Error(e)
	}
}

func TestALineThatSpansAttemptsIsOneRecord(t *testing.T) {
	var w world
	cfg, j, records := w.config(t), sandbox.WithJournal(new(memoryJournal)), new(consoleLines)
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	const code = `process.stdout.write("paying... "); await tools.charge(1); process.stdout.write("done\n"); process.stdout.write("bye"); 1`
	wantError(t, open(t, cfg), code, sandbox.ErrSuspended, j, sandbox.WithConsole(records))
	cfg.Approve = nil
	wantValue(t, open(t, cfg), code, "1", j, sandbox.WithConsole(records))
	if len(records.lines) != 2 || !strings.Contains(records.lines[0], `"paying... done"`) || !strings.Contains(records.lines[1], `"bye"`) {
		t.Errorf("%q", records.lines)
	}
}

func TestAFullJournalWaitsForCallsInFlight(t *testing.T) {
	large := `"` + strings.Repeat("x", 5000) + `"`
	charging, printed := make(chan struct{}), make(chan struct{})
	w := world{during: func(ctx context.Context, call string) error {
		if call != "charge1" {
			<-charging
			return nil
		}
		close(charging)
		select {
		case <-printed:
		case <-ctx.Done():
		}
		return ctx.Err()
	}}
	sb, j := open(t, w.config(t)), new(memoryJournal)
	code := `const first = tools.charge(1); await tools.get(` + large + `); const next = tools.charge(2); await 0; console.log("full"); [await first, await next]`
	_, e := wantError(t, sb, code, sandbox.ErrLimit, sandbox.WithJournal(j), sandbox.WithLimits(sandbox.Limits{JournalSize: 10_000}), sandbox.WithOutput(closingWriter(printed), nil))
	if e.Limit != "JournalSize" {
		t.Error(e)
	}
	w.mu.Lock()
	if slices.Contains(w.calls, "charge2") {
		t.Error("a call was started past the limit")
	}
	w.mu.Unlock()
	wantValue(t, sb, code, "[1,2]", sandbox.WithJournal(j))
	wantValue(t, sb, code, "[1,2]", sandbox.WithReplay(j))
}

// A closingWriter is closed by its one write.
type closingWriter chan struct{}

func (c closingWriter) Write(p []byte) (int, error) { close(c); return len(p), nil }

func TestAFileNameThatIsNotUTF8Resumes(t *testing.T) {
	sb, j := open(t, roomy()), sandbox.WithJournal(new(memoryJournal))
	for range 2 {
		wantValue(t, sb, "1", "1", j, sandbox.WithFileName("menu.caf\xe9"))
	}
}

func TestACredentialThatSpansAttemptsIsRedactedWhole(t *testing.T) {
	for _, halves := range [][2]string{{"ghp_a1B", "2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"}, {"hunter2-hunter2-", "hunter2"}, {"ACME-1234", "5678"}, {"ghp_a1B2c3D4e5F6", "!"}} {
		var w world
		var out bytes.Buffer
		cfg := w.config(t)
		cfg.Redaction = sandbox.Redaction{Secrets: []string{"hunter2-hunter2-hunter2"}, Patterns: []*regexp.Regexp{regexp.MustCompile(`ACME-\d{8}`)}}
		const code = `process.stdout.write("first\nkey " + input[0]); await tools.charge(1); console.log(input[1], "and the rest")`
		want := wantValue(t, open(t, cfg), code, "null", sandbox.WithInput(halves)).Stdout
		opts := []sandbox.RunOption{sandbox.WithJournal(new(memoryJournal)), sandbox.WithInput(halves), sandbox.WithOutput(&out, nil)}
		resuming := open(t, cfg)
		cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
		first, _ := wantError(t, open(t, cfg), code, sandbox.ErrSuspended, opts...)
		second := wantValue(t, resuming, code, "null", opts...)
		if first.Stdout != "first\n" || first.Stdout+second.Stdout != want || out.String() != want {
			t.Errorf("%q and %q, written as %q; want %q", first.Stdout, second.Stdout, out.String(), want)
		}
	}
}

func TestALowerProjectSizeIsNotOtherCode(t *testing.T) {
	var w world
	cfg, j := w.config(t), sandbox.WithJournal(new(memoryJournal))
	project, sb := sandbox.Project{FS: tree("index.js", `await tools.charge(1) //`+strings.Repeat(".", 100))}, open(t, cfg)
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	_, err := open(t, cfg).RunProject(t.Context(), project, j)
	errorOf(t, err, sandbox.ErrSuspended)
	_, err = sb.RunProject(t.Context(), project, j, sandbox.WithLimits(sandbox.Limits{ProjectSize: 50}))
	if e := errorOf(t, err, sandbox.ErrLimit); e.Limit != "ProjectSize" {
		t.Errorf("%+v", e)
	}
	if _, err = sb.RunProject(t.Context(), project, j); err != nil {
		t.Error(err)
	}
	w.want(t, "charge1")
}

func TestAnOmittedArgumentIsListedAlikeInEachAttempt(t *testing.T) {
	var w world
	cfg, j := w.config(t), sandbox.WithJournal(new(memoryJournal))
	const code = `await tools.get(); await tools.charge(1)`
	sb := open(t, cfg)
	cfg.Approve = func(context.Context, sandbox.ToolCall) error { return sandbox.ErrSuspended }
	first, _ := wantError(t, open(t, cfg), code, sandbox.ErrSuspended, j)
	if second := wantValue(t, sb, code, "1", j); string(first.Calls[0].Input) != "{}" || string(second.Calls[0].Input) != "{}" {
		t.Errorf("%q, then %q", first.Calls[0].Input, second.Calls[0].Input)
	}
}
