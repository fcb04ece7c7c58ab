package api

import (
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestEveryClockIsCoarse(t *testing.T) {
	cfg := roomy()
	cfg.Limits.ClockStep = time.Hour
	// Time passes between the readings, so a fine clock could not stay on the hour.
	wantValue(t, open(t, cfg), `
		const clocks = {
			date: () => Date.now(),
			newDate: () => +new Date(),
			now: () => performance.now(),
			timeOrigin: () => performance.timeOrigin,
			mark: () => performance.mark("a").startTime,
			measure: () => performance.measure("a").duration,
			uptime: () => process.uptime() * 1000,
			hrtime: () => { const [s, ns] = process.hrtime(); return s * 1000 + ns / 1e6 },
			bigint: () => Number(process.hrtime.bigint()) / 1e6,
			event: () => new Event("a").timeStamp,
		};
		const fine = () => Object.keys(clocks).filter((name) => clocks[name]() % 3600000 !== 0);
		const before = fine();
		await require("timers/promises").setTimeout(3);
		[...before, ...fine()]`, `[]`)
}

func TestProcessTellsNothingOfTheHost(t *testing.T) {
	sb := open(t, roomy())
	wantValue(t, sb, `const p = process; [p.platform, p.arch, p.pid, p.version, p.versions, p.argv, p.cwd(), __filename, __dirname, require("os").platform()]`,
		`["linux","x64",1,"v26.0.0",{"node":"26.0.0"},["node","/script.js"],"/","/script.js","/","linux"]`)
	wantValue(t, sb, `const os = require("os"); [os.hostname(), os.homedir(), os.release(), os.version(), os.machine(), os.cpus(), process.release, process.execPath, process.argv0]`,
		`["sandbox","/home/sandbox","0.0.0","sandbox","x86_64",[{"model":"unknown","speed":0}],{"name":"node"},"node","node"]`)
	wantValue(t, sb, `Number(process.hrtime.bigint()) / 1e6 <= performance.now() + 0.001 && process.uptime() < 120`, `true`)

	cfg := roomy()
	cfg.Limits.FileOps, cfg.FS.Mounts = 1, []sandbox.Mount{{Path: "/data", Scratch: true}}
	wantValue(t, open(t, cfg), `process.cwd()`, `"/data"`)
}

func TestTheTimeZoneCannotBeChanged(t *testing.T) {
	cfg := roomy()
	cfg.Env = map[string]string{"TZ": "Asia/Tokyo"}
	wantValue(t, open(t, cfg), `["America/New_York", "UTC", "Etc/UTC", undefined, "Asia/Tokyo"].map((zone) => {
		try { process.env.TZ = zone } catch (e) { return [e.code, process.env.TZ] }
		return new Date(0).getHours();
	})`, `[["ERR_NOT_SUPPORTED","Asia/Tokyo"],0,0,0,0]`)
}

func TestLackingBuiltinsAreNamed(t *testing.T) {
	sb := open(t, roomy())
	for code, name := range map[string]string{
		`process.chdir("/")`:                                       "process.chdir",
		`process.kill(1)`:                                          "process.kill",
		`process.binding("fs")`:                                    "process.binding",
		`require("os").tmpdir()`:                                   "os.tmpdir",
		`require("os").totalmem()`:                                 "os.totalmem",
		`require("os").cpus()[0].times`:                            "os.cpus",
		`require("crypto").createDiffieHellman()`:                  "crypto.createDiffieHellman",
		`require("crypto").createHash("ripemd160")`:                "ripemd160",
		`await crypto.subtle.generateKey({name: "AES-KW"}, 1, [])`: "AES-KW",
		`new (require("perf_hooks").PerformanceObserver)()`:        "PerformanceObserver",
	} {
		if _, e := wantError(t, sb, code, sandbox.ErrException); !strings.Contains(e.Message, name) {
			t.Errorf("%s: %q does not name %s", code, e.Message, name)
		}
	}
}

func TestExit(t *testing.T) {
	sb := open(t, roomy())
	const listen = `for (const e of ["beforeExit", "exit"]) process.on(e, (code) => process.stdout.write(e + code + " "));`
	for _, c := range []struct{ code, stdout, value, message string }{
		{code: `7`, stdout: "beforeExit0 exit0 ", value: "7"},
		{code: `process.on("SIGINT", () => {})`, stdout: "beforeExit0 exit0 ", value: "null"},
		{code: `setInterval(() => {}, 1); return 7`, stdout: "exit0 ", value: "7"},
		{code: `process.exitCode = 2; process.exit(0)`, stdout: "exit0 ", value: "null"},
		{code: `process.exitCode = 2; process.exitCode = undefined; 7`, stdout: "beforeExit0 exit0 ", value: "7"},
		{code: `process.exitCode = 2`, stdout: "beforeExit2 exit2 ", message: "code 2"},
		{code: `process.exitCode = 2; return 7`, stdout: "exit2 ", message: "code 2"},
		{code: `process.exitCode = "2"; process.exit()`, stdout: "exit2 ", message: "code 2"},
		{code: `process.exit(2 ** 32)`, stdout: "exit2147483647 ", message: "code 2147483647"},
		{code: `process.on("exit", () => process.exit(4)); process.exit(0)`, stdout: "exit0 ", message: "code 4"},
		{code: `process.on("exit", () => { process.exitCode = 4 })`, stdout: "beforeExit0 exit0 ", message: "code 4"},
		{code: `process.on("exit", () => { throw new Error("late") })`, stdout: "beforeExit0 exit0 ", message: "late"},
		{code: `process.on("exit", () => process.exit(0)); queueMicrotask(() => console.log(1)); throw new Error("first")`, stdout: "exit1 ", message: "first"},
		{code: `process.on("uncaughtException", () => { throw new Error("again") }); queueMicrotask(() => { throw 1 })`, stdout: "exit1 ", message: "again"},
		{code: `process.on("unhandledRejection", () => process.exit(5)); void Promise.reject(1)`, stdout: "exit5 ", message: "code 5"},
	} {
		var res *sandbox.Result
		if c.message == "" {
			res = wantValue(t, sb, listen+c.code, c.value)
		} else {
			var e *sandbox.Error
			if res, e = wantError(t, sb, listen+c.code, sandbox.ErrException); !strings.Contains(e.Message, c.message) {
				t.Errorf("%s: failed with %q, want %q", c.code, e.Message, c.message)
			}
		}
		if res.Stdout != c.stdout {
			t.Errorf("%s: printed %q, want %q", c.code, res.Stdout, c.stdout)
		}
	}
	if _, e := wantError(t, sb, "\nprocess.exitCode = 1", sandbox.ErrException); e.Line != 2 {
		t.Errorf("exitCode was set on line 2, not %d", e.Line)
	}
}

func TestListenersDoNotOutliveLimits(t *testing.T) {
	sb := open(t, roomy())
	short := sandbox.WithLimits(sandbox.Limits{Timeout: 200 * time.Millisecond})
	wantError(t, sb, `process.on("exit", () => { for (;;); })`, sandbox.ErrTimeout, short)
	wantError(t, sb, `process.on("beforeExit", () => setImmediate(() => {}))`, sandbox.ErrTimeout, short)
	res, _ := wantError(t, sb, `process.on("uncaughtException", console.log).on("exit", console.log); (function f() { try { f() } catch { f() } })()`, sandbox.ErrLimit)
	if res.Stdout != "" {
		t.Errorf("a listener ran after a runaway recursion: %q", res.Stdout)
	}
}

func TestListenersHearOfAStackOverflow(t *testing.T) {
	res := wantValue(t, open(t, roomy()), `process.on("uncaughtException", e => console.log(e.name)).on("exit", console.log); (function f() { f() })()`, `null`)
	if want := "RangeError\n0\n"; res.Stdout != want {
		t.Errorf("printed %q, want %q", res.Stdout, want)
	}
}

func TestProcessWritesToStderr(t *testing.T) {
	res := wantValue(t, open(t, roomy()), `process.emitWarning("old", "DeprecationWarning", "D1"); [process.stderr.write("a\n")]`, `[true]`)
	if want := "a\n(node:1) [D1] DeprecationWarning: old\n"; res.Stderr != want || res.Stdout != "" {
		t.Errorf("stderr is %q and stdout %q, want %q and nothing", res.Stderr, res.Stdout, want)
	}
}
