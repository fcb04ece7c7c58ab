package sandboxworker_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	_ "github.com/dop251/goja_nodejs/process" // registered, but not served
	"github.com/dop251/goja_nodejs/require"
	"github.com/dop251/goja_nodejs/url"
	"github.com/dop251/goja_nodejs/util"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxworker"
)

func TestMain(m *testing.M) {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "example":
		workerMain()
	case len(args) == 2 && args[0] == "named":
		sandboxworker.Serve(map[string]require.ModuleLoader{args[1]: csvModule})
	case len(args) == 1 && args[0] == "all":
		require.RegisterNativeModule("registered", csvModule)
		require.RegisterNativeModule("unlisted", csvModule)
		sandboxworker.Serve(map[string]require.ModuleLoader{
			"csv": csvModule, "@acme/probe": probe, "registered": nil, "unregistered": nil,
			"goja/url": url.Require, "goja/util": util.Require, "buffer": buffer.Require,
			"loads":  func(_ *goja.Runtime, module *goja.Object) { loads++; _ = module.Set("exports", loads) },
			"throws": func(vm *goja.Runtime, _ *goja.Object) { panic(vm.NewTypeError("not today")) },
			"panics": func(*goja.Runtime, *goja.Object) { panic("not today") },
			"needs": func(vm *goja.Runtime, module *goja.Object) {
				_ = module.Set("exports", []goja.Value{require.Require(vm, "csv"), require.Require(vm, "node:path")})
			},
		})
	}
	os.Exit(m.Run())
}

var loads int

type point struct{ X, Y int }

func (p *point) At(i int) int { return []int{p.X, p.Y}[i] }

func probe(vm *goja.Runtime, module *goja.Object) {
	exports := module.Get("exports").(*goja.Object)
	for name, fn := range map[string]any{
		"point":  func() *point { return &point{1, 2} },
		"data":   func() map[string]any { return map[string]any{"list": []int{1, 2}} },
		"bytes":  func() goja.Value { return buffer.WrapBytes(vm, []byte("abc")) },
		"call":   func(fn func()) { fn() },
		"later":  func() func(func()) { return func(fn func()) { fn() } },
		"source": func() (goja.Value, error) { return vm.RunString("1") },
		"program": func() (goja.Value, error) {
			return vm.RunProgram(goja.MustCompile("", `"a-b".replace(/-/g, "+")`, true))
		},
		"read":    os.ReadFile,
		"environ": os.Getenv,
		"dial":    func(address string) error { _, err := new(net.Dialer).Dial("tcp", address); return err },
		"stray":   func() { go panic("not today"); select {} },
		"spin": func() {
			for {
				runtime.Gosched()
			}
		},
		"hoard": func() (kept []string) {
			for range 1024 {
				kept = append(kept, strings.Repeat("x", 1<<20))
			}
			return kept[:1]
		},
	} {
		_ = exports.Set(name, fn)
	}
}

// config has the validator off.
func config(t *testing.T, args ...string) sandbox.Config {
	worker, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return sandbox.Config{
		Isolation: sandbox.Process{Command: append([]string{worker}, args...), Spares: sandbox.None},
		Validator: sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil }),
		Limits:    sandbox.Limits{Timeout: time.Minute, CPUPercent: 100},
	}
}

func open(t *testing.T, cfg sandbox.Config) *sandbox.Sandbox {
	sb := sandbox.New(cfg)
	t.Cleanup(func() { sb.Close() })
	return sb
}

type runner interface {
	Run(context.Context, string, ...sandbox.RunOption) (*sandbox.Result, error)
}

func wantValue(t *testing.T, sb runner, code, want string, opts ...sandbox.RunOption) {
	t.Helper()
	if res, err := sb.Run(t.Context(), code, opts...); err != nil || string(res.Value) != want {
		t.Errorf("%s\ngave %s, %v; want %s", code, res.Value, err, want)
	}
}

