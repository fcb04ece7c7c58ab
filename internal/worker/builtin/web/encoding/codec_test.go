package encoding

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"
)

func FuzzCodecs(f *testing.F) {
	for _, seed := range []string{"", "YQ==YQ", "a-_ b", "6g", "é€🌍", "\xf0\x9f\x8c", "\xed\xa0\x80\xe2\x82a", "\x3c\xd8\x0d\xdf\x3c"} {
		f.Add([]byte(seed), uint8(3))
	}
	vm := goja.New()
	f.Fuzz(func(t *testing.T, data []byte, at uint8) {
		for _, c := range []Codec{Latin1, Hex, Base64, Base64URL} {
			if got := c.Bytes(c.Text(vm, data).(goja.String)); !bytes.Equal(got, data) {
				t.Errorf("%s: %x came back as %x", c, data, got)
			}
			if got := c.Bytes(Latin1.Text(vm, data).(goja.String)); len(got) > len(data) {
				t.Errorf("%s: %q grew to %x", c, data, got)
			}
		}
		if want, _ := unicode.UTF8.NewDecoder().Bytes(data); wellFormedUTF8(data) != string(want) {
			t.Errorf("%x: got %q, want %q", data, wellFormedUTF8(data), want)
		}
		cut := min(int(at), len(data))
		for name, decode := range map[string]func([]byte, bool) (string, int, bool){
			"utf-8":  decodeUTF8,
			"utf-16": func(p []byte, stream bool) (string, int, bool) { return decodeUTF16(p, binary.LittleEndian, stream) },
		} {
			whole, _, _ := decode(data, false)
			head, held, _ := decode(data[:cut], true)
			if tail, _, _ := decode(data[cut-held:], false); head+tail != whole || !utf8.ValidString(whole) {
				t.Errorf("%s: %x cut at %d gave %q and %q, not %q", name, data, cut, head, tail, whole)
			}
		}
	})
}
