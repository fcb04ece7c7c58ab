package security

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestCPUExhaustion(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		for _, code := range []string{
			`for (let i = 1; i; i += 0.5) try { while (i) i += 0.5 } catch {} finally { continue }`,
			`/^(a+)+\1$/.test("a".repeat(60) + "!")`, // inside a built-in, where the engine cannot be interrupted
			`Array(2 ** 32 - 1).lastIndexOf(1, -2), [].lastIndexOf.call({length: 2 ** 50}, 1)`,
			`({toJSON() { for (let i = 1; i; i += 0.5); }})`,
			`throw {get message() { for (let i = 1; i; i += 0.5); }}`,
		} {
			s.expect("timeout", code, briefly)
		}
		s.expect("timeout", `for (let i = 1; i; i += 0.5);`, sandbox.WithLimits(sandbox.Limits{CPUTime: 50 * time.Millisecond}))
	})
}

func TestMemoryAndStackExhaustion(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.Limits.CPUPercent = 100 // only to be quick
		s.expect("memory", `for (const kept = []; kept.length >= 0;) kept.push("x".repeat(2 ** 22) + kept.length), kept.at(-1).indexOf("y")`)
		s.expect("memory", `new ArrayBuffer(2 ** 31).byteLength`)
		s.expect("limit", `function f() { try { f() } catch { f() } } f()`)
		s.expect("limit", `let a = []; for (let i = 0; i < 2000; i++) a = [a]; return a`)
		s.expect("limit", `"x".repeat(input + 1)`, sandbox.WithInput(s.Limits.DataSize))
	})
}

func TestOutputExhaustion(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.Limits.CPUPercent = 100
		res := s.expect("1", `const line = "x ".repeat(2 ** 15); for (let i = 0; i < 80; i++) console.log(line), console.error(line); 1`)
		if size := int64(len(res.Stdout) + len(res.Stderr)); size > s.Limits.OutputSize || !res.Truncated {
			s.Errorf("the host kept %d bytes", size)
		}
		if res := s.expect("1", `for (let i = 0; i < 300; i++) await fetch("https://example.com/" + i).catch(() => {}); 1`); len(res.Denials) != 100 {
			s.Errorf("the host kept %d denials", len(res.Denials))
		}
	})
}

func TestTimerExhaustion(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		for _, code := range []string{
			`(function f() { setTimeout(f); setTimeout(f) })()`, `(function f() { queueMicrotask(f) })()`,
			`(function f() { process.nextTick(f) })()`, `process.on("beforeExit", () => setImmediate(() => {}))`,
		} {
			s.expect("timeout or memory", code, briefly)
		}
	})
}

func TestNothingHappensPastTheDeadline(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.tripwire("late")
		// hang answers at the deadline, which is the script's last chance to act.
		s.Tools = append(s.Tools, sandbox.Tool{Name: "hang", Call: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
			<-ctx.Done()
			return json.RawMessage("1"), nil
		}})
		s.expect("timeout", `try { await tools.hang() } finally { await tools.late() }`, briefly)
		s.expect("timeout", `process.on("exit", () => tools.late()); setTimeout(tools.late, 60_000); setInterval(() => {}, 1)`, briefly)
		s.expect("1", `setTimeout(tools.late, 1); return 1`)
	})
}
