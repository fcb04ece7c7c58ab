package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// typed is a statement that only esbuild can read.
const typed = "type Typed = 0;"

func expect(t *testing.T, source, want string) {
	t.Helper()
	unit, err := File(source, Options{Name: ScriptName})
	if err != nil {
		t.Errorf("%q: %v", source, err)
		return
	}
	report := run(t, unit)
	if got := report.Get("outcome").String(); got != want {
		t.Errorf("%q:\n got %s\nwant %s\n%s", source, got, want, report.Get("stack"))
	}
}

// Each script must mean the same to goja alone, through esbuild, and through
// esbuild without the wrapper.
func TestEveryPath(t *testing.T) {
	for _, c := range [][2]string{
		{``, `none`},
		{`1 + 2`, `value 3`},
		{`"a"`, `value "a"`},
		{`"a" + "b";;`, `value "ab"`},
		{`!0`, `value true`},
		{`typeof 1 // note`, `value "number"`},
		{"const x = 4\nx", `value 4`},
		{"const x = 4\n!1", `value false`},
		{`1, 2`, `value 2`},
		{`1; let x`, `none`},
		{`1; function f() {}`, `none`},
		{`1; class A {}`, `none`},
		{"if (input)\n  5", `none`},
		{"if (!input) 4; else 5", `none`},
		{"function f() {} [1].length", `value 1`},
		{"for (const a of []) {}\n(7)", `value 7`},
		{"const a = 2, b = 1\na>\nb", `value true`},
		{"const f = x => x\nf\n(3)", `value 3`},
		{"String(1)\n{ 2 }", `none`},
		{`return 1; 2`, `return 1`},
		{"await 0; if (input) return\n2", `return undefined`},
		{"await 0; if (!input) return; else return 3, 4", `return 4`},
		{`return await Promise.resolve(2)`, `return 2`},
		{`let input = 1, require = 2, module = 3; input + require + module`, `value 6`},
		{`const Object = 1, Promise = 2; function f() { const f = () => 1; return f.name } f()`, `value "f"`},
		{`undeclared = 1; (function () { return this === globalThis })()`, `value true`},
		{`await 0; undeclared = 1`, `value 1`},
		{`import "m"; undeclared = 1`, `throw ReferenceError`},
		{`export {}; this === undefined`, `value true`},
		{`typeof arguments === "undefined" || arguments.length === 0`, `value true`},
		{`const seen = []; with (new Proxy({}, { has(_, k) { seen.push(k) } })) { try { null.x } catch (e) { e.message } } seen`, `value []`},

		{`import d, { a, b as c, "x-y" as e } from "m"; [d, a, c, e]`, `value ["D",1,2,3]`},
		{`import d, * as all from 'm'; [d, all.a]`, `value ["D",1]`},
		{`const r = a; import { a } from "m" with { type: "json" }; r`, `value 1`},
		{"import { type } from 'm'\nimport type2, { type as t } from 'm'\n[type, t, type2]", `value ["T","T","D"]`},
		{`import { a } from "m"; const n = require("n"); await 0; export const z = 1; return [a, n.default, z]`, `return [1,"N",1]`},
		{`import { nope } from "m"; nope`, `throw Error`},
		{`import "gone"; 1`, `throw Error`},
		{`import { a } from "m"; a = 2`, `throw TypeError`},
		{`import { a } from "m"; ({ a })`, `value {"a":1}`},
		{`export { nope } from "m"`, `throw Error`},
		{`export * from "m"; export * as n from "n"; 1`, `value 1`},
		{`1; export {}`, `none`},
		{`export default 1 + 2; 4`, `default 3`},
		{`export default { a: 1 }`, `default {"a":1}`},
		{`export default async (x) => x + 1`, `default 21`},
		{"export default function (x) { return x + k }\nconst k = 2;\n(0)", `default 22`},
		{`const r = f(1); export default function f(x) { return x === 1 ? 5 : [r, f.name] }`, `default [5,"f"]`},
		{`export default class { static toJSON() {} }`, `throw TypeError`},
		{`export { x as default }; let x = 1; x++`, `default 2`},
		{`export { a as default } from "m"`, `default 1`},
		{`(await import("m")).a + import.meta.url`, `value "1U"`},
		{`const o = { import(x) { return x }, export: 2 }; class A { import() { return 3 } } [o.import(1), o.export, new A().import(), o.import.name]`, `value [1,2,3,"import"]`},
		{"/* import a from 'gone' */ [\"import('x')\", `\nexport default ${`import.meta`}\nreturn`, /import(x)'/.source] // export {", `value ["import('x')","\nexport default import.meta\nreturn","import(x)'"]`},
		{"let a = 4; if (a) /'/.test(''); a++ / 2; ({}) / 1; export default a / 1 + '/'", `default "5/"`},
		{"'//# sourceMappingURL=x'\n//# sourceMappingURL=/no/such/file.map", `value "//# sourceMappingURL=x"`},

		{`const o = {}, a = [1]; [1, o.g?.(...a), o.h?.i(...a), 2]`, `value [1,null,null,2]`},
		{`const f = (x) => x; f<Array<number>>(1) + f<string, 2>("a") + f<1 | 2>(2)`, `value "1a2"`},
		{`let n = 0; try { new (class extends Object { constructor() { delete super[n++] } })() } catch (e) { return [e.name, n] }`, `return ["ReferenceError",0]`},
		{`new Set<number>([1]).size`, `value 1`},
		{`const a = 1, b = 2; a < b && b > (a)`, `value true`},
		{`const f = () => {}; class A { m() {} } function g() {} [f.name, A.name, g.name, ({ h: () => {} }).h.name]`, `value ["f","A","g","h"]`},
	} {
		expect(t, c[0], c[1])
		expect(t, typed+c[0], c[1])
		if !strings.Contains(c[0], "with (") {
			expect(t, "namespace Bare { export const n = 1 }\n"+c[0], c[1])
		}
	}
}

