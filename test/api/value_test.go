package api

import (
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestValuesThatWouldMislead(t *testing.T) {
	sb := open(t, roomy())
	const generator = "function* g() { yield 1; yield Promise.resolve(2) }; "
	for _, c := range [][3]string{ // the script, its value, and the start of its note
		{`return [1, 2].map(async x => x)`, `[1,2]`},
		{`({a: new Promise(r => setTimeout(r, 1, new Map([["b", Promise.resolve(new Date(0))]])))})`, `{"a":{"b":"1970-01-01T00:00:00.000Z"}}`},
		{`return {"a b": [0, new Promise(r => setTimeout(r, 1e6))]}`, `{"a b":[0,{}]}`, `value["a b"][1] is a promise`},
		{`const p = Promise.reject(1); p.catch(() => {}); return {p}`, `{"p":{}}`, `value.p is a promise`},
		{`[new Map([[1, 2]]).entries(), new Set([3]).values(), [4].keys(), "ab".matchAll(/./g)]`, `[[[1,2]],[3],[0],[["a"],["b"]]]`},
		{generator + `return g()`, `[1,2]`},
		{generator + `g()`, `{}`, `value is an iterable`},
		{`class List { #a = [1]; *[Symbol.iterator]() { yield* this.#a } }; return new List`, `[1]`},
		{`async function* g() {}; return g()`, `{}`, `value is an async generator`},
		{`[new Headers({A: "1"}), new URLSearchParams("a=1&b=&a=2"), new Headers({a: "1"}).keys(), /a/g]`, `[{"a":"1"},{"a":["1","2"],"b":""},["a"],"/a/g"]`},
		{`return new Response("x")`, `{}`, `value is a Response`},
		{`class Box { #a = 1; get a() { return this.#a } }; return [new Box]`, `[{}]`, `value[0] is of class "Box"`},
		{`return new WeakMap`, `{}`, `value is of class "WeakMap"`},
		{`const m = new Map; m["a"] = 1; return m`, `{}`, `value is an empty array, Map or Set with properties`},
		{`const a = []; a["x"] = 1; return {a}`, `{"a":[]}`, `value.a is an empty array`},
		{`return {n: 1, mean: 0 / 0, max: Math.max()}`, `{"n":1,"mean":null,"max":null}`, `value.mean is NaN`},
		{`1 / 0`, `null`, `value is Infinity`},
		{`return [new Date("x")]`, `[null]`, `value[0] is an invalid Date`},
		{`return [{}, [], new Map, new Set, Object.create(null), new Headers, new Float64Array, "", 10, {u: undefined}]`, `[{},[],{},[],{},{},{},"",10,{}]`},
		{`console.log(1); new AbortController`, `{}`},

		{`async function main() { return main }`, `null`, `the function main is never called`},
		{`const main = async () => 1; function other() {}; console.log(1)`, `null`, `the function main is never called`},
		{`import fs from "node:fs"; export async function run(a: number) {}`, `null`, `the function run is never called`},
		{`function f() {}; return f`, `null`, `the value is a function`},
		{`module.exports = async () => 1`, `null`, `the value is a function`},
		{`function main() {}; main()`, `null`},
		{`function main() {}; const all = {main}`, `null`},
		{`export default function main() {}`, `null`},
		{`function main() {}; export {main as default}`, `null`},
		{`console.log(1); function unused() {}`, `null`},

		{`process.stdout.write("a")`, `null`},
		{`import {stdout} from "node:process"; 1 && stdout.write("a")`, `null`},
		{`const print = s => process.stdout.write(s); print("a")`, `null`},
		{`Promise.resolve("a").then(s => process.stdout.write(s)).catch(console.error)`, `null`},
		{`return process.stdout.write("a")`, `true`},
		{`const ok = () => { process.stdout.write("a"); return true }; ok()`, `true`},
		{`const db = {write: () => true}; db.write()`, `true`},
		{`const f = n => n && f(n - 1); f(1)`, `0`},
	} {
		got := wantValue(t, sb, c[0], c[1]).Stderr
		if c[2] == "" && got != "" || c[2] != "" && !strings.HasPrefix(got, "Note: "+c[2]) {
			t.Errorf("%s\nnoted %q, want %q", c[0], got, c[2])
		}
	}
}

func TestAnEndlessIteratorIsTooLarge(t *testing.T) {
	cfg := roomy()
	cfg.Limits.DataSize = 1 << 10
	sb := open(t, cfg)
	wantError(t, sb, `return (function* () { for (;;) yield })()`, sandbox.ErrLimit)
	wantError(t, sb, `return {[Symbol.toStringTag]: "Headers", *[Symbol.iterator]() { for (;;) yield [] }}`, sandbox.ErrLimit)
}

func TestAToolsArgumentIsNotedOnce(t *testing.T) {
	sb := open(t, toolConfig(toolEcho("echo")))
	res := wantValue(t, sb, `await tools.echo({n: NaN}); await tools.echo({n: NaN, keys: [7].keys()})`, `{"n":null,"keys":[0]}`)
	if !strings.HasPrefix(res.Stderr, "Note: in a call of echo, argument.n is NaN") || strings.Count(res.Stderr, "\n") != 1 {
		t.Errorf("noted %q", res.Stderr)
	}
}

func TestASessionKeepsItsIteratorsAndFunctions(t *testing.T) {
	session, err := open(t, roomy()).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	wantValue(t, session, `var it; it = [7].values()`, `{}`)
	wantValue(t, session, `return it`, `[7]`)
	if res := wantValue(t, session, `function main() {}`, `null`); res.Stderr != "" {
		t.Errorf("noted %q", res.Stderr)
	}
}
