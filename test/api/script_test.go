package api

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestValues(t *testing.T) {
	input := sandbox.WithInput(json.RawMessage(`{"n":2,"big":9007199254740993,"even":9007199254740992,"__proto__":{"x":1}}`))
	for name, isolation := range map[string]sandbox.Isolation{"Process": nil, "Reuse": sandbox.Process{Reuse: 100}, "InProcess": sandbox.InProcess{}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := roomy()
			cfg.Isolation, cfg.Env = isolation, map[string]string{"MODE": "test"}
			sb := open(t, cfg)
			for _, c := range [][2]string{
				{``, `null`},
				{`[1, 2, 3].map(x => x * 2)`, `[2,4,6]`},
				{`const a = 1`, `null`},
				{`{a: 1}`, `{"a":1}`},
				{`"use strict"`, `"use strict"`},
				{"\ufeff```ts\r\nconst a: number = 1\r\na + 1\r\n```\r\n", `2`},
				{"#!/usr/bin/env node\n3", `3`},
				{`const f = <T,>(x: T) => x; f<number>(4)`, `4`},
				{`import p from "node:process"; const q = require("process"); await 0; return p === q`, `true`},
				{`export default 5; 6`, `5`},
				{`export default async ({n}) => n + 1`, `3`},
				{`function (input) { return input.n }`, `2`},
				{`x => x.n * 4`, `8`},
				{`const f = () => 1; f`, `null`},
				{`Promise.resolve(7)`, `7`},
				{`undeclared = 1; undeclared`, `1`},
				{`const input = 1, tools = 2, fetch = 3; let crypto = 4; input + tools + fetch + crypto`, `10`},
				{`const r = []; setTimeout(() => r.push(1), 1); r`, `[1]`},
				{`setInterval(() => {}, 1); return 1`, `1`},
				{`setInterval(() => {}, 1); try { process.exit(0) } finally { throw 1 }`, `null`},
				{`setTimeout(() => {}, 1)`, `null`},
				{`setTimeout(() => { throw 1 }, 1e6).unref(); 1`, `1`},
				{`const a = {}; a.a = a; a`, `null`},
				{`return [new Map([["a", new Set([1])], [2, 3]]), 2n ** 70n, new Uint8Array([1, 2, 3]).subarray(1), new TypeError("m")]`,
					`[{"a":[1],"2":3},1180591620717411303424,"AgM=",{"name":"TypeError","message":"m"}]`},
				{`[NaN, -0, 1e21, 1e-7, 0.1, undefined, () => 1, new Date(0), "\ud800é\n", {u: undefined}, Object(1)]`,
					`[null,0,1e+21,1e-7,0.1,null,null,"1970-01-01T00:00:00.000Z","\ud800é\n",{},1]`},
				{`[typeof input.big, typeof input.even, input.big, Object.keys(input).at(-1), input.x]`,
					`["bigint","number",9007199254740993,"__proto__",null]`},
				{`process.env`, `{"MODE":"test"}`},
				{`const f = n => n && 1 + f(n - 1); f(5000)`, `5000`},
				{`const f = n => n && 1 + [n - 1].map(f)[0]; f(5000)`, `5000`},
				{`[(() => {}) instanceof Function, (async () => {}).constructor.name, typeof GoError]`, `[true,"AsyncFunction","undefined"]`},
				{`globalThis.left = 1; Object.prototype.polluted = 1; 1`, `1`},
				{`[typeof left, {}.polluted]`, `["undefined",null]`},
				{"1\n//# sourceMappingURL=/etc/hostname", `1`},
				{`const p = Promise.reject(1); await 0; await p.catch(() => 2)`, `2`},
			} {
				wantValue(t, sb, c[0], c[1], input)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	sb := open(t, roomy())
	for _, c := range []struct {
		code         string
		kind         sandbox.Kind
		message      string
		line, column int
		hint         bool
	}{
		{"let a = 1\nlet b = ;", sandbox.ErrSyntax, "Unexpected", 2, 9, false},
		{"\n  throw new RangeError('no')", sandbox.ErrException, "no", 2, 9, false},
		{"```ts\ntype T = {a: number}\nenum E {A}\nconst f = (t?: T) => t!.a\nf()\n```", sandbox.ErrException, "Cannot read properties of undefined (reading 'a')", 4, 25, true},
		{"class E extends Error { constructor() { super('own') } }\nthrow new E", sandbox.ErrException, "own", 2, 7, false},
		{"setTimeout(() => {\n  window.x\n})", sandbox.ErrException, "window is not defined", 2, 3, true},
		{"1\n;[1].map(() => { throw 'text' })", sandbox.ErrException, "text", 2, 18, false},
		{"throw {code: 1}", sandbox.ErrException, "{ code: 1 }", 1, 1, false},
		{"queueMicrotask(() => { throw new Error('late') })", sandbox.ErrException, "late", 1, 30, false},
		{"\nprocess.exit(3)", sandbox.ErrException, "exited with code 3", 2, 13, false},
		{"await new Promise(() => {})", sandbox.ErrException, "nothing can settle", 0, 0, true},
		{"const a = []; a.push(a); return a", sandbox.ErrException, "circular", 0, 0, true},
		{"return new Map([[{}, 1]])", sandbox.ErrException, "object as a key", 0, 0, false},
		{"import {nope} from 'process'; nope", sandbox.ErrException, "does not provide an export named 'nope'", 1, 1, true},
		{"require('left-pad')", sandbox.ErrException, "Cannot find module 'left-pad'", 1, 8, true},
		{"new Function('1')", sandbox.ErrException, "Code generation", 1, 1, true},
		{"function f() {\n  f()\n}\nf()", sandbox.ErrLimit, "call stack", 2, 4, true},
		{"let a = []; for (let i = 0; i < 1000; i++) a = [a]; return a", sandbox.ErrLimit, "nested more than 1000", 0, 0, false},
	} {
		_, e := wantError(t, sb, c.code, c.kind)
		if !strings.Contains(e.Message, c.message) || e.Line != c.line || e.Column != c.column || c.hint && e.Hint == "" {
			t.Errorf("%s\ngave %v; want %q at %d:%d", c.code, e, c.message, c.line, c.column)
		}
		for _, leak := range []string{"native", ".go", "github.com", "node:", "\t"} {
			if strings.Contains(e.Stack, leak) {
				t.Errorf("%s\nhas %q in its stack:\n%s", c.code, leak, e.Stack)
			}
		}
	}
}

func TestStackIsInNodesForm(t *testing.T) {
	wantValue(t, open(t, roomy()), "function f(): string {\n  return new Error('x').stack!\n}\nf()",
		`"Error: x\n    at f (script.js:2:10)\n    at script.js:4:2"`)
}

func TestAThrowStopsQueuedWork(t *testing.T) {
	res, _ := wantError(t, open(t, roomy()),
		`console.log(1); process.nextTick(console.log, 2); Promise.resolve(3).then(console.log); throw 4`, sandbox.ErrException)
	if res.Stdout != "1\n" {
		t.Errorf("printed %q", res.Stdout)
	}
}

func TestTimeZoneIsUTC(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	wantValue(t, open(t, roomy()), `new Date(0).getTimezoneOffset()`, `0`)
}

func TestOnlyTheCommandWarnsOfMissingGlobals(t *testing.T) {
	cfg := roomy()
	cfg.Validator = sandbox.Rules{Threshold: sandbox.SeverityInfo}
	const code = `function unused() { document.write(Math.sum()) } 1`
	sb := open(t, cfg)
	if _, err := sb.Compile(t.Context(), code); err != nil {
		t.Error(err)
	}
	wantValue(t, sb, code, "1")
}