func TestWholeScriptForms(t *testing.T) {
	for _, c := range [][2]string{
		{`{a: 1}`, `value {"a":1}`},
		{"// c\n{a: 1, b: input};", `value {"a":1,"b":20}`},
		{`{}`, `value {}`},
		{`{a: 1 as number}`, `value {"a":1}`},
		{`{ let a = 1; return a }`, `return 1`},
		{`{ let a: number = 1; return a }`, `return 1`},
		{`x => x + 1`, `value 21`},
		{`async (x: number): Promise<number> => x + 1;`, `value 21`},
		{`(function named(x) { return x })`, `value 20`},
		{`function (x) { return x }`, `value 20`},
		{`"use strict"; async function <T>(x: T) { return x };`, `value 20`},
		{`import { a } from "m"; function (x) { return x + a }`, `value 21`},
		{`const k = 1; x => k`, `value undefined`},
		{`"use strict"; undeclared = 1`, `throw ReferenceError`},
		{`"use strict"; let a: 1; undeclared = 1`, `throw ReferenceError`},
		{`"use strict"; namespace A { export let a } undeclared = 1`, `throw ReferenceError`},
		{"\uFEFF\r\n```ts title\r\n#!/usr/bin/env node\r\n1 as 1\r\n```\r\n\r\n", `value 1`},
		{"~~~~\n2\n~~~~", `value 2`},
		{"```\n```", `none`},
		{"~~~input\n", `value -21`},
		{"#!x", `none`},
	} {
		expect(t, c[0], c[1])
	}
}

