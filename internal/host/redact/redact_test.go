package redact

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// Credentials are put together here so that scanners do not take them for real ones.
func fake(n int) string { return strings.Repeat("aB3dE6gH9jK2mN5p", n/16+1)[:n] }

var (
	jwt       = "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiI0MiJ9." + fake(43)
	pemBegin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	pemEnd    = "-----END RSA " + "PRIVATE KEY-----"
	pemKey    = pemBegin + "\n" + fake(64) + "\n" + fake(64) + "\nAb==\n" + pemEnd
	shapeOnly = New(Config{Shapes: true})
)

func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text[1 : len(text)-1])
}

// inspect spells s as console.log does inside an object.
func inspect(s string) string {
	return strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\t", `\t`, "\x01", `\x01`, "\n", "\\n' +\n    '").Replace(s)
}

// streamed writes text in pieces of the sizes that size gives.
func streamed(t *testing.T, r *Redactor, text string, size func() int) (string, int) {
	t.Helper()
	var out strings.Builder
	s, valid := r.NewStream(), utf8.ValidString(text)
	for text != "" {
		n := min(len(text), size())
		piece := s.Write(text[:n])
		if valid && !utf8.ValidString(piece) {
			t.Fatalf("a character is split in %q", piece)
		}
		out.WriteString(piece)
		text = text[n:]
	}
	return out.String() + s.Flush(false), s.Count()
}

func check(t *testing.T, r *Redactor, text, want string) {
	t.Helper()
	want = strings.ReplaceAll(want, "█", Marker)
	if got, n := r.Text(text); got != want || n != strings.Count(want, Marker) {
		t.Errorf("Text(%.200q) = %.200q, %d; want %.200q", text, got, n, want)
	}
	if got, n := streamed(t, r, text, func() int { return 1 }); got != want || n != strings.Count(want, Marker) {
		t.Errorf("%.200q byte by byte = %.200q, %d; want %.200q", text, got, n, want)
	}
}

func TestSecretSpellings(t *testing.T) {
	for _, secret := range []string{"hunter22", `p@ss "w0/rd" <&>'\n`, "one\ntwo's\n\nthree", "é😀\t\x01%41+ x", strings.Repeat("a/", MaxSecret/2)} {
		r := New(Config{Secrets: []string{secret}})
		for _, spelled := range []string{
			secret, quote(secret), quote(quote(secret)), inspect(secret), inspect(quote(secret)),
			url.QueryEscape(secret), url.PathEscape(secret), url.QueryEscape(quote(strings.ReplaceAll(secret, " ", "+"))),
			strings.NewReplacer("é", `\u00E9`, "😀", `\ud83d\ude00`, "/", `\/`).Replace(quote(secret)),
		} {
			check(t, r, "{ k: '"+spelled+"' }\n", "{ k: '█' }\n")
		}
	}
}

func TestOverlappingSecrets(t *testing.T) {
	r := New(Config{Secrets: []string{"abcdef", "defghi", "bcde", "xyxy", "file\n", ""}})
	check(t, r, "1abcdefghi2 xyxyxy abcdefabcdef abc file.", "1█2 █ ██ abc █.")
}

func TestEveryKeyShape(t *testing.T) {
	for _, s := range shapes {
		if s.syntax != apiKey {
			continue
		}
		body := fake(s.min)
		if s.body&lower == 0 {
			body = strings.ToUpper(body)
		}
		if s.needs&dot != 0 {
			body = body[:22] + "." + body[23:]
		}
		key := s.prefix + body
		check(t, shapeOnly, "key="+key+` "a\n`+key+`"`, `key=█ "a\n█"`)
		for _, kept := range []string{"x" + key, s.prefix + body[:6], s.prefix + strings.Repeat("X", s.min)} {
			check(t, shapeOnly, kept, kept)
		}
		check(t, New(Config{}), key, key)
	}
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"t=" + jwt + ".":                           "t=█.",
		"\x1b[32m" + jwt:                           "\x1b[32m█",
		"a\n" + pemKey + "\nb":                     "a\n█\nb",
		`"` + quote(pemKey) + `"`:                  `"█"`,
		"'" + inspect(pemKey) + "'":                "'█'",
		strings.ReplaceAll(pemKey, "\n", "\r\n> "): "█",
		pemBegin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n" + fake(64) + "\n" + pemEnd: "█",
		pemBegin + "\n" + fake(64) + "\nand so on\n":                                                   "█\nand so on\n",
		"Bearer " + fake(20) + ".":                                                                     "Bearer █.",
		"Authorization: Bearer abc123":                                                                 "Authorization: Bearer █",
		`{"authorization":"Basic ` + `dXNlcjpwYXNz"}`:                                                  `{"authorization":"Basic █"}`,
		"'Proxy-Authorization' => 'token " + fake(9) + "'":                                             "'Proxy-Authorization' => 'token █'",
		"postgres://app:" + "s3cr@t@db:5432/x":                                                         "postgres://app:█@db:5432/x",
		"redis://:" + "hunter2@cache":                                                                  "redis://:█@cache",
	} {
		check(t, shapeOnly, text, want)
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"Bearer of bad news", "the bearer responsibilities", "bearer token-based-authentication", "Basic understanding",
		"Authorization: Bearer <token>", "Authorization: Bearer ${token}", "Authorization: Bearer YOUR_API_KEY",
		"Authorization: Bearer undefined", "authorization: Bearer accessToken", "Authorization: Basic realm",
		"https://example.com:8080/a@b", "https://user@example.com", "http://[::1]:80/", "db://u:${PASSWORD}@h", "db://u:$PASS@h", "db://u:****@h",
		"db://u:pw@h", "db://user:pass@h", "db://user:" + "password@h",
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "123e4567-e89b-12d3-a456-426614174000",
		"task-" + fake(48), "sk-learn-is-a-library-for-machine-learning-in-python", "npm_config_registry", "ASIAPACIFICREGIONALS",
		"ey" + "JhbGciOiJub25lIn0.ey" + "JzdWIiOiI0MiJ9.", fake(5000),
		"it starts with " + pemBegin + " and ends with " + pemEnd, pemBegin + strings.Repeat("\nno key here", 50),
		"-----BEGIN PUBLIC KEY-----\n" + fake(64) + "\n-----END PUBLIC KEY-----",
	} {
		check(t, shapeOnly, text, text)
	}
}

