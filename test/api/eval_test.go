package api

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sandbox/sandbox"
)

func evalConfig() sandbox.Config {
	cfg := roomy()
	cfg.AllowEval = true
	return cfg
}

// everyMaker gives the outcome of each way to make code from a string.
const everyMaker = `[s => eval(s), eval, Function, s => new Function(s), (async () => {}).constructor, function* () {}.constructor, async function* () {}.constructor]
	.map(make => { try { return make("1"), "made" } catch (e) { return e.name } }).filter((v, i, all) => all.indexOf(v) === i)`

func TestEvalGivesWhatNodeGives(t *testing.T) {
	code, want := readFile(t, "testdata/eval/cases.js"), readFile(t, "testdata/eval/cases.out")
	cfg := evalConfig()
	cfg.Modules = map[string]string{"cases": code}
	sb := open(t, cfg)
	for name, run := range map[string]struct {
		runner
		code string
	}{
		"script": {sb, code}, "TypeScript": {sb, "var typed: number;" + code}, "module": {sb, `require("cases"); await 0`}, "session": {startREPL(t, cfg), code},
	} {
		res, err := run.Run(t.Context(), run.code)
		if diff := cmp.Diff(want, res.Stdout); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestEvalNeedsAllowEval(t *testing.T) {
	for _, cfg := range []sandbox.Config{{}, sandbox.Default(), roomy()} {
		cfg.Validator = noValidator
		wantValue(t, open(t, cfg), everyMaker, `["EvalError"]`)
	}
	wantValue(t, startREPL(t, roomy()), everyMaker, `["EvalError"]`)
}

func TestAllowEvalEndsWithItsRun(t *testing.T) {
	cfg := evalConfig()
	cfg.Isolation = sandbox.Process{Reuse: 100}
	allowed := open(t, cfg)
	cfg.AllowEval = false
	refused := allowed.Derive(cfg)
	for range 3 {
		wantValue(t, allowed, everyMaker, `["made"]`)
		wantValue(t, refused, everyMaker, `["EvalError"]`)
	}
	for range 2 {
		wantValue(t, allowed, `const before = typeof left; (0, eval)("var left = 1"); before`, `"undefined"`)
	}
}

func TestEvalSeesImports(t *testing.T) {
	cfg := evalConfig()
	cfg.Modules = map[string]string{
		"counter": `export let n = 0; export const step = () => n++`,
		"reader":  `import {n} from "counter"; export default () => eval("n")`,
	}
	sb := open(t, cfg)
	wantValue(t, sb, `import {n, step} from "counter"; import * as all from "counter"; import read from "reader"
		eval("step()"); [eval("({n})"), eval("eval('all.n')"), read(), (n => eval("n"))(5), eval("var n = 6; n"), eval("let n = 7; n")]`, `[{"n":1},1,1,5,6,7]`)
	wantValue(t, sb, `import {n} from "counter"; const typed: number = 1; \u0065val("n")`, `0`)
	wantValue(t, sb, `import {n} from "counter"; try { eval("n = 1") } catch (e) { return e.name }`, `"TypeError"`)
	wantValue(t, startREPL(t, cfg), `import {n, step} from "counter"; step(); eval("n")`, `1`)
}

func TestEvalInASession(t *testing.T) {
	s := startREPL(t, evalConfig())
	wantValue(t, s, `let a = 1; var b = 1; const add = Function("x", "return x + 1"); function self() { "use strict"; return typeof this }`, `null`)
	wantValue(t, s, `eval("a++; var b = 2, c = 3; function d() { return 4 } let e = 5; self()")`, `"undefined"`)
	wantValue(t, s, `[a, b, c, d(), typeof e, add(1), (() => { eval("var a = 9"); return a })(), a]`, `[2,2,3,4,"undefined",2,9,2]`)
	wantValue(t, s, `function kept() { return 6 } eval("kept()")`, `6`)
	wantValue(t, s, `kept()`, `6`)
	wantValue(t, s, `try { let z; eval("var z") } catch (e) { return e.name }`, `"SyntaxError"`)
}

func TestEvalErrorsPointToTheCaller(t *testing.T) {
	sb := open(t, evalConfig())
	for code, want := range map[string]string{
		"const f = Function('a', '\\n a.b.c')\nf({})": "TypeError: Cannot read properties of undefined (reading 'c')\n    at anonymous (<eval-1>:4:6)\n    at script.js:2:2",
		"\neval('1;\\nthrow new Error(`x`)')":         "Error: x\n    at <eval-1>:2:7\n    at script.js:2:5",
		"\n(0, eval)('1 +* 2')":                       "SyntaxError: Unexpected token *\n    at script.js:2:10",
	} {
		if _, e := wantError(t, sb, code, sandbox.ErrException); e.Stack != want || e.Line != 2 {
			t.Errorf("%s\nfailed at line %d with\n%s\nwant\n%s", code, e.Line, e.Stack, want)
		}
	}
}

func TestEvalNamesWhatItLacks(t *testing.T) {
	sb := open(t, evalConfig())
	for code, want := range map[string]string{
		`Function("using r = null")`:                   "using declarations",
		`await Function("return import('node:fs')")()`: "import() is not supported",
		`let x; ((a = eval("var x")) => {})()`:         "In a parameter list",
		`eval("/\ud800/")`:                             "lone surrogate",
		`(function (a = eval("new.target")) {})()`:     "new.target",
	} {
		if _, e := wantError(t, sb, code, sandbox.ErrException); !strings.Contains(e.Message, want) {
			t.Errorf("%s failed with %q, want %q", code, e.Message, want)
		}
	}
}

// The texts come to twice the limit.
func TestEvalsAreCollected(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's own memory counts")
	}
	cfg := evalConfig()
	cfg.Limits.Memory = 64 << 20
	wantValue(t, open(t, cfg), `const pad = "x".repeat(64 << 10); let n = 0
		for (let i = 0; i < 1000; i++) n += eval("/" + i + "/.test('') + 1 //" + pad) + Function("return 1 //" + pad + i)()
		n`, `2000`)
}
