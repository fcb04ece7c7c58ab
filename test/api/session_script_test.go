package api

import (
	"context"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// replConfig has tools and modules for the scripts below.
func replConfig() sandbox.Config {
	cfg := toolConfig(toolEcho("a"), toolEcho("crm.find-user"), toolEcho("crm.add"), toolFunc("hang", func(ctx context.Context) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	}))
	cfg.Limits.DataSize = 64 << 10
	cfg.Modules = map[string]string{
		"shapes": `export interface Shape { n: number }; export const sides = 4`,
		"quits":  `exports.a = 1; if (!globalThis.again) { globalThis.again = true; process.exit(0) }; exports.b = 2`,
	}
	return cfg
}

func startREPL(t testing.TB, cfg sandbox.Config) *sandbox.Session {
	t.Helper()
	s, err := open(t, cfg).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestSessionScripts(t *testing.T) {
	// Each step is a script and its value, or "kind: part of the message".
	stories := map[string][][2]string{
		"declarations": {
			{`var v = 1; let l = 2, u; const c = 3; function f() { return 4 } class K { n = 5 }`, `null`},
			{`const {a, b: [d = 7, ...rest], ...more} = await {a: 6, b: [undefined, 8], z: 9}; var [p, {q}] = [1, {q: 2}]`, `null`},
			{`for (var i = 0; i < 3; i++) { var inner = i; let hidden } for (var k in {x: 1}); for (var [e] of [[5]]);`, `null`},
			{`[v, l, u, c, f(), new K().n, a, d, rest, more, p, q, i, inner, k, e, typeof hidden]`, `[1,2,null,3,4,5,6,7,[8],{"z":9},1,2,3,2,"x",5,"undefined"]`},
			{`var v; let l; [v, l, delete c, typeof toString, "v" in globalThis]`, `[1,null,false,"function",false]`},
			{`let größe = 1, __proto__x = 2`, `null`},
			{`größe++ + größe`, `3`},
		},
		"again": {
			{`const x = 1; function get() { return x } const set = v => { x = v }`, `null`},
			{`x = 2`, `exception: Assignment to constant variable.`},
			{`set(2)`, `exception: Assignment to constant variable.`},
			{`let x = 2; set(3); get()`, `3`},
			{`const x = x + 1; get()`, `4`},
			{`var x = 5; x++; get()`, `6`},
			{`class x {}; get().name`, `"x"`},
			{`function x() { return 7 } get()()`, `7`},
			{`import x from "node:path"; get().sep`, `"/"`},
			{`x = 1`, `exception: Assignment to constant`},
			{`const y = 1; y++`, `exception: Assignment to constant`},
			{`let z; let z`, `syntax: already been declared`},
			{`const w`, `syntax: `},
			{`function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }`, `null`},
			{`let calls = 0; const plain = fib; fib = n => (calls++, plain(n)); [fib(5), calls]`, `[5,15]`},
		},
		"language": {
			{`const r = early(); function early() { return 1 } r`, `1`},
			{`const f = () => {}, C = class {}, {g = function () {}} = {}; async function* h() {} class D {}; var v = () => {}`, `null`},
			{`[f, C, g, h, D, v, early].map(x => x.name).join() + early`, `"f,C,g,h,D,v,earlyfunction early() { return 1 }"`},
			{`t; let t = 1`, `exception: Cannot access 't' before initialization`},
			{`t = 0; let t = 1`, `exception: Cannot access 't' before initialization`},
			{`typeof t`, `"undefined"`},
			{`"use strict"; function strict() { return this } undeclared = 1`, `exception: undeclared is not defined`},
			{`function sloppy() { return this === globalThis } loose = 1`, `1`},
			{"[strict() === undefined, strict?.() === undefined, strict`` === undefined, sloppy(), loose, this === globalThis]", `[true,true,true,true,1,true]`},
			{`export const e = this === undefined; export default function () { return e }`, `true`},
			{`e()`, `exception: e is not a function`},
			{`const {a} = undefined`, `exception: Cannot destructure property 'a'`},
			{`const log = []; const p = Promise.resolve().then(); p.then(() => log.push(1)).then(() => log.push(3)); await p; log.push(2); log`, `[1,2,3]`},
			{`let sum = 0; out: for await (const n of [1, 2, 3]) { if (n == 2) continue out; sum += n } sum`, `4`},
			{`try { await Promise.reject(1) } catch (e) { sum += e } finally { sum++ } sum`, `6`},
		},
		"imports": {
			{`import path, {join as j} from "node:path"; import * as util from "util"`, `null`},
			{`import {Shape, sides} from "shapes"; const s: Shape = {n: 1}`, `null`},
			{`import {Gone} from "./types"; import type {T} from "./more"; let g: Gone`, `null`},
			{`[path.sep, j("a", "b"), util.format("%d", 1), sides, typeof Shape, typeof Gone]`, `["/","a/b","1",4,"undefined","undefined"]`},
			{`require("quits")`, `null`},
			{`require("quits")`, `{"a":1,"b":2}`},
		},
		"typescript": {
			{`enum E { A, B } const enum F { X = 5 }; const N = 1`, `null`},
			{`namespace N { export const a = E.B } enum G { P } enum G { Q = 1 }`, `null`},
			{`[E.B, F.X, N.a, G.P, G.Q]`, `[1,5,1,0,1]`},
			{`namespace N { export const b = 2 } enum E { C }`, `null`},
			{`[N, E]`, `[{"b":2},{"0":"C","C":0}]`},
			{`const Symbol: number = 1, Object = 2; function f<T>(x: T) { return x } class S { static me = S }`, `null`},
			{`[Symbol, Object, f.name, S.me.name]`, `[1,2,"f","S"]`},
			{`const plus = (n: number) => () => (v: number) => v + n; class A { @plus(1) x = 0 }`, `null`},
			{`class B { @plus(2) x = 0 }`, `null`},
			{`[new A().x, new B().x, A.name]`, `[1,2,"A"]`},
			{`let closed = false; using r = {[globalThis.Symbol.dispose]() { closed = true }}; const kept = 1; function g() { return kept }`, `null`},
			{`[closed, kept, g()]`, `[true,1,1]`},
		},
		"shadows": {
			{`const URL = 1, Map = 2, fetch = 3, Promise = 4; let input = 5; class WebSocket {}; function Error() {}`, `null`},
			{`[URL, Map, fetch, Promise, input, new WebSocket()]`, `[1,2,3,4,5,{}]`},
			{`[new Request("https://example.com/a/../b").url, new Headers({a: "1"}).get("a"), await require("timers/promises").setTimeout(1, 2)]`, `["https://example.com/b","1",2]`},
			{`const Set = nothing()`, `exception: nothing is not defined`},
			{`new Set([1]).size`, `1`},
		},
		"failures": {
			{`let n = 1; const c = 1`, `null`},
			{`n = 0; (`, `syntax: `},
			{`n++; const before = 1; null.x; const c = 2, after = 1`, `exception: Cannot read properties of null`},
			{`n++; function deep() { return 1 + deep() } [1].map(deep)`, `limit: call stack`},
			{`n++; await 0; await (async () => deep())()`, `limit: call stack`},
			{`const o = {toJSON: deep, toString: deep}; JSON.stringify([o])`, `limit: call stack`},
			{`n++; "x".repeat(1e5)`, `limit: `},
			{`n++; return 1; const c = 3`, `1`},
			{`n++; process.exit(0); n++`, `null`},
			{`n++; await 0; process.exit(3)`, `exception: code 3`},
			{`process.exitCode = 2`, `exception: code 2`},
			{`Promise.reject(new Error("one")); Promise.reject(new Error("two")); 1`, `exception: one`},
			{`o.toJSON = undefined; await 0; [n, c, before, typeof after, JSON.stringify([o])]`, `[8,1,1,"undefined","[{}]"]`},
		},
		"pending": {
			{`const log = [], note = x => () => log.push(x); let t, i, id, fired
			  function arm() {
			    t = setInterval(note("interval"), 1); id = +setTimeout(note("timer"), 1); i = setImmediate(note("immediate"))
			    process.nextTick(note("tick")); queueMicrotask(note("micro")); Promise.resolve().then(note("then")); tools.hang().finally(note("call"))
			  }
			  fired = setTimeout(() => {}, 1); setTimeout(note("unref"), 30).unref(); 1`, `1`},
			{`arm(); throw new Error("stop")`, `exception: stop`},
			{`arm(); process.exit(1)`, `exception: code 1`},
			{`arm(); (function r() { r() })()`, `limit: call stack`},
			{`({toJSON() { setTimeout(note("late"), 1); process.nextTick(note("late")); return 1 }})`, `1`},
			{`t.refresh().ref(); i.ref(); fired.refresh(); clearTimeout(id); await tools.a(); await new Promise(r => setTimeout(r, 40)); t.unref(); clearInterval(t); log`, `[]`},
		},
		"suspended": {
			{`const log = [], gates = []; const gate = () => { const g = Promise.withResolvers(); gates.push(g); return g.promise }; let x = 1`, `null`},
			{`const x = await gate(); log.push(1); process.exit(1)`, `exception: nothing can settle`},
			{`try { await gate() } catch { log.push(2) } finally { log.push(3) }`, `exception: nothing can settle`},
			{`await gate()`, `exception: nothing can settle`},
			{`gate()`, `exception: nothing can settle`},
			{`for await (const v of [gate()]) log.push(4)`, `exception: nothing can settle`},
			{`for await (const v of {[Symbol.asyncIterator]: () => ({next: gate})}); log.push(5)`, `exception: nothing can settle`},
			{`gates.forEach((g, i) => i % 5 && i < 4 ? g.reject(new Error("old")) : g.resolve({done: true})); await tools.a(); [log, x]`, `[[],1]`},
		},
		"listeners": {
			{`let exits = 0; process.on("exit", () => exits++).on("beforeExit", () => exits++); 1`, `1`},
			{`throw new Error("no")`, `exception: no`},
			{`exits`, `0`},
		},
		"hooks": {
			{`const power = (a, b) => a ** b, words = s => [...s.matchAll(/\w/g)].length; function caught() { try { null.x } catch (e) { return e.message } }`, `null`},
			{`[power(2, 3), words("a b"), caught()]`, `[8,2,"Cannot read properties of null (reading 'x')"]`},
		},
	}
	for mode, validator := range map[string]sandbox.Validator{"unchecked": noValidator, "validated": nil} {
		for name, steps := range stories {
			t.Run(mode+"/"+name, func(t *testing.T) {
				cfg := replConfig()
				cfg.Validator = validator
				s := startREPL(t, cfg)
				for _, step := range steps {
					kind, message, _ := strings.Cut(step[1], ": ")
					if kind != "exception" && kind != "syntax" && kind != "limit" {
						wantValue(t, s, step[0], step[1])
					} else if _, e := wantError(t, s, step[0], sandbox.Kind(kind)); !strings.Contains(e.Message, message) {
						t.Errorf("%s\nfailed with %q, want %q", step[0], e.Message, message)
					}
				}
			})
		}
	}
}

func TestSessionScriptRefused(t *testing.T) {
	cfg := replConfig()
	cfg.Validator = nil
	s := startREPL(t, cfg)
	wantValue(t, s, `let n = 1, going; function stop() { going = false }`, `null`)
	wantError(t, s, `const n = 2; eval("1")`, sandbox.ErrRejected)
	wantValue(t, s, `let going = true; while (going) stop(); ++n`, `2`)
}

func TestSessionScriptPositions(t *testing.T) {
	s := startREPL(t, replConfig())
	wantValue(t, s, "type T = 1\n\nfunction fail(x: T) {\n  throw new Error('m')\n}\nfunction plain() { throw 'text' }", `null`)
	_, e := wantError(t, s, "\n  fail(1)", sandbox.ErrException)
	if want := "Error: m\n    at fail (script-1.js:4:9)\n    at script-2.js:2:"; !strings.HasPrefix(e.Stack, want) || e.Line != 2 {
		t.Errorf("line %d, stack %q; want line 2, stack %q", e.Line, e.Stack, want)
	}
	if _, e = wantError(t, s, "\n\nplain()", sandbox.ErrException); e.Line != 3 || !strings.Contains(e.Stack, "script-1.js:6:") {
		t.Errorf("line %d, stack %q; want line 3, and line 6 of the first script", e.Line, e.Stack)
	}
	if _, e = wantError(t, s, "setTimeout(fail)", sandbox.ErrException); e.Line != 0 {
		t.Errorf("line %d, for an error with no frame in this script", e.Line)
	}
	if _, e = wantError(t, s, "const c = 1\nc = 2", sandbox.ErrException); e.Line != 2 {
		t.Errorf("line %d, want 2", e.Line)
	}
}

func TestSessionScriptPerRun(t *testing.T) {
	cfg := replConfig()
	cfg.Limits.OutputSize = 1000
	s := startREPL(t, cfg)
	wantValue(t, s, `const read = () => input; input = read() + 1`, `2`, sandbox.WithInput(1))
	wantValue(t, s, `typeof read()`, `"undefined"`)

	wantValue(t, s, `const {crm, a} = tools; [Object.keys(tools).sort(), Object.keys(crm)]`, `[["a","crm"],["add"]]`, sandbox.WithTools("a", "crm.add"))
	wantValue(t, s, `[Object.keys(tools), Object.keys(crm), await crm.find_user({})]`, `[["crm"],["find-user"],{}]`, sandbox.WithTools("crm.find-user"))
	wantValue(t, s, `[Object.keys(tools), await a().catch(e => e.code)]`, `[[],"ERR_TOOL_NOT_FOUND"]`, sandbox.WithTools())

	if res := wantValue(t, s, `console.log("x".repeat(50000))`, `null`); !res.Truncated {
		t.Error("the output was not cut")
	}
	if res := wantValue(t, s, `console.log("next")`, `null`); res.Truncated || res.Stdout != "next\n" {
		t.Errorf("the next run printed %q, Truncated %v", res.Stdout, res.Truncated)
	}
	wantValue(t, s, `Object.freeze(globalThis); 1`, `1`)
	wantValue(t, s, `const late = read(); late`, `3`, sandbox.WithInput(3))
}

// Each run has 90 KB of source and leaves 1 MB with a timer and in its value,
// so that keeping either would overrun the budget.
func TestSessionScriptMemory(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's own memory counts against the budget")
	}
	cfg := replConfig()
	cfg.Limits.Memory = 48 << 20
	s := startREPL(t, cfg)
	wantValue(t, s, "\nfunction first() { throw new Error('m') }", `null`)
	code := "function f() { return String.raw`" + strings.Repeat("x", 90<<10) + "` }; f()\n" +
		`{ const big = new Uint8Array(1 << 20).fill(1); +setTimeout(() => big, 1e6).unref(); ({big, toJSON: () => 1}) }`
	for i := 0; i < 400 && !t.Failed(); i++ {
		wantValue(t, s, code, `null`)
	}
	if _, e := wantError(t, s, `first()`, sandbox.ErrException); !strings.Contains(e.Stack, "script-1.js:2:") {
		t.Errorf("the first script's frame is gone from %q", e.Stack)
	}
}

func BenchmarkSessionScriptVariables(b *testing.B) {
	const code = `let sum = 0; const step = n => n & 3; for (let i = 0; i < 1e5; i++) sum += step(i); sum`
	for name, r := range map[string]runner{"Session": startREPL(b, roomy()), "Sandbox": open(b, roomy())} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				wantValue(b, r, code, `150000`)
			}
		})
	}
}