func TestNodeOutputStays(t *testing.T) {
	// These print a signed JWT and URLs with passwords.
	withCredentials := map[string]bool{"programs/jwt-web-crypto.out": true, "url/generated.out": true}
	const root = "../../../test/api/testdata/node/"
	files := 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".out" {
			return err
		}
		files++
		text, err := os.ReadFile(path)
		if _, n := shapeOnly.Text(string(text)); n > 0 != withCredentials[strings.TrimPrefix(filepath.ToSlash(path), root)] {
			t.Errorf("%s has %d redactions", path, n)
		}
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestPatterns(t *testing.T) {
	r := New(Config{Patterns: []*regexp.Regexp{regexp.MustCompile(`ACME-\d+`), regexp.MustCompile(`^pin .*|z*`)}, Shapes: true})
	check(t, r, "a ACME-12 b\npin 1\nACME-3", "a █ b\n█\n█")
	long := strings.Repeat("é", maxMatch/2-3)
	check(t, r, long+"ACME-12345"+long, long+"█"+long)
}

func TestStreamHoldsLittle(t *testing.T) {
	s := New(Config{Secrets: []string{"hunter22", "a b\nc"}, Shapes: true}).NewStream()
	for _, step := range [][2]string{
		{"see https://example.com\n", "see https://example.com\n"}, {"50% done, 1\\\n", "50% done, 1\\\n"},
		{"working", "working"}, {" hunt", " "}, {"ing!", "hunting!"}, {"\xc3", ""}, {"\xa9", "é"},
	} {
		if got := s.Write(step[0]); got != step[1] {
			t.Errorf("Write(%q) = %q, want %q", step[0], got, step[1])
		}
	}
}

func TestCut(t *testing.T) {
	r := New(Config{Secrets: []string{"hunter22", "one/\ntwo"}, Shapes: true})
	for _, begun := range []string{pemBegin + "\nMII", pemKey[:120], "gh" + "p_" + fake(12), jwt[:len(jwt)-40]} {
		s := r.NewStream()
		if got := s.Write("> "+begun) + s.Flush(true); got != "> "+Marker || s.Count() != 1 {
			t.Errorf("%q, cut, gives %q", begun, got)
		}
		if got := s.Write("> hunt") + s.Flush(true); got != "> hunt" {
			t.Errorf("a cut confirms the beginning of a secret: %q", got)
		}
	}
}

var hostile = map[string]string{
	"jwt": ".eyJ", "key": "sk-ant-.ya29.", "pem": pemBegin + "\n", "body": pemBegin + strings.Repeat(fake(64)+"\n", 900),
	"url": "://a:" + fake(40_000), "bearer": "Bearer " + fake(40_000), "secret": "a/", "escaped": `a\\\/a%2F`, "slashes": `\`,
}

func hostileRedactor() *Redactor {
	return New(Config{Secrets: []string{strings.Repeat("a/", MaxSecret/2-1) + "b", "a/a/"}, Shapes: true})
}

func TestStreamMemoryIsBounded(t *testing.T) {
	for name, unit := range hostile {
		s, piece := hostileRedactor().NewStream(), strings.Repeat(unit, 1+4000/len(unit))
		for written := 0; written < 400<<10; written += len(piece) {
			s.Write(piece)
			if held := s.secrets.views[0].out - s.done; held > maxMatch+utf8.UTFMax || s.held.Len() > 2*maxMatch+64 {
				t.Fatalf("%s: holds %d bytes in %d", name, held, s.held.Len())
			}
		}
	}
}

func TestJSON(t *testing.T) {
	r := New(Config{Secrets: []string{"hunter22", `a"b\c`, "12345", "d83d", "\xa9abc"}, Shapes: true})
	for text, want := range map[string]string{
		`{"hunter22": ["x\u0068unter22\n", 1]}`: `{"█": ["x█\n", 1]}`,
		`["a\"b\\c", "a\\\"b\\\\c"]`:            `["█", "█"]`,
		`[-9123456.5e3, 1234, true]`:            `["█", 1234, true]`,
		`["\u00e9abc", "éabc"]`:                 `["█", "█"]`,
		`["hunt", "er22", "\ud83d"]`:            `["hunt", "er22", "\ud83d"]`,
		`"` + jwt + `"`:                         `"` + jwt + `"`,
	} {
		in := []byte(text)
		got, n, _ := r.JSON(nil, in)
		if string(got) != strings.ReplaceAll(want, "█", Marker) || n != strings.Count(want, "█") || n == 0 && &got[0] != &in[0] {
			t.Errorf("JSON(%s) = %s, %d; want %s", text, got, n, want)
		}
	}
}

func checkProperties(t *testing.T, secrets []string, text string, random *rand.Rand) {
	t.Helper()
	r := New(Config{Secrets: secrets, Shapes: true, Patterns: []*regexp.Regexp{regexp.MustCompile(`z\d+`)}[:random.IntN(2)]})
	want, count := r.Text(text)
	most := 1 + random.IntN(40)
	if got, n := streamed(t, r, text, func() int { return 1 + random.IntN(most) }); got != want || n != count {
		t.Fatalf("secrets %q in %q:\nstream %q, %d\ntext   %q, %d", secrets, text, got, n, want, count)
	}
	doc, _, _ := r.JSON(nil, []byte(`"`+quote(text)+`"`))
	var value string
	if err := json.Unmarshal(doc, &value); err != nil {
		t.Fatalf("secrets %q in %q give the JSON %s", secrets, text, doc)
	}
	for _, secret := range secrets {
		for part := range strings.SplitSeq(want+Marker+value, Marker) {
			if strings.Contains(part, secret) {
				t.Fatalf("%q survives in %q", secret, part)
			}
		}
	}
}

func TestProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	small := []string{"a", "b", "n", `\`, `"`, "'", "%", "2", "\n", " ", "é", "😀"}
	join := func(from []string, n int) (s string) {
		for range n {
			s += from[random.IntN(len(from))]
		}
		return s
	}
	for range 4000 {
		a, b := join(small, 4+random.IntN(3)), join(small[:3], 4)
		parts := append([]string{
			a, b, a[:2], quote(a), quote(quote(a)), inspect(a), url.QueryEscape(a), `\ud83d`, `\u00`, "z1", ".", "-", ":", "@",
			jwt, "eyJ", pemBegin, pemEnd, fake(20), "sk-", "Bearer ", "authorization: ", "://", "\\n' +\n", "\x1b[0m",
		}, small...)
		checkProperties(t, []string{a, b}, strings.ToValidUTF8(join(parts, random.IntN(40)), ""), random)
	}
}

func FuzzStream(f *testing.F) {
	f.Add("a'b\nc", "x 'a\\'b\\n' +\n 'c' a%27b%0Ac "+jwt+pemKey+" x://a:b@c", uint64(1))
	f.Fuzz(func(t *testing.T, secret, text string, seed uint64) {
		if len(secret) >= MinSecret && utf8.ValidString(secret) && utf8.ValidString(text) {
			checkProperties(t, []string{secret}, text, rand.New(rand.NewPCG(seed, 0)))
		}
	})
}

func BenchmarkText(b *testing.B) {
	const line = "order 1042 shipped to Berlin: { total: 19.99, url: 'https://example.com/a' }\n"
	for name, c := range map[string]Config{
		"shapes":  {Shapes: true},
		"secrets": {Shapes: true, Secrets: []string{fake(32), "Bearer " + fake(20), "p@ss/word"}},
	} {
		r := New(c)
		b.Run(name+"/new", func(b *testing.B) {
			for b.Loop() {
				New(c).NewStream()
			}
		})
		b.Run(name+"/line", func(b *testing.B) {
			s := r.NewStream()
			for b.Loop() {
				s.Write(line)
			}
		})
		b.Run(name+"/bulk", func(b *testing.B) {
			text := strings.Repeat(line, 10_000)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text)
			}
		})
	}
}

func BenchmarkHostile(b *testing.B) {
	for name, unit := range hostile {
		text, r := strings.Repeat(unit, 1+200_000/len(unit)), hostileRedactor()
		for mode, size := range map[string]int{"whole": len(text), "bytes": 1} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					s := r.NewStream()
					for i := 0; i < len(text); i += size {
						s.Write(text[i : i+size])
					}
				}
			})
		}
	}
}