func TestTypeScript(t *testing.T) {
	for _, c := range [][2]string{
		{"enum C { R, G }\nC.G", `value 1`},
		{"const enum C { R = 'r' } C.R", `value "r"`},
		{"1; enum C { R }", `none`},
		{"1; namespace N { export const a = 1 }", `none`},
		{"String(1); interface I {}", `none`},
		{"String(1); type T = 1", `none`},
		{"type T = Array<1>\n[1 + 1][0]", `value 2`},
		{"let m: Map<1, 2>\n!0", `value true`},
		{"function f(): { a: 1 } { return { a: 1 } }\n!0", `value true`},
		{"const n: number = 4; export default n! / 2 + '/'", `default "2/"`},
		{"export namespace A.B { export const c = 1 }\nawait 0\nreturn A.B.c", `return 1`},
		{"declare global { var z: 1 }\ndeclare module 'q' { export const a: 1 }\n1", `value 1`},
		{"class P { constructor(private x: number, readonly y = 2) {} }\nnew P(1)", `value {"x":1,"y":2}`},
		{`import type { T } from "gone"; import { type U, a, V } from "m"; export type { T } from "gone"; let v: V = a; v`, `value 1`},
		{`import m = require("m"); import type g = require("gone"); export = m.a`, `default 1`},
		{`let t: import("gone").T; interface I { import(a: 1): void } 1`, `value 1`},
		{"export default function f(a: 1): 1;\nexport default function f(a: any) { return a }", `default 20`},
		{`export default interface I {} export abstract class A {} export enum E {} 1`, `value 1`},
		{`const twice = (f: any) => () => f() * 2; class A { @twice m() { return 2 } } new A().m()`, `value 4`},
		{`const d = (c: any, x: any) => { c.n = x.name }; @d export class A {} export @d class B {} [A.n, B.n, A.name]`, `value ["A","B","A"]`},
		{`const d = (c: any) => {}; 1; @d class A {}`, `none`},
		{`const d = (c: any) => () => 7; export default @d class {}`, `default 7`},
		{`let at; const p = (c, k, i) => { at = i }; class A { m(a, @p b) {} } at`, `value 1`},
		{`const log = []; using r = { [Symbol.dispose]() { log.push("d") } }; log.push("b"); log`, `value ["b","d"]`},
		{`import { a } from "m"; const log = [a]; await using r = { async [Symbol.asyncDispose]() { await 0; log.push("d") } }; export default log`, `default [1,"d"]`},
		{`import { a } from "m"; namespace N { export const b = 2 } using r = null; export function f() { return a } f() + N.b`, `value 3`},
		{`using r = null; function f() { return 1 } export default function g() { return f() }`, `default 1`},
	} {
		expect(t, c[0], c[1])
	}
}

func TestAsyncGenerators(t *testing.T) {
	const inner = `const log = []; async function* g() { try { yield 1; yield Promise.resolve(2); return 3 } finally { log.push("a"); await 0; log.push("b") } }`
	for _, c := range [][2]string{
		{`for await (const x of g()) log.push(x); log`, `value [1,2,"a","b"]`},
		{`for await (const x of g()) break; log.push("c"); log`, `value ["a","b","c"]`},
		{`async function* h() { log.push(yield* g()); yield* [4] } for await (const x of h()) log.push(x); log`, `value [1,2,"a","b",3,4]`},
		{`async function* h() { try { yield* g(); log.push("no") } finally { await 0; log.push("c") } } for await (const x of h()) break; log`, `value ["a","b","c"]`},
		{`async function* h() { for await (const x of g()) yield x } for await (const x of h()) break; log`, `value ["a","b"]`},
		{`const i = g(); Promise.all([i.next(), i.return(9), i.next()])`, `value [{"value":1,"done":false},{"value":9,"done":true},{"done":true}]`},
		{`const i = g(); await i.next(); await i.throw(5).catch((e) => log.push(e)); log`, `value ["a","b",5]`},
		{`async function* h() { try { yield Promise.reject(1) } catch (e) { yield e + (yield 5) } } const i = h(); [await i.next(), await i.next(2)].map((r) => r.value)`, `value [5,3]`},
		{`class A { v = 4; async *m(k) { yield this.v + k + arguments.length } } (await new A().m(1).next()).value`, `value 6`},
		{`const Promise = 0; namespace N { export let a } for await (const x of g()) break; [log, String(g())]`, `value [["a","b"],"[object AsyncGenerator]"]`},
	} {
		expect(t, inner+c[0], c[1])
	}
}

