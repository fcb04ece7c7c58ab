package inspect

import (
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// What values look like is tested against Node's recorded output, in test/api/testdata/node/console.

func newRealm(t testing.TB) *realm.Realm {
	r := realm.New(realm.NewCatalog(Library))
	if err := r.VM.Set("util", r.Library(Library.Name)); err != nil {
		t.Fatal(err)
	}
	return r
}

func eval(t testing.TB, r *realm.Realm, code string) goja.Value {
	t.Helper()
	v, err := realmtest.Run(r.VM, code)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	return v
}

func TestExports(t *testing.T) {
	for code, want := range map[string]string{
		`util.format()`:                "",
		`util.format("%s=%d", "a", 1)`: "a=1",
		`util.formatWithOptions({colors: true}, "%d %O", 1, 2, 3)`:                 "1 \x1b[33m2\x1b[39m \x1b[33m3\x1b[39m",
		`util.formatWithOptions({numericSeparator: true}, "%d", 12345)`:            "12_345",
		`try { util.formatWithOptions() } catch (e) { e.code }`:                    "ERR_INVALID_ARG_TYPE",
		`try { util.stripVTControlCharacters(1) } catch (e) { e.code }`:            "ERR_INVALID_ARG_TYPE",
		`try { util.inspect.defaultOptions = 1 } catch (e) { e.code }`:             "ERR_INVALID_ARG_TYPE",
		`util.stripVTControlCharacters("\x1b[38;5;196ma\x1b[0m\x1b[?25l\x9b1mb")`:  "ab",
		`util.stripVTControlCharacters("\x1b]8;;http://a/\x07link\x1b]8;;\x1b\\")`: "link",
		`util.stripVTControlCharacters("\x1b7a\x1b[")`:                             "a\x1b[",
		`util.inspect(1, {stylize: (text, style) => style + ":" + text})`:          "number:1",
		`Object.prototype.value = 1; util.inspect({get a() {}})`:                   "{ a: [Getter] }",
	} {
		if got := eval(t, newRealm(t), code).String(); got != want {
			t.Errorf("%s = %q, want %q", code, got, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	const inspectChain = `var v = null; for (let i = 0; i < 100000; i++) v = link(v); util.inspect(v, {depth: null, showProxy: true})`
	for name, link := range map[string]string{
		"objects":    `next => ({next})`,
		"arrays":     `next => [next]`,
		"proxies":    `next => new Proxy({}, next ?? {})`,
		"results":    `next => ({[util.inspect.custom]: () => next})`,
		"reentrance": `next => ({[util.inspect.custom]: () => util.inspect(next)})`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRealm(t)
			if got := eval(t, r, "var link = "+link+";"+inspectChain).String(); !strings.Contains(got, "Inspection interrupted prematurely") {
				t.Errorf("no sign of the bound in %.100q", got)
			}
		})
	}
}

func TestThrowLeavesNothingOpen(t *testing.T) {
	r := newRealm(t)
	got := eval(t, r, `try { util.inspect([[{[util.inspect.custom]() { throw "mine" }}]]) } catch (e) { e }`).String()
	if nesting := stateOf(r).nesting; got != "mine" || nesting != 0 {
		t.Errorf("caught %q with %d objects open, want \"mine\" and 0", got, nesting)
	}
}

// This also fails if a new goja has a layout that engine.go does not know, since the slower routes allocate.
func TestCostFollowsOutput(t *testing.T) {
	for code, ending := range map[string]string{
		`Array(200000).fill(1)`:                               "... 199900 more items\n]",
		`new Uint8Array(200000)`:                              "... 199900 more items\n]",
		`Array(2 ** 32 - 1)`:                                  "[ <4294967295 empty items> ]",
		`Array(200000).fill(1, 5)`:                            "... 199896 more items\n]",
		`new Set(Array(50000).keys())`:                        "... 49900 more items\n}",
		`new Set(Array(50000).keys()).values()`:               "... 49900 more items\n}",
		`a = []; for (i = 1; i < 5e4; i++) a[i * 1e4] = 1; a`: "... 499490000 more items\n]",
		`new String("a".repeat(200000))`:                      "... 190000 more characters]",
	} {
		r := newRealm(t)
		v := eval(t, r, code)
		var got string
		if allocs := testing.AllocsPerRun(1, func() { got = Value(r, v) }); allocs > 10000 {
			t.Errorf("%s took %v allocations", code, allocs)
		}
		if !strings.HasSuffix(got, ending) {
			t.Errorf("%s ends with %q, want %q", code, got[max(len(got)-40, 0):], ending)
		}
	}
}

func FuzzStripControls(f *testing.F) {
	for _, seed := range []string{"\x1b[31mred\x1b[0m", "\x1b]8;;x\a", "\u009b1;", "\x1b", "日本"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := stripControls(text)
		if len(got) > len(text) || !strings.ContainsAny(text, "\x1b\u009b") && got != text {
			t.Errorf("stripControls(%q) = %q", text, got)
		}
	})
}

func FuzzFormat(f *testing.F) {
	for _, seed := range []string{"%s %d", "%", "%%%", "%é%j%o", "plain"} {
		f.Add(seed)
	}
	r := newRealm(f)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		Format(r, []goja.Value{r.VM.ToValue(text), r.VM.ToValue(1)})
		escaped := r.VM.ToValue(strings.ReplaceAll(text, "%", "%%"))
		if got := Format(r, []goja.Value{escaped, r.VM.ToValue(1)}); got != text+" 1" {
			t.Errorf("with its percent signs doubled, %q gives %q", text, got)
		}
	})
}

func BenchmarkValue(b *testing.B) {
	for _, c := range []struct{ name, code string }{
		{"record", `({id: 1, name: "Ada", tags: ["a", "b"], address: {city: "London"}})`},
		{"million", `Array(1e6).fill(1)`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRealm(b)
			v := eval(b, r, c.code)
			for b.Loop() {
				Value(r, v)
			}
		})
	}
}
