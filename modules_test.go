package sandbox_test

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
	for _, name := range []string{"", "process", "node:x", "script-1.js", "a\nb"} {
		if err := (sandbox.Config{Modules: map[string]string{name: ""}}).Validate(); !errors.Is(err, sandbox.ErrConfig) {
			t.Errorf("%q: got %v", name, err)
		}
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
