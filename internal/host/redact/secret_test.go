package redact

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

// naive decodes each view of the whole text, and tries every word at every offset.
func naive(r *Redactor, text string) string {
	set := newScanner(r.secrets())
	texts, origins := make([]string, len(set.views)), make([][]int, len(set.views))
	for i := range len(text) + 1 {
		origins[0] = append(origins[0], i)
	}
	texts[0] = text
	var spans []span
	for i, v := range set.views {
		source, origin := texts[v.parent], origins[v.parent]
		var plain []byte
		origins[i] = nil
		for at := 0; at < len(source); {
			char, size := source[at:at+1], 1
			if i > 0 && source[at] == leads[v.escaping] {
				if c, n := v.read(source[at:], closed); n > 0 && v.escaping <= joinedLines {
					char, size = string(c), n
				} else if n > 0 {
					char, size = string([]byte{byte(c)}), n
				}
			}
			for j := range len(char) {
				plain, origins[i] = append(plain, set.fold[char[j]]), append(origins[i], origin[at+j])
			}
			at += size
		}
		texts[i], origins[i] = string(plain), append(origins[i], len(text))
		for at := range plain {
			for _, word := range set.words {
				if strings.HasPrefix(texts[i][at:], word) {
					spans = append(spans, span{origins[i][at], origins[i][at+len(word)]})
				}
			}
		}
	}
	var out strings.Builder
	done := 0
	merged := merge(spans)
	for _, found := range merged {
		out.WriteString(text[done:found.start] + Marker)
		done = found.end
	}
	return out.String() + text[done:]
}

// checkNaive tries every way to cut a text of up to 10 bytes. A longer one is cut
// in two at every offset, and into pieces of each size up to 16.
func checkNaive(t *testing.T, c Config, text string) {
	t.Helper()
	r := New(c)
	want := naive(r, text)
	try := func(cutAt func(i int) bool) {
		s, got, done := r.NewStream(), "", 0
		for i := range len(text) {
			if cutAt(i) {
				got, done = got+s.Write(text[done:i]), i
			}
		}
		if got += s.Write(text[done:]) + s.Flush(false); got != want {
			t.Fatalf("%+v: %q in pieces gives %q, want %q", c, text, got, want)
		}
	}
	if got, _ := r.Text(text); got != want {
		t.Fatalf("%+v: %q gives %q, want %q", c, text, got, want)
	}
	if len(text) <= 10 {
		for cuts := range 1 << len(text) / 2 {
			try(func(i int) bool { return cuts<<1>>i&1 == 1 })
		}
		return
	}
	for n := 1; n < len(text); n++ {
		if try(func(i int) bool { return i == n }); n <= 16 {
			try(func(i int) bool { return i%n == 0 })
		}
	}
}

func TestSecretsAgainstNaiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	join := func(from []string, n int) (s string) {
		for range n {
			s += from[random.IntN(len(from))]
		}
		return s
	}
	chars := []string{"a", "b", "A", `\`, "%", "1", "&", `"`, " ", "\n", "é", "\xc3"}
	noise := []string{"%61", "%2561", `\x61`, `\U0062`, `\u00e9`, "&#97;", "&#X62;", "&AMP;", `\\`, "%5C", "%31", "\\n' +\n '"}
	for range 1000 {
		c, alphabet := Config{Echoes: random.IntN(2) == 0}, chars[:2+random.IntN(len(chars)-1)]
		parts, least := append([]string{join(noise, 1), join(noise, 1)}, alphabet...), 1+random.IntN(12)
		for range 1 + random.IntN(5) {
			s := join(alphabet, least+random.IntN(4))
			c.Secrets = append(c.Secrets, s)
			parts = append(parts, s, s[:len(s)/2], s[len(s)/2:], quote(s), url.QueryEscape(quote(s)), quote(html.EscapeString(s)), inspect(s))
		}
		checkNaive(t, c, join(parts, 1+random.IntN(6)))
	}
}

func TestLongTextsAgainstNaiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const secret = `k3y"é/&x9`
	parts := []string{secret, quote(secret), url.QueryEscape(quote(secret)), html.EscapeString(secret), secret[:5], `\n`, `\\`, "%20", "&", "\n", ", ", ": ", ".", " ", "word"}
	for i := range 40 {
		var text string
		for len(text) < 5000 {
			text += strings.Repeat("a b, ", random.IntN(i+1)) + parts[random.IntN(len(parts))]
		}
		r := New(Config{Secrets: []string{secret}, Echoes: i%2 == 0})
		if got, _ := r.Text(text); got != naive(r, text) {
			t.Fatalf("%q gives %q", text, got)
		}
	}
}

