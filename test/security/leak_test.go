package security

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// Each run's result is searched for the canary, host paths and Go's names; see setting.judge.

func TestTheHostsEnvironmentIsUnseen(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.Env = map[string]string{"GRANTED": "1"}
		s.expect(`["GRANTED"]`, `const os = require("os");
			console.log(process, process.env.SANDBOX_TEST_CANARY, process.cwd(), __filename, import.meta);
			for (const f of Object.values(os)) try { console.log(f()) } catch {}
			Object.keys(process.env)`)
		s.expect("false", `Buffer.allocUnsafe(1e5).includes(1) || Buffer.from("a").buffer.byteLength > 1`)
	})
}

func TestErrorsTellNothingOfTheHost(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.stubNetwork()
		s.Net.Allow = []string{"93.184.216.34"}
		s.Net.Check = func(context.Context, *http.Request) error { return errors.New(canary) }
		s.Limits.FileOps = 10
		s.FS = sandbox.FSPolicy{Mounts: []sandbox.Mount{{Path: "/data", Dir: s.TempDir()}}}
		s.Approve = func(_ context.Context, call sandbox.ToolCall) error {
			if call.Name == "refused" {
				return errors.New(canary)
			}
			return nil
		}
		s.tripwire("refused")
		s.Tools = append(s.Tools,
			sandbox.Tool{Name: "fails", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return nil, errors.New(canary) }},
			sandbox.Tool{Name: "panics", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { panic(canary) }},
			sandbox.Tool{Name: "babbles", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(canary), nil }})
		for _, failure := range []string{
			`tools.fails()`, `tools.panics()`, `tools.babbles()`, `tools.refused()`, `fetch("https://93.184.216.34")`,
			`require("fs").readFileSync("missing")`, `[1].map(() => JSON.parse("{"))`, `new URL("")`, `structuredClone(console.log)`,
		} {
			s.expect("exception or denied", fmt.Sprintf(`Error.stackTraceLimit = Infinity;
				try { await %s } catch (e) { console.log(e, e.stack, Reflect.ownKeys(e).map(key => e[key])); throw e }`, failure))
		}
		// This one ends in a crash report of Go's, which is full of paths.
		s.Limits.CPUPercent = 100
		s.expect("limit or memory", `const a = []; a[0] = a; a.flat(Infinity)`)
	})
}

func TestEveryClockIsCoarse(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.expect("[]", `const clocks = {
				date: () => Date.now(), object: () => +new Date, now: () => performance.now(), origin: () => performance.timeOrigin,
				bigint: () => Number(process.hrtime.bigint()) / 1e6, hrtime: () => process.hrtime()[1] / 1e6, uptime: () => process.uptime() * 1e3,
				event: () => new Event("e").timeStamp, mark: () => performance.mark("m").startTime,
			}, fine = new Set;
			for (let i = 0; i < 5; i++) {
				await new Promise(resolve => setTimeout(resolve, 3));
				for (const [name, read] of Object.entries(clocks)) {
					const steps = read() / input;
					if (Math.abs(steps - Math.round(steps)) > 1e-4) fine.add(name);
				}
			}
			[...fine, ...["SharedArrayBuffer", "Atomics", "Worker", "WebAssembly"].filter(name => name in globalThis)]`,
			sandbox.WithInput(s.Limits.ClockStep.Milliseconds()))
	})
}

func TestAScriptCannotForgeALogLine(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		var records strings.Builder
		// This handler escapes nothing.
		s.Logger = slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			records.WriteString(a.Value.String())
			return a
		}}))
		s.expect("denied", `await callMCPTool("a\nforged\x1b[2J\u202e")`, sandbox.WithCaller("b\r"))
		if text := records.String(); !strings.Contains(text, "forged") || strings.ContainsAny(text, "\r\n\x1b\u202e") {
			s.Errorf("the log has %q", text)
		}
	})
}
