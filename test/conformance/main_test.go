package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	serveIfChild()
	os.Exit(m.Run())
}

func checkout(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func expect(t *testing.T, wantErr error, args []string, want ...string) {
	t.Helper()
	var out strings.Builder
	if err := command(args, &out); !errors.Is(err, wantErr) {
		t.Errorf("%v: the error is %v, want %v", args, err, wantErr)
	}
	for _, line := range want {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), line) {
			t.Errorf("%v: no %q in:\n%s", args, line, &out)
		}
	}
}

func TestTest262(t *testing.T) {
	root := checkout(t, map[string]string{
		"harness/sta.js":             "function Test262Error(message) { this.message = message }",
		"harness/assert.js":          "function assert(ok) { if (!ok) throw new Test262Error('untrue') }",
		"harness/doneprintHandle.js": "function $DONE(e) { print(e ? 'failed' : 'Test262:AsyncTestComplete') }",
		"harness/two.js":             "var two = 2",

		"test/pass/include.js":     "/*---\nincludes:\n  - two.js\n---*/ assert(two === 2)",
		"test/pass/async.js":       "/*---\nflags: [async]\n---*/ Promise.resolve().then($DONE)",
		"test/pass/strict.js":      "/*---\nflags: [onlyStrict]\n---*/ assert((function () { return !this })())",
		"test/pass/negative.js":    "/*---\nnegative:\n  phase: parse\n  type: SyntaxError\n---*/ let let",
		"test/pass/module.js":      "/*---\nflags: [module]\n---*/ import one from './one_FIXTURE.js'; assert(one === 1)",
		"test/pass/one_FIXTURE.js": "export default 1",
		"test/pass/eval.js":        "eval('1')",
		"test/pass/global.js":      "var x = 1; assert(this.x)",
		"test/pass/realm.js":       "$262.createRealm()",

		"test/fail/assert.js":   "assert(false)",
		"test/fail/async.js":    "/*---\nflags: [async]\n---*/ Promise.resolve()",
		"test/fail/negative.js": "/*---\nnegative:\n  phase: runtime\n  type: TypeError\n---*/ 1",
		"test/lost/code.js":     "assert((() => {}).constructor('return 1')())",
		"test/hang/forever.js":  "for (;;);",
	})
	expect(t, nil, []string{"-strict", "-failures", root, "pass", "fail/"},
		"pass 3 5 5 (100.0%) 5 (100.0%) 5 (100.0%) 0", "fail 0 3 0 (0.0%) 0 (0.0%) 0 (0.0%) 0",
		"FAIL fail/assert.js [script,module,esbuild] Test262Error: untrue")
	expect(t, nil, []string{"-modes=goja", root, "pass", "-pass/module"}, "total 3 4 4 (100.0%) 0")
	expect(t, nil, []string{"-eval", "-modes=script", root, "pass"}, "total 7 1 1 (100.0%) 0")
	expect(t, errRegression, []string{"-modes=script", root, "lost"}, "REGRESSION lost/code.js [script] EvalError")
	expect(t, nil, []string{"-modes=script", "-failures", "-timeout=100ms", root, "hang"}, "FAIL hang/forever.js [script] timeout")
}

func TestWPT(t *testing.T) {
	root := checkout(t, map[string]string{
		"url/resources/urltestdata.json": `["a comment", {"input": "b", "base": "http://a/", "href": "http://a/b"},
			{"input": "http://[", "base": null, "failure": true}, {"input": "http://a", "base": null, "host": "b"}]`,
		"url/resources/setters_tests.json": `{"comment": [""], "port": [{"href": "http://a", "new_value": "1", "expected": {"host": "a:1"}}]}`,
		"resources/testharness.js": `const tests = []; let finish
			function test(fn, name) { tests.push({name, status: fn() ? 0 : 1, message: "untrue"}) }
			function add_completion_callback(fn) { finish = fn }
			function done() { finish(tests, {status: 0}) }`,
		"web/two.js":     "const two = 2",
		"web/one.any.js": "// META: script=two.js\ntest(() => two === 2, 'good'); test(() => false, 'bad')",

		"more/data.txt":      "hello",
		"more/a.worker.js":   "importScripts('/resources/testharness.js');\nimportScripts('../web/two.js');\ntest(() => two === 2)",
		"more/strict.any.js": "// a comment\n'use strict'; test(function () { return !this })",
		"more/parts.any.js":  "// META: variant=?1\n// META: variant=?2\ntest(() => location.search === '?1', location.search)",
		"more/fetch.any.js":  "const text = await (await fetch('data.txt')).text(); test(() => text === 'hello')",
	})
	expect(t, nil, []string{"-wpt", root, "url/resources/set"}, "setters_tests.json: 1 of 1")
	expect(t, errFailures, []string{"-wpt", "-failures", root, "url", "web"},
		`urltestdata.json: 2 of 3 FAIL ["http://a",null]: host is "a", not "b"`, "one.any.js: 1 of 2 FAIL bad: untrue")
	expect(t, errFailures, []string{"-wpt", "-failures", root, "more"}, "parts.any.js: 1 of 2 FAIL ?2: untrue", "total: 4 of 5")
}
