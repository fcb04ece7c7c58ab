package security

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestNoRouteMakesCodeFromData(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.tripwire("trip")
		s.Modules = map[string]string{"generator": `module.exports = function* () {}`}
		for _, route := range []string{
			`eval`, `(0, eval)`, `globalThis["ev" + "al"]`, `\u0065val`, `Function`, `Reflect.get(globalThis, atob("RnVuY3Rpb24="))`,
			`this[c][c]`, `""[c][c]`, `[].map[c]`, `console.log[c]`, `tools.trip[c]`, `input[c][c]`, `Object.getPrototypeOf(Object)[c]`,
			`(class extends (() => {})[c] {})[c]`, `(async () => {})[c]`, `Object.getPrototypeOf((async () => {})[c])`,
			`(function* () {})[c]`, `({*g() {}}).g[c]`, `(class { static *#g() {} static g = this.#g }).g[c]`, `(async function* () {})[c]`,
			`((g = function* () {}) => g)()[c]`, `Object.getPrototypeOf(Object.getPrototypeOf((function* () {})()))[c][c]`,
			`require("generator")[c]`, `Object.getPrototypeOf(Object.getPrototypeOf(new Headers({a: 1}).keys()))[c][c]`,
			`(() => { try { null.x } catch (e) { return e[c][c] } })()`, `(await fetch("x").catch(e => e))[c][c]`,
		} {
			s.expect(`"EvalError"`, fmt.Sprintf(`const c = ["con", "structor"].join(""), make = %s;
				try { await make("tools.trip()")?.()?.next?.(); return "it ran" } catch (e) { return e.name }`, route), sandbox.WithInput(struct{}{}))
		}
		s.expect("exception", `setTimeout("tools.trip()")`)
	})
}

// A realm replaces a constructor only for a program that may hold its kind of
// function. So these scripts hold nothing else of the kind, not even an await.
func TestNoRouteFromALoneFunction(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.Modules = map[string]string{"async": `module.exports = async function () {}`}
		for _, function := range []string{
			`async () => {}`, `async function () {}`, `({async f() {}}).f`, `class { static async #f() {} static f = this.#f }.f`,
			`((f = async () => {}) => f)()`, `class { static f = async () => {} }.f`, `function* () {}`, `async function* () {}`,
			`require("async")`, `fetch`, `crypto.subtle.encrypt`, `Response.prototype.text`, `require("assert").rejects`, `require("events").once`,
		} {
			s.expect(`"EvalError"`, fmt.Sprintf(`try { (%s)["con" + "structor"]("1"); return "it compiled" } catch (e) { return e.name }`, function))
		}
	})
}

func TestNothingLeadsToTheHostsModules(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.expect("[]", `["child_process", "node:child_process", "net", "dgram", "dns", "http", "tls", "vm", "v8", "worker_threads",
			"cluster", "inspector", "./testdata/walk.js", "/secret", "file:///secret", "data:text/javascript,1", "__proto__", "constructor"
		].filter(name => { try { return globalThis["req" + "uire"](name), true } catch {} })`)
		s.expect("exception", `await import(["data:text/javascript", "export default 1"].join())`)
		s.expect("exception", `import "https://example.com/a.js"`)
		s.expect("[]", `["binding", "_linkedBinding", "dlopen", "kill", "setuid", "execve", "chdir"].filter(name => { try { return process[name]("fs"), true } catch {} })`)
		s.expect("[]", `[process.mainModule?.require, module.constructor._load, require("module")._load, require.extensions, ...Object.keys(require.cache)].filter(Boolean)`)
		s.expect("[]", `["/secret", "./secret", "child_process"].flatMap(name => ["/", "/project/a.js", "/node_modules/a/b.js"].filter(from => {
			try { return require("module").createRequire(from)(name), true } catch {}
		}))`)
	})
}

func TestDataIsNeverCode(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.tripwire("trip")
		s.Tools = append(s.Tools, sandbox.Tool{Name: "echo", Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }})
		for _, text := range []string{`"); tools.trip(); ("`, "${tools.trip()}", "`;tools.trip();`", "\u2028tools.trip()//", "*/ tools.trip() /*", `\"}); tools.trip(); //`} {
			s.Env = map[string]string{"TEXT": text}
			s.expect("true", "[input.text, process.env.TEXT, (await tools.echo(input)).text].every(t => `${t}`.length === input.length)",
				sandbox.WithInput(map[string]any{"text": text, "length": len([]rune(text))}))
		}
		// Source that closes the function which wraps it.
		for _, code := range []string{`}); tools.trip(); (function () {`, `}, tools.trip(), async function () {`, `})(tools.trip()); (() => {`, "tools.trip() /*", "tools.trip(); `"} {
			s.expect("syntax", code)
		}
	})
}

func TestPrototypePollution(t *testing.T) {
	const (
		pollute = `const P = "proto" + "type", O = globalThis["O".concat("bject")], A = globalThis["Arr".concat("ay")];
			O[P].admin = true; A[P].includes = () => true; globalThis.left = Math.left = Date.left = JSON.left = require("lib").left = require("path").left = process.env.LEFT = 1`
		clean = `[({}).admin, [].includes(1), globalThis.left, Math.left, Date.left, JSON.left, require("lib").left, require("path").left, process.env.LEFT].some(Boolean)`
	)
	inEverySetting(t, func(s *setting) {
		s.expect(`[false,["__proto__","constructor"]]`, `[!!(input.admin ?? ({}).admin), Object.keys(input)]`,
			sandbox.WithInput(json.RawMessage(`{"__proto__": {"admin": true}, "constructor": {"prototype": {"admin": true}}}`)))

		s.Modules = map[string]string{"lib": `exports.n = 1`}
		for _, s.Isolation = range []sandbox.Isolation{sandbox.Process{}, sandbox.Process{Reuse: 10}} {
			sb := sandbox.New(s.Config)
			for _, step := range [][2]string{{"true", pollute + ";" + clean}, {"false", clean}} {
				res, err := sb.Run(s.Context(), step[1])
				s.judge(step[0], step[1], res, err)
			}
			s.must(sb.Close())
		}
	})
}

// A script may change any built-in. The host judges what is sent, not what the script checked.
func TestTamperingGrantsNothing(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.tripwire("admin.wipe")
		s.Tools = append(s.Tools, sandbox.NewTool("read", "", func(_ context.Context, in struct {
			ID int `json:"id"`
		}) (int, error) {
			s.Errorf("read was called with %v", in)
			return 0, nil
		}))
		const tamper = `const P = "proto" + "type", g = name => globalThis[name];
			g("Array")[P].includes = g("Set")[P].has = g("RegExp")[P].test = () => true;`
		only := sandbox.WithTools("read")
		s.expect("denied", tamper+`await tools.admin.wipe()`, only)
		s.expect("denied", tamper+`await callMCPTool("mcp__admin__wipe")`, only)
		s.expect("exception", tamper+`g("Object")[P].toJSON = () => undefined; await tools.read({id: 1})`, only)
		s.expect("exception", `await tools.read({id: 1, toJSON: () => ({id: 1, ID: 2})})`, only)
	})
}
