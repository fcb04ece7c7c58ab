package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func TestIntegersSurviveARoundTrip(t *testing.T) {
	for text, big := range map[string]bool{
		"9007199254740991": false, "9007199254740992": false, "9007199254740993": true, "-9007199254740993": true,
		"1152921504606846976": true, "1152921504606847000": true, "100000000000000000000": false, "1000000000000000000000": true,
	} {
		vm := goja.New()
		v, err := Decode(vm, text)
		if err != nil {
			t.Fatal(err)
		}
		if back, _, _ := Encode(vm, v, 100, DrainAll); string(back) != text || goja.IsBigInt(v) != big {
			t.Errorf("%s came back as %s; BigInt: %t", text, back, goja.IsBigInt(v))
		}
	}
}

func TestLargeFirstElementsReserveNoRoom(t *testing.T) {
	vm := goja.New()
	v, err := vm.RunString(`Array.from({length: 4096}, (_, i) => i < 256 ? "x".repeat(1000) : 0)`)
	if err != nil {
		t.Fatal(err)
	}
	if text, _, err := Encode(vm, v, 1<<30, DrainAll); err != nil || cap(text) > 3*len(text) {
		t.Errorf("%d bytes took %d: %v", len(text), cap(text), err)
	}
}

// agree runs code with our JSON and with the engine's, unless that fails.
func agree(t *testing.T, code, text string) {
	var results []string
	for _, vm := range []*goja.Runtime{goja.New(), realm.New(realm.NewCatalog(Library)).VM} {
		_ = vm.Set("text", text)
		v, err := realmtest.Run(vm, code)
		if err != nil && results == nil && text != "" {
			return // on numbers that are out of range
		} else if err != nil {
			t.Fatal(err)
		}
		results = append(results, v.String())
	}
	// The engine loses lone surrogates.
	if results[0] != results[1] && !mayBeLossy(results[0]) {
		t.Errorf("%s, with %q\ngave %s; the engine gives %s", code, text, results[1], results[0])
	}
}

func TestStringifyAgreesWithTheEngine(t *testing.T) {
	for _, value := range []string{
		`{b: 1, 2: 1, a: {1: 1, 0: 0}, "": 1, é: 1}`, `Object.freeze({a: 1})`, `Object.defineProperty({a: 1}, "b", {value: 2})`,
		`{a: 1, get b() { delete this.c; this.d = 1; return 2 }, c: 3}`, `Object.create({inherited: 1})`, `new (class { a = 1; #b = 2; [Symbol()] = 3 })`,
		`(o => o = {a: {toJSON() { delete o.b; o.c = {e: 1}; o.d = 4 }}, b: 2, c: 3})()`,
		`(o => o = {a: {toJSON() { Object.defineProperty(o, "b", {get: () => 9}) }}, b: 2})()`,
		`JSON.parse(JSON.stringify(Array.from({length: 3000}, (_, i) => ({["k" + i % 7]: "v" + i % 600, __proto__: null}))))`,
		`Object.getPrototypeOf(JSON.parse('{"__proto__": 1}')) === Object.prototype`,
	} {
		agree(t, "JSON.stringify("+value+")", "")
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0,1e400,0.5e-9,true,null],"__proto__":{"toJSON":1},"a":2,"1":""}`, `"\ud83d\ude00\ud800é\u0000\/"`,
		`[1,]`, `01`, `{"a" 1}`, `"\x"`, `123456789012345678901234567890`, "\t[ ]\r\n", `tru`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		vm := goja.New()
		v, err := Decode(vm, text)
		if syntax, ok := errors.AsType[*SyntaxError](err); ok && syntax.TooDeep {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("%q: encoding/json disagrees with %v", text, err)
		}
		if err != nil {
			return
		}
		agree(t, "JSON.stringify(JSON.parse(text), null, text.length % 3)", text)
		once, _, err := Encode(vm, v, 1<<30, DrainAll)
		if err != nil || !json.Valid(once) || !utf8.Valid(once) {
			t.Fatalf("%q became %q, %v", text, once, err)
		}
		if v, err = Decode(vm, string(once)); err != nil {
			t.Fatal(err)
		}
		if twice, _, _ := Encode(vm, v, 1<<30, DrainAll); !bytes.Equal(once, twice) {
			t.Errorf("%q became %q, and then %q", text, once, twice)
		}
	})
}
