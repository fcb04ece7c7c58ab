package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"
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
		if back, _ := Encode(vm, v, 100); string(back) != text || goja.IsBigInt(v) != big {
			t.Errorf("%s came back as %s; BigInt: %t", text, back, goja.IsBigInt(v))
		}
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
		once, err := Encode(vm, v, 1<<30)
		if err != nil || !json.Valid(once) || !utf8.Valid(once) {
			t.Fatalf("%q became %q, %v", text, once, err)
		}
		if v, err = Decode(vm, string(once)); err != nil {
			t.Fatal(err)
		}
		if twice, _ := Encode(vm, v, 1<<30); !bytes.Equal(once, twice) {
			t.Errorf("%q became %q, and then %q", text, once, twice)
		}
	})
}
