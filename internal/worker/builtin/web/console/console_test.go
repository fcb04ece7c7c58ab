package console

import (
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// What goes to stdout is tested against Node's recorded output, in test/api/testdata/node/console.

// newRealm gives a realm whose clock all but stands still.
func newRealm(stdout, stderr *strings.Builder) *realm.Realm {
	r := realm.New(realm.NewCatalog(Library, inspect.Library))
	r.AddScript("main.js", firstColumn{})
	r.Begin(&wire.Job{OutputSize: 1 << 20, ClockStep: 100 * 365 * 24 * time.Hour}, loop.Host{Send: func(m wire.Message) {
		if output, _ := m.(*wire.Output); output.Stderr {
			stderr.Write(output.Text)
		} else {
			stdout.Write(output.Text)
		}
	}})
	return r
}

func TestStreams(t *testing.T) {
	for _, c := range []struct{ code, stdout, stderr string }{
		{`console.log(1); console.info(2); console.debug(3); console.dir(4)`, "1\n2\n3\n4\n", ""},
		{`console.warn("%d", 1); console.error({a: 1})`, "", "1\n{ a: 1 }\n"},
		{`console.group("g"); console.error("a\nb")`, "g\n", "  a\n  b\n"},
		{`console.assert(1, "no"); console.assert()`, "", "Assertion failed\n"},
		{`console.assert(0, "a %s", "b"); console.assert(0, {a: 1})`, "", "Assertion failed: a b\nAssertion failed { a: 1 }\n"},
		{"function f() { console.trace('%d', 1) }\nf()", "", "Trace: 1\n    at f (main.js:1:1)\n    at main.js:2:1\n"},
		{`console.trace()`, "", "Trace\n    at main.js:1:1\n"},
		{`console.time(); console.timeLog(undefined, "a", [1]); console.timeEnd()`, "default: 0ms a [ 1 ]\ndefault: 0ms\n", ""},
		{`console.time("%s"); console.timeEnd("%s"); console.timeEnd("%s")`, "%s: 0ms\n", "Warning: No such label '%s' for console.timeEnd()\n"},
		{`console.time("a"); console.time("a")`, "", "Warning: Label 'a' already exists for console.time()\n"},
		{`console.countReset("a")`, "", "Warning: Count for 'a' does not exist\n"},
		{`try { console.count(Symbol()) } catch (e) { console.log(e.name) }`, "TypeError\n", ""},
		{`console.log = 1; try { console.count() } catch (e) { console.info(e.message) }`, "console.log is not a function\n", ""},
	} {
		var stdout, stderr strings.Builder
		if _, err := realmtest.RunFile(newRealm(&stdout, &stderr).VM, "main.js", c.code); err != nil {
			t.Errorf("%s: %v", c.code, err)
		}
		if stdout.String() != c.stdout || stderr.String() != c.stderr {
			t.Errorf("%s\nprinted %q and %q\nwant    %q and %q", c.code, &stdout, &stderr, c.stdout, c.stderr)
		}
	}
}

func TestDurationText(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0:                                     "0ms",
		1500 * time.Microsecond:               "1.5ms",
		999 * time.Millisecond:                "999ms",
		1200 * time.Millisecond:               "1.200s",
		61*time.Second + 5*time.Millisecond:   "1:01.005 (m:ss.mmm)",
		time.Hour + time.Minute + time.Second: "1:01:01.000 (h:mm:ss.mmm)",
	} {
		if got := durationText(d); got != want {
			t.Errorf("durationText(%v) = %q, want %q", d, got, want)
		}
	}
}

// BenchmarkFirstLog includes loading both libraries, but not making the realm.
func BenchmarkFirstLog(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		var out strings.Builder
		r := newRealm(&out, &out)
		b.StartTimer()
		r.Call(r.Intrinsic("console.log"), r.VM.GlobalObject(), r.VM.ToValue("answer"), r.VM.ToValue(42))
	}
}

// firstColumn is a script in which everything is at the start of its line.
type firstColumn struct{ realm.Script }

func (firstColumn) Position(line, _ int) (int, int) { return line, 1 }