func TestErrorHook(t *testing.T) {
	const setup = `const e = { message: "m", stack() { return this === e } }, o = { e, f: () => e }, n = null;`
	for _, c := range []struct {
		source, want string
		calls        int64
	}{
		{`e.message + e["message"]`, `value "mm"`, 2},
		{`e.stack()`, `value true`, 1},
		{`[e?.message, n?.message, e?.stack(), e.stack?.(), (e?.stack)()]`, `value ["m",null,true,true,true]`, 5},
		{`[o?.e.message, n?.e.message.length, n?.a?.b.message, o?.e?.message, n?.e?.message]`, `value ["m",null,null,"m",null]`, 3},
		{`[o?.f().message, o.g?.().message, o.f?.().message, o?.e.stack()]`, `value ["m",null,"m",true]`, 2},
		{`o?.missing.message`, `throw TypeError`, 1},
		{`[delete n?.e.message, delete o?.e.message, "message" in e]`, `value [true,true,false]`, 0},
		{`e.message = 1; [e.message] = [2]; ({ a: e.stack = 3 } = {}); for (e.message of [4]); e`, `value {"message":4,"stack":3}`, 0},
		{`e.message += "!"`, `value "m!"`, 1},
		{`({ __proto__: e, m() { return super.message } }).m()`, `value "m"`, 0},
		{`try { throw 1 } catch (x) { return x }`, `return 1`, 1},
		{`try { throw e } catch ({ message, z = 2 }) { return message + z }`, `return "m2"`, 1},
		{`try { throw 1 } catch { return 2 }`, `return 2`, 0},
	} {
		report := run(t, mustCompile(t, setup+c.source))
		if got, calls := report.Get("outcome").String(), report.Get("errors").ToInteger(); got != c.want || calls != c.calls {
			t.Errorf("%s: got %s with %d calls, want %s with %d", c.source, got, calls, c.want, c.calls)
		}
	}
}

func TestImportsAreHoistedInOrder(t *testing.T) {
	report := run(t, mustCompile(t, `require("n"); import d, { a, b } from "m"; export { default as x } from "n"; import "m"; d + a`))
	if got, want := report.Get("loaded").String(), "m,n,m,n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestModuleFlag(t *testing.T) {
	for source, want := range map[string]bool{
		`1`: false, `import("m")`: false, `async () => { await 1 }`: false, `"export"`: false,
		`await 1`: true, `for await (const a of []);`: true, `export {}`: true, `import.meta`: true, `await using a = null`: true,
	} {
		if got := mustCompile(t, source).ES; got != want {
			t.Errorf("%s: Module is %v", source, got)
		}
	}
}

func TestPlainJavaScriptSkipsEsbuild(t *testing.T) {
	// esbuild would reformat the function.
	const probe = ";String(x=>x)"
	for _, source := range []string{``, `import { a } from "m"; export const b = a`, `await import("m")`, `let a = 1; a < 2 && a > (0); a.b?.c.message`} {
		expect(t, source+probe, `value "x=>x"`)
	}
}

