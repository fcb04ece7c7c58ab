package locale

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"EN-us", "zh-hant-TW", "de-1996-u-kn-true-co-phonebk-x-a", "es-419-t-en", "en_US", "en-u", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tag, ok := parse(text)
		if !ok || len(tag.String()) > maxTagLength {
			return
		}
		if again, ok := parse(tag.String()); !ok || again.Base() != tag.Base() {
			t.Errorf("%q reads as %q, which reads as %q", text, tag, again)
		}
	})
}
