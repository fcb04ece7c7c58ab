package worker

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Some code is rewritten only for speed. It must give what the engine alone gives.
func agreesWithTheEngine(t *testing.T, code string) {
	t.Helper()
	want, err := goja.New().RunString(code)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	for _, session := range []bool{false, true} {
		s := &server{realm: realm.New(builtin.Catalog())}
		done := s.do(&job{ctx: t.Context(), Job: &wire.Job{Source: code, Review: wire.ReviewNever, DataSize: 1 << 20, Session: session}})
		var got string
		if json.Unmarshal(done.Value, &got) != nil || got != want.String() {
			t.Errorf("%s\ngave %s %v\nwant %q", code, done.Value, done.Failure, want)
		}
	}
}

// The literals are generated, and judged on keys, order, attributes, names and side effects.
func TestLiteralsAgreeWithTheEngine(t *testing.T) {
	const (
		prelude = `const log = [], s = Symbol("s"), k = "b", a = 1, shared = {a: 2, b: 3}, note = v => (log.push(String(v)), v);
			Object.defineProperty(Object.prototype, "trap", {set(v) { log.push("setter") }, configurable: true});
			Object.defineProperty(Object.prototype, "fixed", {value: 0, configurable: true});`
		describe = `[log.join(), Object.getPrototypeOf(o) === Object.prototype, o === shared, shared.a, ...Reflect.ownKeys(o).map(key => {
			const d = Object.getOwnPropertyDescriptor(o, key);
			return [escape(String(key)), typeof d.value == "function" ? d.value.name : JSON.stringify(d.value), d.writable, d.enumerable, d.configurable].join(":");
		})].join(" ")`
	)
	rewritten := []string{
		`a`, `a: note(4)`, `b: shared.a++`, `"1": 7`, `trap: 8`, `fixed: 9`, `u: undefined`, `n: {...shared, c: 1}`, `"é": 1`, `"\ud800": 1`, `r: {x: 1, y: 2, x: 3}`, `p: 2 ** 3`,
		`...shared`, `...shared`, `...{b: 1, 1: 2, 0: 3, "": 4}`, `...{trap: 1, fixed: 2}`, `...{[s]: 1, a: 0}`, `...{"\ud800": 1, "é": 2}`,
		`...null`, `...undefined`, `...false`, `...7`, `...s`, `..."xy"`, `...[1, , 3]`, `...new Map([[1, 2]])`, `...new String("z")`, `...note(0)`,
		`...{get a() { return note("get") }}`, `...Object.freeze({a: 5})`, `...Object.defineProperty({c: 1}, "hidden", {value: 1})`,
		`...Object.create(shared)`, `...JSON.parse('{"__proto__": 1}')`, `...new Proxy({p: 1}, {get: (_, key) => note(key)})`,
		`...new (class { #p = 1; q = 2 })`, `...{...shared, ...{z: 1}}`, `...(delete shared.b, shared)`,
	}
	others := []string{
		`[note(k)]: 5`, `[s]: 6`, `2: 7`, `f: () => 1`, `f: (function () {})`, `c: class {}`, `m() {}`,
		`get g() { return note("g") }`, `set a(v) { note("set") }`, `["__proto__"]: 1`, `__proto__: shared`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		var parts []string
		for range 1 + random.IntN(4+i%2*12) {
			parts = append(parts, rewritten[random.IntN(len(rewritten))])
		}
		if i%4 == 0 {
			parts[random.IntN(len(parts))] = others[i/4%len(others)]
		}
		agreesWithTheEngine(t, fmt.Sprintf("%s const o = (() => ({%s}))(); %s", prelude, strings.Join(parts, ", "), describe))
	}
	// Records with the same names share them, and none may see another's change.
	agreesWithTheEngine(t, `const made = [() => ({b: 1, "2": 2, a: 3}), () => JSON.parse('{"b": 1, "2": 2, "a": 3}')], changes = [
			o => delete o.b, o => delete o.a, o => o[1] = 1, o => o.z = 1, Object.freeze, Object.entries, o => { for (const k in o) delete o.a },
			o => { for (const k in o) break }, o => Object.assign(o, {y: 1}), o => new (class extends function () { return o } { f = 1 }), o => o];
		JSON.stringify(made.flatMap(make => changes.flatMap(f => changes.map(g => { const o = make(); f(o); try { g(o) } catch {} return o }))))`)
	agreesWithTheEngine(t, `const __proto__ = 1, \u{10000} = 2; const o = {...{}, __proto__, \u{10000}}; Object.keys(o).join()`)
	agreesWithTheEngine(t, `function* g() { return {a: yield, ...(yield), b: yield} } const i = g(); i.next(); i.next(1); i.next({c: 2}); JSON.stringify(i.next(3))`)
	agreesWithTheEngine(t, `try { const o = {...{get a() { throw "thrown" }}} } catch (e) { String(e) }; "done"`)
}

func TestKeptPatternsAgreeWithTheEngine(t *testing.T) {
	for _, expression := range []string{
		`/(\d)(?<rest>.*)/.exec(text)`, `/^A/i.test(text)`, `/a/g.test(text)`, `/a/y.exec(text)`, `/b/.exec(text)?.index`,
		`/a/.test(...[text])`, `/1/.test({toString: () => text})`, `/undefined/.test(text?.nothing)`, `/true/.test(/a/.test(text))`,
		`(function f(n) { return /a/.exec(n ? f(n - 1) + text : text)?.index })(3)`, `new (class { found = /a/.test(text) })().found`,
		"[" + strings.Repeat(`/a/.test(text), /b/.test(text), `, 40) + "]",
	} {
		agreesWithTheEngine(t, `JSON.stringify(["a1b", "a1b", "b", "", "x".repeat(2000) + "a2", "é3a", "a1b"].map(text => `+expression+`))`)
	}
}

// Past the first few thousand, equal strings in records are one, and the table of them starts again.
func TestSharedStringsAgreeWithTheEngine(t *testing.T) {
	agreesWithTheEngine(t, `let wrong = 0;
		for (let i = 0; i < 20000; i++) {
			const r = {unique: "u" + i, often: "o" + i % 7, wide: "é" + i % 7, digits: String(i % 7), n: i % 7};
			if (r.unique !== "u" + i || r.often !== "o" + i % 7 || r.wide !== "é" + i % 7 || r.digits !== String(r.n) || r.n !== i % 7) wrong++;
		}
		String(wrong)`)
}