func TestRuntimePositions(t *testing.T) {
	frame := regexp.MustCompile(`(?:(\w+) \()?` + regexp.QuoteMeta(ScriptName) + `:(\d+):(\d+)`)
	for _, c := range [][2]string{
		{`throw new Error()`, "1:7"},
		{"\uFEFFthrow new Error()", "1:7"},
		{"'é😀'; throw new Error()", "1:14"},
		{"'é😀' as string; throw new Error()", "1:24"},
		{"\r\n```js\r\n#!x\r\n  throw new Error()\r\n```", "4:9"},
		{"import {\n a } from 'm'; export default a + new Error().x.y", "2:49"},
		{"1;\n  import { nope } from 'm'; nope", "2:3"},
		{"let a: 1;\n  import { nope } from 'm'; nope", "2:3"},
		{"interface I {\n a: 1\n}\nconst f = (a: I): void => {\n\tthrow new Error()\n}\nf(null!)", "f 5:8"},
		{"namespace N { export const f = 1 }\nawait 0\nreturn missing", "3:8"},
		{"async function* g() {\n  throw new Error()\n}\nawait g().next()", "g 2:9"},
		{"let a: 1\nmissing\n//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEiXSwibWFwcGluZ3MiOiJBQUFBO0FBQUEifQ==", "2:1"},
	} {
		unit := mustCompile(t, c[0])
		stack := run(t, unit).Get("stack").String()
		m := frame.FindStringSubmatch(stack)
		if m == nil {
			t.Errorf("%q: no frame in %q", c[0], stack)
			continue
		}
		line, _ := strconv.Atoi(m[2])
		column, _ := strconv.Atoi(m[3])
		line, column = unit.Position(line, column)
		if got := strings.TrimSpace(fmt.Sprintf("%s %d:%d", m[1], line, column)); got != c[1] {
			t.Errorf("%q: got %s, want %s", c[0], got, c[1])
		}
	}
}

func TestPositionsOutsideTheScript(t *testing.T) {
	for _, source := range []string{"1", "function f(a: 1) {}"} {
		for _, at := range [][2]int{{1, 1}, {0, 0}, {-1, 5}, {99, 1}, {1, 1 << 30}} {
			if line, column := mustCompile(t, source).Position(at[0], at[1]); line != 0 || column != 0 {
				t.Errorf("%q at %v: got %d:%d", source, at, line, column)
			}
		}
	}
}

