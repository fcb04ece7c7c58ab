package buffer

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/builtin/web/encoding"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

// What Node also does is tested against its recorded output, in test/api/testdata/node/buffer.

func newRealm() *realm.Realm {
	return realm.New(realm.NewCatalog(Library, encoding.Library, inspect.Library))
}

func run(tb testing.TB, r *realm.Realm, code string) goja.Value {
	tb.Helper()
	v, err := realmtest.Run(r.VM, code)
	if err != nil {
		tb.Fatalf("%s: %v", code, err)
	}
	return v
}

func TestBytesHaveTheEnginesBounds(t *testing.T) {
	r := newRealm()
	run(t, r, `var memory = Uint8Array.of(97, 98, 99, 100, 101, 102).buffer, big = {value: 1e6};
		var spoof = view => Object.defineProperties(view, {byteOffset: big, byteLength: big, length: big, buffer: big})`)
	views := map[string]string{
		`spoof(memory)`: "abcdef", `spoof(new Uint16Array(memory, 2, 1))`: "cd",
		`spoof(new DataView(memory, 1, 3))`: "bcd", `spoof(new Uint8Array(memory, 4))`: "ef",
	}
	var values []goja.Value
	for code, want := range views {
		v := run(t, r, code)
		if got, ok := r.Bytes(v); !ok || string(got) != want || cap(got) != len(want) {
			t.Errorf("%s: got %q (capacity %d), %v; want %q", code, got, cap(got), ok, want)
		}
		values = append(values, v)
	}
	for _, code := range []string{`"a"`, `[1]`, `null`, `Object.create(Buffer.prototype)`, `new Proxy(Buffer.alloc(1), {})`} {
		if _, ok := r.Bytes(run(t, r, code)); ok {
			t.Errorf("%s has bytes", code)
		}
	}
	run(t, r, "memory").Export().(goja.ArrayBuffer).Detach()
	for _, v := range values {
		if got, ok := r.Bytes(v); !ok || len(got) != 0 {
			t.Errorf("detached: got %q, %v", got, ok)
		}
	}
}

func TestDifferencesFromNode(t *testing.T) {
	for code, want := range map[string]string{
		`Buffer.alloc(2 ** 53 - 1)`:                     "RangeError",
		`Buffer.concat([Buffer.alloc(1)], 2 ** 53 - 1)`: "RangeError",
		`Buffer.from({length: 2 ** 53 - 1})`:            "RangeError",
		`new TextDecoder("shift_jis")`:                  "RangeError",
		`Buffer.from("abc").buffer.byteLength`:          "3", // no pool
	} {
		if got := run(t, newRealm(), "try {"+code+"} catch (e) { e.name }").String(); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

// A Go panic, such as a slice out of range, would fail this test; a script's error does not.
func TestOddArgumentsOnlyThrow(t *testing.T) {
	calls := run(t, newRealm(), `
		const odd = [undefined, null, -1, 0, 1, 3, 99, 0.5, NaN, -Infinity, Infinity, 1e300, "", "é", "ucs2", 1n, Symbol(), {}, [],
			Buffer.alloc(0), Buffer.alloc(3), new DataView(new ArrayBuffer(1))];
		let seed = 1, calls = 0;
		const pick = () => odd[(seed = seed * 48271 % 2147483647) % odd.length];
		for (const owner of [Buffer, Buffer.prototype]) for (const name of Object.keys(owner)) for (let i = 0; i < 150; i++) {
			try { owner[name].call(i % 8 ? Buffer.alloc(i % 11) : pick(), pick(), pick(), pick(), pick()); calls++ } catch {}
		}
		calls`).ToInteger()
	if calls < 500 {
		t.Errorf("only %d calls succeeded", calls)
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		r := newRealm()
		source = realm.Embedded(files, "buffer.js", "buffer")
		b.StartTimer()
		r.Library("buffer")
	}
}

func BenchmarkMegabyteRoundTrip(b *testing.B) {
	for _, name := range []string{"utf8", "base64", "hex"} {
		b.Run(name, func(b *testing.B) {
			r := newRealm()
			run(b, r, `var data = Buffer.from("päckchen ".repeat(1e5)), name = "`+name+`"`)
			for b.Loop() {
				run(b, r, `Buffer.from(data.toString(name), name)`)
			}
		})
	}
}
