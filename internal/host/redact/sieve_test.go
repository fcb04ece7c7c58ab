package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const sieved = "s3cret-t0ken"

func TestSieveGivesWhatTextDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{sieved, sieved[:7], "%733cret-t0ken", "&#115;3cret-t0ken", "a\nbcdefg", "\n", "&", "\xff\xe2", strings.Repeat("x", 900)}
	for _, secrets := range [][]string{{sieved}, {sieved, "a\nbcdefg"}} {
		r := New(Config{Secrets: secrets, Echoes: true})
		for range 200 {
			var text, got string
			for range 30 {
				text += words[rng.IntN(len(words))]
			}
			s := r.NewSieve()
			for rest := text; rest != ""; {
				n := min(len(rest), 1+rng.IntN(40))
				got, rest = got+s.Write(nil, rest[:n], n == len(rest)), rest[n:]
			}
			if want, _ := r.Text(text); got != want {
				t.Fatalf("%q\ngave %q\nwant %q", text, got, want)
			}
		}
	}
}

func TestSieveDoesNotConfirmAGuess(t *testing.T) {
	r := New(Config{Secrets: []string{sieved}, Echoes: true})
	for _, before := range []string{"", "line\n", strings.Repeat("x", 10_000)} {
		for _, after := range []string{"", "\n", "&\n", "%", " "} {
			right, wrong := r.NewSieve(), r.NewSieve()
			a, b := right.Write(nil, before+sieved[:8]+after, false), wrong.Write(nil, before+"qqqqqqqq"+after, false)
			if len(a) != len(b) || len(a) < len(before)-maxSpelling*(len(sieved)+1) {
				t.Errorf("between %.10q and %q, a right guess gave %d bytes and a wrong one %d", before, after, len(a), len(b))
			}
		}
	}
}

func FuzzSieve(f *testing.F) {
	f.Add("a %733cret-t0ken&\n"+sieved, uint8(3))
	r := New(Config{Secrets: []string{sieved}, Echoes: true})
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		got, s := "", r.NewSieve()
		for rest := text; rest != ""; {
			n := min(len(rest), 1+int(size))
			got, rest = got+s.Write(nil, rest[:n], n == len(rest)), rest[n:]
		}
		if want, _ := r.Text(text); got != want {
			t.Errorf("%q\ngave %q\nwant %q", text, got, want)
		}
	})
}