func FuzzSecrets(f *testing.F) {
	f.Add("abab", `b"a&c`, `ababab\"a&amp;c b%5C%22a%26c`, true)
	f.Add("one\ntwo/three", "é and more besides", `'one\n' +`+"\n"+` 'two\/three' \u00e9+and+more+besides`, false)
	f.Fuzz(func(t *testing.T, a, b, text string, echoes bool) {
		if a+b != "" && len(text) < 300 {
			checkNaive(t, Config{Secrets: []string{a, b}, Echoes: echoes}, text)
		}
	})
}

func TestEchoEscapes(t *testing.T) {
	r := New(Config{Secrets: []string{"k<é\t/y"}, Echoes: true})
	for _, echo := range []string{`K&LT;\xC3\Xa9\T\/Y`, `k&#60;&#xc3;&#X00A9;&#9;&#00047;y`, `k\U003c%c3%A9\u0009/y`, "k%26lt%3Bé\t/y"} {
		check(t, r, "é "+echo+"&", "é █&")
	}
	for _, other := range []string{"k&#316;é\t/y", "k\\u013cé\t/y", "k&#x;é\t/y", "k&#6x;é\t/y", "k&60;é\t/y", "k&#;é\t/y", "k&;é\t/y"} {
		check(t, r, other, other)
	}
}

func randomSecrets(n, size int) []string {
	const chars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/"
	random, secrets := rand.New(rand.NewPCG(5, 6)), make([]string, n)
	for i := range secrets {
		secret := make([]byte, size)
		for j := range secret {
			secret[j] = chars[random.IntN(len(chars))]
		}
		secrets[i] = string(secret)
	}
	return secrets
}

func TestSecretsCostNothingUntilSeen(t *testing.T) {
	secrets := randomSecrets(100, MaxSecret)
	s := New(Config{Secrets: secrets}).NewStream()
	if s.Write(strings.Repeat(record, 1000) + secrets[7][:100]); len(s.secrets.states) > 500 {
		t.Errorf("%d states for 100 bytes of one secret", len(s.secrets.states))
	}
	none := New(Config{Echoes: true})
	if n := testing.AllocsPerRun(10, func() { none.Text(record) }); n > 0 {
		t.Errorf("%v allocations without secrets", n)
	}
}

const record = `{"id":12345,"name":"A \"quoted\" name","url":"https://example.com/a%20b?c=1&d=2","note":"shipped to Berlin on Monday"},` + "\n"

// BenchmarkSecrets has strings.Replacer as its peer, which finds one spelling only.
func BenchmarkSecrets(b *testing.B) {
	fill := func(unit string) string { return strings.Repeat(unit, 1+1<<20/len(unit)) }
	many := randomSecrets(1000, 32)
	var nearMisses string
	for _, secret := range many {
		nearMisses += secret[:31] + " "
	}
	const layers = `\\\\ %2525 &amp;amp; \u002541 \u0026lt; %5C/ %26lt; &#92;/ &#37;41 `
	for _, c := range []struct {
		name, unit string
		secrets    []string
	}{
		{"1", record, many[:1]},
		{"1000", record, many},
		{"1000-long", record, randomSecrets(1000, MaxSecret)},
		{"1000-short", record, randomSecrets(1000, 6)},
		{"near-misses", nearMisses, many},
		{"periodic", "a", append(many[1:], strings.Repeat("a", 1000)+"b")},
		{"escapes", layers, many},
		{"near-misses-and-escapes", nearMisses[:4000] + layers, many},
		{"unbroken", strings.ReplaceAll(nearMisses[:4000]+layers, " ", "/"), many},
		{"unbroken-escapes", strings.ReplaceAll(layers, " ", ""), many},
	} {
		text := fill(c.unit)
		value := []byte("[" + text + "0]")
		if !json.Valid(value) {
			value, _ = json.Marshal(text)
		}
		var pairs []string
		for _, secret := range c.secrets {
			pairs = append(pairs, secret, Marker)
		}
		peer, printed, echoed := strings.NewReplacer(pairs...), New(Config{Secrets: c.secrets}), New(Config{Secrets: c.secrets, Echoes: true})
		run := func(name string, f func()) {
			b.Run(c.name+"/"+name, func(b *testing.B) {
				f()
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					f()
				}
			})
		}
		run("peer", func() { peer.Replace(text) })
		run("value", func() { _, _, _ = printed.JSON(nil, value) })
		run("body", func() { echoed.Text(text) })
		run("output", func() {
			for s, i := printed.NewStream(), 0; i < len(text); i += len(record) {
				s.Write(text[i:min(len(text), i+len(record))])
			}
		})
	}
}

// BenchmarkFirstUse measures New and the first search.
func BenchmarkFirstUse(b *testing.B) {
	for _, size := range [][2]int{{1, 32}, {1, MaxSecret}, {1000, 32}, {1000, MaxSecret}} {
		for _, echoes := range []bool{false, true} {
			c := Config{Secrets: randomSecrets(size[0], size[1]), Echoes: echoes}
			b.Run(fmt.Sprintf("%dx%d/echoes=%t", size[0], size[1], echoes), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					New(c).Text(record)
				}
			})
		}
	}
}
