package url

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
	"github.com/sandbox/sandbox/internal/worker/repair/regexps"
)

// What agrees with Node is tested against its recorded output, in test/api/testdata/node/url.

func newRealm() *realm.Realm { return realm.New(realm.NewCatalog(Library, regexps.Library)) }

func TestDeparturesFromNode(t *testing.T) {
	const tooLong = "must not be longer than 64 KiB"
	for code, want := range map[string]string{
		`new URL("http://a" + long)`:                   tooLong,
		`new URL("x://" + long)`:                       tooLong,
		`new URL(long, "http://a")`:                    tooLong,
		`new URL("a", "http://a" + long)`:              tooLong,
		`new URL("http://a").username = "?" + long`:    tooLong,
		`new URL("http://a/?" + long).search.length`:   "80001",
		`url.fileURLToPath("file:///", {windows: 1})`:  `"windows" is not supported`,
		`url.resolve("s3://bucket/key/x", "/another")`: "s3://bucket/another", // Node drops the host
	} {
		r := newRealm()
		r.Put(r.VM.GlobalObject(), "url", r.BuiltinModule("url"))
		got, err := realmtest.Run(r.VM, `const long = "/a".repeat(40000); try {`+code+`} catch (e) { e.message }`)
		if err != nil || !strings.Contains(got.String(), want) {
			t.Errorf("%s: got %.80v, %v; want %q", code, got, err, want)
		}
	}
}

func FuzzForm(f *testing.F) {
	f.Add("a=1&&b=%zz+%F0%9F&=%")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (names, values []string) {
			for name, value := range formPairs(text) {
				names, values = append(names, name), append(values, value)
			}
			return names, values
		}
		if !utf8.ValidString(text) {
			return
		}
		names, values := read(text)
		if n, v := read(serializeForm(names, values)); !slices.Equal(n, names) || !slices.Equal(v, values) {
			t.Errorf("%q, %q came back as %q, %q", names, values, n, v)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("//u:p@é_a.example:80/../a b?c#d", "https://[::1]/", uint8(5), "0x7f.1:2")
	f.Add("/C|/..", "file:///", uint8(8), "//")
	f.Fuzz(func(t *testing.T, input, base string, field uint8, value string) {
		p := newParser()
		fields := p.resolve(input, base)
		if fields == nil {
			return
		}
		if p.set(fields[0], fieldNames[int(field)%len(fieldNames)], value) == nil {
			t.Errorf("%q does not parse again", fields[0])
		}
	})
}

func BenchmarkFirstUse(b *testing.B) {
	for _, part := range parts {
		b.Run(part.Name, func(b *testing.B) {
			r := newRealm()
			natives := natives(r)
			for b.Loop() {
				r.Evaluate(&realm.Source{Text: part.Text}, natives)
			}
		})
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			r := newRealm()
			code := `{ const u = new URL("http://a"); for (let i = 0; i < ` + strconv.Itoa(n) + `; i++) u.searchParams.append("k", i); u.href }`
			for b.Loop() {
				if _, err := realmtest.Run(r.VM, code); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