// wantError also expects the error to show no Go symbol and no source file.
func wantError(t *testing.T, sb runner, code string, kind sandbox.Kind, text string, opts ...sandbox.RunOption) {
	t.Helper()
	_, err := sb.Run(t.Context(), code, opts...)
	e, ok := errors.AsType[*sandbox.Error](err)
	if !ok || e.Kind != kind || !strings.Contains(e.Message, text) {
		t.Errorf("%s\ngave %v; want %s with %q", code, err, kind, text)
	} else if all := e.Message + e.Hint + e.Stack; strings.Contains(all, "github.com") || strings.Contains(all, ".go:") {
		t.Errorf("%s\nshows Go: %s", code, all)
	}
}

func TestModules(t *testing.T) {
	cfg := config(t, "all")
	cfg.Validator = nil
	sb := open(t, cfg)
	for code, want := range map[string]string{
		`import csv, {parse} from "csv"; [csv === require("csv"), parse === (await import("csv")).parse, parse("a,b")]`: `[true,true,[["a","b"]]]`,

		`require("registered").parse("a")`:                                                    `[["a"]]`,
		`const [csv, path] = require("needs"); [csv === require("csv"), path.join("a", "b")]`: `[true,"a/b"]`,

		// Modules of goja_nodejs itself.
		`const u = new (require("goja/url").URL)("https://a.test/p?x=1"); u.searchParams.append("y", "2"); u.toString()`: `"https://a.test/p?x=1&y=2"`,
		`require("goja/util").format("%s=%j", "a", [1])`:                                                                 `"a=[1]"`,
		`try { require("csv").parse(1) } catch (e) { return [e instanceof TypeError, e.code] }`:                          `[true,"ERR_INVALID_ARG_TYPE"]`,

		// Go's values.
		`const bytes = require("@acme/probe").bytes(); [Buffer.isBuffer(bytes), bytes.toString()]`:          `[true,"abc"]`,
		`import {point, data} from "@acme/probe"; [point().At(1), data(), require("util").inspect(data())]`: `[2,{"list":[1,2]},"{ list: [ 1, 2 ] }"]`,
		`require("@acme/probe").point()`:                                                           `{"X":1,"Y":2}`,
		`require("@acme/probe").program()`:                                                         `"a+b"`,
		`try { require("@acme/probe").source() } catch (e) { return e.name }`:                      `"EvalError"`,
		`try { require("csv").parse('"') } catch (e) { return e.message.includes("parse error") }`: `true`,

		// Our require stays, and a loader that threw leaves no half of a module.
		`const before = globalThis.require; require("csv"); [globalThis.require === before, typeof require("fs").readFileSync]`: `[true,"function"]`,
		`[1, 2].map(() => { try { return process.getBuiltinModule("throws") } catch (e) { return e.message } })`:                `["not today","not today"]`,
	} {
		wantValue(t, sb, code, want)
	}
	wantError(t, sb, `import "unlisted"`, sandbox.ErrRejected, "unlisted")
}

func TestOnlyListedModulesAreServed(t *testing.T) {
	sb := open(t, config(t, "all"))
	wantError(t, sb, `require("unlisted")`, sandbox.ErrException, "Cannot find module 'unlisted'")
	wantValue(t, sb, `require("process") === process`, `true`)
	// By default, goja_nodejs would go on to search the disk.
	wantError(t, sb, `require("unregistered")`, sandbox.ErrException, "no package has registered one")
}

func TestNameClashes(t *testing.T) {
	cfg := config(t, "all")
	cfg.Modules = map[string]string{"csv": `export default "the host's"`}
	sb := open(t, cfg)
	wantValue(t, sb, `import csv from "csv"; csv`, `"the host's"`)
	wantValue(t, sb, `const theirs = require("buffer").Buffer;
		[theirs.from("abc").toString("hex"), theirs === require("node:buffer").Buffer, theirs === Buffer, Buffer.byteLength("é")]`, `["616263",true,false,2]`)
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", ".", "./csv", "/csv", "csv/", "a/../b", "node:csv", `a\b`, strings.Repeat("a", 5000)} {
		wantError(t, open(t, config(t, "named", name)), `1`, sandbox.ErrIsolation, "cannot name a module")
	}
}

