package api

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestModules(t *testing.T) {
	cfg := roomy()
	cfg.Validator, cfg.Limits.CodeSize = nil, 200
	cfg.Modules = map[string]string{
		"cjs":        "\ufeff#!/bin/node\r\nmodule.exports = {twice: x => x * 2, self: this === exports} // end",
		"@acme/es":   `import {twice} from "cjs"; export let n = 0; export const bump = () => ++n; export default twice(2)`,
		"named":      `export const a: number = 1`,
		"a":          `exports.early = 1; exports.b = require("b")`,
		"b":          `module.exports = require("a").early`,
		"large":      "module.exports = " + strings.Repeat("1+", 500) + "1",
		"generator":  `export async function* g(log) { try { yield 1 } finally { await 0; log.push("closed") } }`,
		"throws":     "console.log('loading')\nthrow new Error('boom')",
		"broken":     "\nlet = = 1",
		"legacy":     `module.exports = /(b)/.test("abc") && RegExp.$1`,
		"never-used": "for (;;);",
	}
	sb := open(t, cfg)
	for _, c := range [][2]string{
		{`import c, {twice} from "cjs"; [twice(1), c.self, c === require("cjs")]`, `[2,true,true]`},
		{`import four, * as es from "@acme/es"; es.bump(); [four, es.n]`, `[4,1]`},
		{`[require("named").a, require("a").b, require("large"), require("legacy")]`, `[1,1,501,"b"]`},
		{`import {g} from "generator"; const log = []; for await (const x of g(log)) break; log`, `["closed"]`},
	} {
		wantValue(t, sb, c[0], c[1])
	}
	wantError(t, sb, `import x from "named"; x`, sandbox.ErrException)
	wantError(t, sb, `import "other"`, sandbox.ErrRejected)
	res, e := wantError(t, sb, "try { require('throws') } catch {}\nrequire('throws')", sandbox.ErrException)
	if res.Stdout != "loading\n" || !strings.Contains(e.Stack, "at throws:2:7") || e.Line != 1 {
		t.Errorf("printed %q, and gave %v\n%s", res.Stdout, e, e.Stack)
	}
	if _, e := wantError(t, sb, `require("broken")`, sandbox.ErrException); !strings.Contains(e.Message, "'broken' does not compile") || !strings.Contains(e.Message, "line 2") {
		t.Errorf("got %v", e)
	}
	for _, name := range []string{"", "node:path", "node:x", "script-1.js", "a\nb"} {
		if err := (sandbox.Config{Modules: map[string]string{name: ""}}).Validate(); !errors.Is(err, sandbox.ErrConfig) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if err := (sandbox.Config{Modules: map[string]string{"path": ""}}).Validate(); err != nil {
		t.Errorf("a bare built-in name: %v", err)
	}
}

func ExampleConfig_modules() {
	cfg := sandbox.Config{Modules: map[string]string{"money": `export const cents = (n) => Math.round(n * 100)`}}
	res, err := sandbox.New(cfg).Run(context.Background(), `import {cents} from "money"; cents(19.99)`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: 1999
}

func TestPreparedModulesRunOnlyWhenImported(t *testing.T) {
	cfg := roomy()
	cfg.Modules = map[string]string{"noisy": `console.log("loaded"); globalThis.mark = 1; exports.n = input`, "broken": `let = = 1`}
	sb := open(t, cfg)
	for range 2 {
		if err := sb.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		if res := wantValue(t, sb, `typeof mark`, `"undefined"`); res.Stdout != "" {
			t.Errorf("it printed %q", res.Stdout)
		}
		wantValue(t, sb, `import {n} from "noisy"; try { require("broken") } catch (e) { return [n, e.name] }`, `[7,"SyntaxError"]`, sandbox.WithInput(7))
	}
	cfg.Modules = map[string]string{"noisy": `exports.n = "the tenant's"`}
	wantValue(t, sb.Derive(cfg), `require("noisy").n`, `"the tenant's"`)
}

// The values are Node's, or tsc's for TypeScript.
func TestImportsAndExports(t *testing.T) {
	cfg := roomy()
	cfg.Modules = map[string]string{
		"counter":    `export let n = 0; export function bump() { n++ }`,
		"follows":    `import {n, bump} from "counter"; bump(); export const seen = n, {a, b: [c]} = {a: 1, b: [2]}; export {n as again}`,
		"barrel":     `export * from "lib/a.js"; export {B} from "lib/b.js"; export * as counter from "counter"; export {sep} from "path"; export * from "cjs"`,
		"lib/a.js":   `import {B} from "barrel"; export class A { other() { return new B() } } export default 1`,
		"lib/b.js":   `import {A} from "./a.js"; export class B extends A {}`,
		"cjs":        `var await = 1; exports.fromCJS = await`,
		"even":       `import {odd} from "odd"; export function even(n) { return n === 0 || odd(n - 1) } export const late = 1`,
		"odd":        `import {even, late} from "even"; export function odd(n) { return n !== 0 && even(n - 1) } export const early = [even(2)]; try { late } catch (e) { early.push(e.name) }`,
		"slow":       `log.push("slow"); export const value = await new Promise(r => setTimeout(r, 1, 5)); log.push("slept")`,
		"quick":      `log.push("quick")`,
		"log":        `globalThis.log = []`,
		"waits":      `import {value} from "slow"; export default value + 1`,
		"rejects":    `await 0; throw new Error("late")`,
		"typed":      `export const set = new Set<string>(["a"]); export interface I {} export enum E { A } export const Object: number = 2; function f() {} type T = 1; export {f, T}; export namespace N { export const x = 1 }`,
		"types.ts":   `import {I} from "typed"; import {X} from "absent"; export {T} from "typed"; export {I}; export const ok = 1`,
		"assigns":    `export = {a: 1 as number}`,
		"compare.js": `const a = 1, b = 2; module.exports = [a < b, b > (a)]`,
		"meta":       `export default [import.meta.url, import.meta.main, this, (await import("counter")).n]`,
		"list.json":  "\ufeff[\"a\",\r\n\"b\"]", "object.json": `{"a": 1, "__proto__": 2}`, "bad.json": `{a: 1}`, "wrapped.json": `export default [1]`,
		"one": `export const x = 1, y = 2; export {y as z}`, "two": `export const x = 3; export {z as y} from "one"`, "both": `export * from "one"; export * from "two"`,
		"os":    `export const mine = typeof require("node:os").EOL`,
		"needs": `import {nothing, sep} from "path"; export default sep; export const use = () => nothing`,
	}
	sb := open(t, cfg)
	for _, c := range [][2]string{
		{`import {n, bump} from "counter"; bump(); [n, {n}.n, (n => n)(7), (() => { var n; return typeof n })()]`, `[1,1,7,"undefined"]`},
		{`import {n} from "counter"; function f(a = n) { var n = 5; switch (a) { case 0: let n = 6; return n } } f()`, `6`},
		{`import * as m from "follows"; m`, `{"a":1,"again":1,"c":2,"seen":1}`},
		{`import * as m from "barrel"; [Object.keys(m), new m.A().other() instanceof m.A, m.counter.n]`, `[["A","B","counter","fromCJS","sep"],true,0]`},
		{`import * as m from "both"; m`, `{"y":2,"z":2}`},
		{`await import.source("one").catch(e => e.name)`, `"SyntaxError"`},
		{`import {even} from "even"; import {early} from "odd"; [even(4), early]`, `[true,[true,"ReferenceError"]]`},
		{`import "log"; import six from "waits"; import "quick"; [six, log]`, `[6,["slow","quick","slept"]]`},
		{`import "log"; const p = import("quick"); log.push("first"); await p; [log, (await import("waits")).default]`, `[["first","quick","slow","slept"],6]`},
		{`import "log"; try { require("slow") } catch (e) { return e.code }`, `"ERR_REQUIRE_ASYNC_MODULE"`},
		{`await import("rejects").catch(e => e.message)`, `"late"`},
		{`import * as m from "typed"; [Object.keys(m), m.set, m.Object, m.N.x, require("typed").__esModule]`, `[["E","N","Object","f","set"],["a"],2,1,true]`},
		{`import * as m from "types.ts"; m`, `{"ok":1}`},
		{`import d from "assigns"; [d, require("assigns"), require("compare.js")]`, `[{"a":1},{"a":1},[true,true]]`},
		{`export {default} from "meta"`, `["file:///meta",false,null,0]`},
		{`import list from "list.json" with {type: "json"}; import w from "wrapped.json"; [list, require("object.json"), w]`, `[["a","b"],{"a":1,"__proto__":2},[1]]`},
		{`try { require("bad.json") } catch (e) { return [e.name, e.message.split(":")[0]] }`, `["SyntaxError","bad.json"]`},
		{`import {mine} from "os"; import {EOL} from "node:os"; [mine, EOL]`, `["string","\n"]`},
		{`import sep, {use} from "needs"; try { use() } catch (e) { return [sep, e.name] }`, `["/","SyntaxError"]`},
		{`import "log"; import * as unused from "quick"; log`, `["quick"]`},
		{`import "log"; import {} from "quick"; async function* g() {} log`, `["quick"]`},
		{`import "log"; import * as unused from "quick"; log as string[]`, `[]`},
		{`import "log"; import * as unused from "quick"; new Set<string>(log)`, `[]`},
	} {
		wantValue(t, sb, c[0], c[1])
		session := openSession(t, sb)
		wantValue(t, session, c[0], c[1])
		session.Close()
	}
	if _, e := wantError(t, sb, `import "rejects"; 1`, sandbox.ErrException); !strings.Contains(e.Stack, "at rejects:1:16") {
		t.Errorf("got %v\n%s", e, e.Stack)
	}
	wantError(t, sb, `import {x} from "both"; x`, sandbox.ErrException)
	wantError(t, sb, `import text from "one" with {type: "text"}; text`, sandbox.ErrSyntax)
	session := openSession(t, sb)
	wantValue(t, session, `import {n, bump} from "counter"`, `null`)
	wantValue(t, session, `bump(); n`, `1`)
	wantValue(t, session, `import "log"; import("slow"); await 0; return 1`, `1`)
	wantValue(t, session, `(await import("slow")).value`, `5`)
}

func TestValidatorFollowsWhatIsImported(t *testing.T) {
	cfg := roomy()
	cfg.Validator = nil
	sb := open(t, cfg)
	wantValue(t, sb, `import * as math from "mathjs"; const n: number = 1; n`, `1`)
	wantValue(t, sb, `typeof (await import("node:fs")).readFileSync`, `"function"`)
	for _, code := range []string{`import * as math from "mathjs"; 1`, `import("mathjs")`, `import("node:" + input)`} {
		wantError(t, sb, code, sandbox.ErrRejected)
	}
}

func TestAModuleFailsAsAScriptDoes(t *testing.T) {
	for _, code := range []string{"const a = {};\na.b.c()", "\nrequire('assert')(1 > 2)", "let r = null\nnew r()", "throw String(1.07 ** 10)"} {
		cfg := roomy()
		cfg.Modules = map[string]string{"m": code}
		sb := open(t, cfg)
		_, script := wantError(t, sb, code, sandbox.ErrException)
		_, module := wantError(t, sb, `import "m"`, sandbox.ErrException)
		if script.Message != module.Message || script.Hint != module.Hint || !strings.HasPrefix(module.Stack, strings.Replace(script.Stack, "script.js", "m", 1)) {
			t.Errorf("as a script: %v\n%s\nas a module: %v\n%s", script, script.Stack, module, module.Stack)
		}
	}
}

func TestTheFileNameSettlesTheLanguage(t *testing.T) {
	sb := open(t, roomy())
	const typed, compared = `const f = Number; [f<NaN, Infinity>(7)]`, `const f = Number, a = 1; [f<a, a>(7)]`
	for _, c := range [][3]string{{typed, "", "[7]"}, {typed, "a.js", "[false,true]"}, {compared, "", "[false,false]"}, {compared, "a.ts", "[7]"}} {
		if res, err := sb.Run(t.Context(), c[0], sandbox.WithFileName(c[1])); err != nil || string(res.Value) != c[2] {
			t.Errorf("%q as %q: got %s, %v; want %s", c[0], c[1], res.Value, err, c[2])
		}
	}
}