func TestInspect(t *testing.T) {
	const source = "import { a } from 'm'; import unused from 'u'\nimport type T from 't'; export * from 'n'\n" +
		"import(`d`); import(a)\n  probe.message\n"
	for _, extra := range []string{"", "import { U } from 'types'; let u: U; async function* g() {}"} {
		calls := 0
		var probes []string
		_, err := File(source+extra, Options{Inspect: func(tree Tree) {
			calls++
			want := []Import{
				{Name: "m", Line: 1, Column: 1}, {Name: "n", Line: 2, Column: 25},
				{Name: "d", Dynamic: true, Line: 3, Column: 1}, {Dynamic: true, Line: 3, Column: 14},
			}
			for i := range tree.Imports {
				tree.Imports[i].Locals, tree.Imports[i].Taken = nil, nil // the validator's tests cover them
			}
			if !reflect.DeepEqual(tree.Imports, want) {
				t.Errorf("imports: got %v, want %v", tree.Imports, want)
			}
			syntax.Walk(tree.Body, func(n ast.Node) bool {
				if id, ok := n.(*ast.Identifier); ok && (id.Name == "probe" || strings.ContainsAny(string(id.Name), "$%")) {
					line, column := tree.Position(id.Idx)
					probes = append(probes, fmt.Sprintf("%s %d:%d", id.Name, line, column))
				}
				return true
			})
		}})
		if err != nil || calls != 1 || !slices.Equal(probes, []string{"probe 4:3"}) {
			t.Errorf("error %v, %d calls, identifiers %v", err, calls, probes)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, c := range []struct{ source, at, message, hint string }{
		{"let a = ;", "1:9", `Unexpected ";"`, ""},
		{"```ts\nlet é: number = '😀' 2\n```", "2:22", `Expected ";"`, ""},
		{"function f() {\n  g(1)\n", "2:7", "Unexpected end of input", `"{" at line 1, column 14`},
		{"1 +", "1:4", "Unexpected end of input", "cut short"},
		{"f()\n}\ng()", "2:1", `Unexpected "}"`, "closes nothing"},
		{"`abc", "1:5", "Unterminated", ""},
		{"1 /* abc", "1:9", `"*/"`, ""},
		{"'abc\n'", "1:5", "Unterminated string", "template literal"},
		{"{a: 1, b: }", "1:11", `Unexpected "}"`, ""},
		{"let a\nlet a", "2:5", "already been declared", "Rename"},
		{"import { a } from 'm'\nlet a; a", "2:5", "already been declared", "Rename"},
		{"function f() { await g() }", "1:16", "await", "async"},
		{"1;\n/a/x.exec('')", "2:1", "Invalid regular expression flags", "at most once"},
		{"let a: 1 = /[(]/v", "1:12", "/[(]/v: Invalid character in character class", ""},
		{"x = /a)/", "1:5", "/a)/: Unmatched ')'", ""},
		{"x = /(/", "1:5", "Invalid regular expression: /(/: Unterminated group", ""},
		{"const a = <div className='a'>hi</div>", "1:16", "JSX", "template literal"},
		{"return (\n<ul>\n<li>a</li></ul>)", "3:14", "JSX", "template literal"},
		{"f(<Item a={1} />)", "1:9", "JSX", ""},
		{"const a = '<b>x</b>' 1", "1:22", "Expected", ""},
		{"def f(x):\n    return x", "1:5", "", "Python"},
		{"import json\nprint(1)", "2:1", `Expected "from"`, "Python"},
		{"Here it is:\n```js\n1\n```", "1:6", "", "Markdown"},
		{"f(“a”)", "1:3", "", "straight quotes"},
		{"if (input) import 'm'", "1:12", "top level", "require"},
		{"function f() { import a from 'm' }", "1:23", "Unexpected", "require"},
		{"f() export const a = 1", "1:5", `found "export"`, ""},
		{"export f()", "1:8", "Expected a declaration", ""},
		{"export default 1\nexport default 2", "2:1", "only one default", ""},
		{"import { default } from 'm'", "1:10", "variable name", ""},
		{"export { 'a;b()' as default }", "1:1", "not a variable", ""},
		{"const a = 1, b = 2\nexport { a, b as a }", "2:1", "Duplicate export", ""},
		{"import()", "1:8", "", ""},
		{"export {}; with (input) {}", "1:12", "strict", ""},
		{"break", "1:1", "break", ""},
		{"a\n'\xff'", "2:2", "UTF-8", ""},
	} {
		e := mustFail(t, c.source)
		if at := fmt.Sprintf("%d:%d", e.Line, e.Column); at != c.at || !strings.Contains(e.Message, c.message) || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("%q: got %s %q (%q), want %s %q (%q)", c.source, at, e.Message, e.Hint, c.at, c.message, c.hint)
		}
	}
}

var breakouts = []string{
	`}); leaked = 1; (async function () {`,
	`}, leaked = 1, function () {`,
	`})(leaked = 1, function () {`,
	`}); var a = (leaked = 1, function () {`,
	`}, 0); var a = f(function () {`,
	`} || function () {`,
	`}) /*`,
	// The scanner takes the middle of these for a regular expression.
	`a = function () {} / 1 }); leaked = 1; (async function () { 1 / 1`,
	`a = function () {} / 1 }, 0); var b = (leaked = 1, function () { 1 / 1`,
	`{a: 1}), ({b: 2}`,
	`function () {}), (function () {}`,
}

func TestSourceCannotLeaveTheWrapper(t *testing.T) {
	for _, source := range breakouts {
		for _, source := range []string{source, typed + source} {
			if e := mustFail(t, source); e.Line != 1 {
				t.Errorf("%q: %v", source, e)
			}
		}
	}
}

func TestTheParserOpensNoSourceMap(t *testing.T) {
	decoy := filepath.ToSlash(filepath.Join(t.TempDir(), "decoy.map"))
	if err := os.WriteFile(decoy, []byte(`{"version": 3, "sources": ["decoy"], "mappings": "AAAA,CAAC,CAAC,KAAC;AACA,CAAC;"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	p, f := parse(ScriptName, newSource("1 + 2 + 3\n//# sourceMappingURL=file://"+decoy).body)
	if f != nil || p.program.File.Position(1).Filename != ScriptName {
		t.Errorf("the map was read: %v", f)
	}
}
