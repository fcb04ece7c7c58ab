package worker

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A user's go.mod may ask for a later goja or esbuild than ours. The worker then tries,
// before it takes a job, what it relies on and they do not promise. Error messages are
// not tried: one that has changed merely keeps goja's wording.

// A probe is a script whose value is true.
type probe struct{ module, about, source string }

var probes = []probe{
	{peek.Goja, "the refusal to make code from strings", `
		[eval, Function, (async () => {}).constructor, function* () {}.constructor].every(make => {
			try { make("1") } catch (e) { return e instanceof EvalError }
		})`},
	{peek.Goja, "the form of a stack", `function f() { return new Error("x").stack }
		f().startsWith("Error: x\n    at f (script.js:1:23)")`},
	{peek.Goja, "the rewriting of the syntax tree", `
		import {sep} from "node:path"; const o = {...{sep}, n: 2 ** 3}; export default o.sep + o.n + o?.a?.message === "/8undefined"`},
	{peek.Goja, "the way in which it captures a stack", `
		const f = () => f(), message = g => { try { g() } catch (e) { return e.message } }
		message(f) === "Maximum call stack size exceeded" && message(() => [null][0].a).includes("of null")`},
	{peek.Goja, "the way in which it calls a constructor", `
		function F() { this.inner = f(); this.own = new.target } function f() { return new.target }
		new F().own === F && new F().inner === undefined`},
	{peek.Esbuild, "its helper __name", `
		const Object: number = 1, f = () => { const f = () => {}; return f.name }; export default f() + Object === "f1"`},
	{peek.Esbuild, "its helpers for using", `
		let open = true; using r = {[Symbol.dispose]() { open = false }}; open`},
	{peek.Esbuild, "its messages about decorators and return", `
		namespace N { export const d = () => {} } class A { m(@N.d x) {} } await 0; return true`},
}

// unsupported says why this build cannot run scripts, or gives "".
var unsupported = sync.OnceValue(func() string {
	if err := peek.Check(); err != nil {
		return err.Error()
	}
	if !peek.Pinned(peek.Goja) || !peek.Pinned(peek.Esbuild) {
		defer debug.FreeOSMemory() // or the garbage would count as the idle worker's, and be room for the run
	}
	return try(probes, peek.Pinned)
})

func try(probes []probe, pinned func(module string) bool) string {
	for _, p := range probes {
		if pinned(p.module) {
			continue
		}
		if done := rehearse(p.source); string(done.Value) != "true" {
			return fmt.Sprintf("this version of %s is not supported: %s has changed (%s%s); require the version in the sandbox's go.mod",
				p.module, p.about, done.Value, done.Failure.Message)
		}
	}
	return ""
}