func TestLoadedOnceInEachRealmThatAsks(t *testing.T) {
	cfg := config(t, "all")
	process := cfg.Isolation.(sandbox.Process)
	process.Reuse = 10
	cfg.Isolation = process
	sb := open(t, cfg)
	wantValue(t, sb, `require("csv"); 0`, `0`)
	wantValue(t, sb, `[require("loads"), require("loads")]`, `[1,1]`)
	wantValue(t, sb, `require("loads")`, `2`)

	session, err := open(t, config(t, "all")).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	wantValue(t, session, `let require = "mine"; (await import("loads")).default`, `1`)
	wantValue(t, session, `[require, (await import("loads")).default]`, `["mine",1]`)
}

func TestGoStaysOutOfSight(t *testing.T) {
	sb := open(t, config(t, "all"))
	wantValue(t, sb, `const {URL, URLSearchParams} = require("goja/url");
		[require("csv").parse, URL, URLSearchParams.prototype.append, Object.getOwnPropertyDescriptor(URL.prototype, "host").get].map(f => f.name)`,
		`["parse","URL","append","get host"]`)
	for _, code := range []string{`require("csv").parse(1)`, `probe.call(() => null.x)`, `probe.later()(() => null.x)`, `probe.read("/none")`, `require("throws")`} {
		code = `const probe = require("@acme/probe"); try { ` + code + ` } `
		wantError(t, sb, code+`finally {}`, sandbox.ErrException, "")
		wantValue(t, sb, code+`catch (e) { return /github|\.go\b/.exec(e.stack + require("util").inspect(e))?.input ?? "clean" }`, `"clean"`)
	}
}

func TestPanics(t *testing.T) {
	sb := open(t, config(t, "all"))
	wantError(t, sb, `try { require("panics") } catch {}`, sandbox.ErrInternal, `the Go modules ["panics"] in use: not today`)
	wantError(t, sb, `const p = require("@acme/probe").point(); setTimeout(() => p.At(2))`, sandbox.ErrInternal, `["@acme/probe"] in use: runtime error: index out of range`)
	wantError(t, sb, `require("@acme/probe").stray()`, sandbox.ErrInternal, "the worker ended unexpectedly")
	wantValue(t, sb, `require("csv").parse("a")`, `[["a"]]`)
}

func TestLimits(t *testing.T) {
	sb := open(t, config(t, "all"))
	wantError(t, sb, `require("@acme/probe").spin()`, sandbox.ErrTimeout, "", sandbox.WithLimits(sandbox.Limits{Timeout: 300 * time.Millisecond}))
	wantError(t, sb, `require("@acme/probe").hoard().length`, sandbox.ErrMemory, "", sandbox.WithLimits(sandbox.Limits{Memory: 32 << 20}))
	wantError(t, sb, `const f = () => require("@acme/probe").call(f); f()`, sandbox.ErrLimit, "")
}

func TestConfinement(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux filters system calls")
	}
	decoy := filepath.Join(t.TempDir(), "decoy")
	if err := os.WriteFile(decoy, []byte("decoy"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DECOY", "decoy")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	sb := open(t, config(t, "all"))
	wantError(t, sb, `require("@acme/probe").read(input)`, sandbox.ErrException, "no such file", sandbox.WithInput(decoy))
	wantValue(t, sb, `require("@acme/probe").environ("DECOY")`, `""`)
	wantError(t, sb, `require("@acme/probe").dial(input)`, sandbox.ErrInternal, "system call", sandbox.WithInput(listener.Addr().String()))
}
