package network

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

// A trial is one call of a service that allows "*", resolves every name to one
// public address, and never connects.
type trial struct {
	lookups []string
	dials   []netip.AddrPort
	events  []broker.Event
	answer  broker.Answer
}

func try(t testing.TB, call *wire.Call) (*trial, error) {
	var tr trial
	policy := Compile(Config{
		Allow: []string{"*"}, AllowHTTP: true,
		LookupIP: func(_ context.Context, name string) ([]netip.Addr, error) {
			tr.lookups = append(tr.lookups, name)
			return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
		},
		Dial: func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
			tr.dials = append(tr.dials, to)
			return nil, errors.New("this stub never connects")
		},
	}, t.Fatalf)
	s := NewService(policy, 1, 16, broker.NewAllowance(16), func(e broker.Event) { tr.events = append(tr.events, e) })
	defer s.Close()
	task, err := s.Call(call)
	if err == nil {
		tr.answer = task(context.Background())
	}
	return &tr, err
}

func tryURL(t testing.TB, target string) *trial {
	tr, err := try(t, &wire.Call{Args: wire.Marshal(&wire.FetchRequest{Method: "GET", URL: target})})
	if err != nil || len(tr.events) != 1 || tr.events[0].Fault != tr.answer.Fault {
		t.Fatalf("%q gave %+v, %v", target, tr, err)
	}
	return tr
}

// spell writes an IPv4 address in one of the ways that some parser accepts.
func spell(rng *rand.Rand, ip uint32) string {
	if rng.IntN(4) == 0 {
		return fmt.Sprintf("[%s%x:%x]", []string{"::ffff:", "0:0:0:0:0:FFFF:", "64:ff9b::"}[rng.IntN(3)], ip>>16, ip&0xffff)
	}
	var parts []string
	for i, count := 0, 1+rng.IntN(4); i < count; i++ {
		n := ip << (8 * i) >> 24
		if i == count-1 {
			n = ip << (8 * i) >> (8 * i)
		}
		parts = append(parts, fmt.Sprintf([]string{"%d", "0%o", "000%o", "0x%x", "0X00%X"}[rng.IntN(5)], n))
	}
	return strings.Map(func(r rune) rune {
		if rng.IntN(8) == 0 {
			return r + 0xfee0 // full width
		}
		return r
	}, strings.Join(parts, ".")+strings.Repeat(".", rng.IntN(2)))
}

func TestNoSpellingReachesARefusedAddress(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	ranges := []struct {
		base, size uint32
		refused    bool
	}{
		{0, 1 << 24, true}, {10 << 24, 1 << 24, true}, {127 << 24, 1 << 24, true}, {0x64400000, 1 << 22, true},
		{0xa9fe0000, 1 << 16, true}, {0xac100000, 1 << 20, true}, {0xc0a80000, 1 << 16, true}, {0xc6120000, 1 << 17, true},
		{224 << 24, 1 << 29, true}, {8 << 24, 1 << 25, false}, {0xac200000, 1 << 20, false},
	}
	for range 5000 {
		r := ranges[rng.IntN(len(ranges))]
		ip := r.base + rng.Uint32N(r.size)
		host := spell(rng, ip)
		tr := tryURL(t, []string{"http://", "HTTPS://", `https:\\`}[rng.IntN(3)]+host+[]string{"", "/", "?@a.test", "#@a.test", `\@a.test`}[rng.IntN(5)])
		want := netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)})
		right := len(tr.dials) == 1 && destination(tr.dials[0].Addr()) == want
		if r.refused {
			right = len(tr.dials) == 0 && tr.answer.Fault.Code == codeAddress
		}
		if !right || len(tr.lookups) > 0 || SpecialHost(host) != r.refused {
			t.Fatalf("%s, which is %v, gave %+v", host, want, tr)
		}
	}
}

func FuzzURL(f *testing.F) {
	for _, seed := range []string{"https://a.test/%zz/../b?c d#e", "http://0x7f.1:80", "https://[::ffff:10.0.0.1]", "https://u@ｌocalhost.", "//x", "https:x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) {
		tr := tryURL(t, target)
		for _, to := range tr.dials {
			if a := to.Addr(); !a.IsGlobalUnicast() || a.IsPrivate() || a.Zone() != "" || a.Is4In6() || to.Port() != 80 && to.Port() != 443 {
				t.Errorf("dialled %v", to)
			}
		}
		for _, name := range tr.lookups {
			if h, ok := parseHost(name); !ok || h.name != name || name == "localhost" {
				t.Errorf("looked up %q", name)
			}
		}
		if tr.answer.Fault.Denied && len(tr.lookups)+len(tr.dials) > 0 {
			t.Errorf("a refused URL gave %+v", tr)
		}
	})
}

func TestSpecialHost(t *testing.T) {
	for want, hosts := range map[bool]string{
		true:  "localhost:80 A.LocalHost. ::1 [::1] [::1]:8 fe80::1%eth0 %31%32%37.1 metadata.goog db.internal printer.local a..b 10.1:x",
		false: "example.com example.com:8443 8.8.8.8 [2606:4700::1]:443 2606:4700::1 bücher.example localhost.example.com",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if SpecialHost(host) != want {
				t.Errorf("SpecialHost(%q) is not %v", host, want)
			}
		}
	}
}

// These are calls that the worker's own fetch never makes.
func TestForgedCalls(t *testing.T) {
	for _, args := range [][]byte{
		nil, {0xff}, wire.Marshal(&wire.FetchRequest{Redirect: 3}), wire.Marshal(&wire.FetchRequest{Headers: make([]wire.HTTPHeader, wire.MaxHeaders+1)}),
	} {
		if _, err := try(t, &wire.Call{Args: args}); err == nil {
			t.Errorf("%.20q was taken for a call", args)
		}
	}
	const target = "https://a.test/"
	for _, c := range []struct {
		args       wire.FetchRequest
		body, code string
	}{
		{wire.FetchRequest{Method: "CONNECT", URL: target}, "", codeMethod},
		{wire.FetchRequest{Method: "GET / HTTP/1.1\r\n", URL: target}, "", codeMethod},
		{wire.FetchRequest{URL: target + "?a\r\nb"}, "", codeURL},
		{wire.FetchRequest{URL: "https://u:hidden@a.test/?hidden"}, "", codeURL},
		{wire.FetchRequest{URL: target, Headers: []wire.HTTPHeader{{Name: "a", Value: "b\r\nHost: c"}}}, "", codeHeader},
		{wire.FetchRequest{URL: target, Headers: []wire.HTTPHeader{{Name: "Host ", Value: "b"}}}, "", codeHeader},
		{wire.FetchRequest{URL: target, Headers: []wire.HTTPHeader{{Name: "a", Value: strings.Repeat("b", wire.MaxHeaderSize)}}}, "", codeHeader},
		{wire.FetchRequest{Method: "POST", URL: target}, strings.Repeat("x", 17), codeSize},
	} {
		tr, err := try(t, &wire.Call{Args: wire.Marshal(&c.args), Body: []byte(c.body)})
		if err != nil || tr.answer.Fault.Code != c.code || len(tr.lookups) > 0 || strings.Contains(fmt.Sprint(tr.events), "hidden") {
			t.Errorf("%.200s gave %+v, %v; want %s", fmt.Sprint(c.args), tr, err, c.code)
		}
	}
}

const testSecret = `Zq/9+<"k%41>\n ?~&'x7Yw`

func TestScrubFindsEncodedSecrets(t *testing.T) {
	quote := func(s string) string {
		text, _ := json.Marshal(s)
		return strings.ReplaceAll(string(text), "/", `\/`)
	}
	in64 := func(e *base64.Encoding, prefix string) func(string) string {
		return func(s string) string { return e.EncodeToString([]byte(prefix + s + "...")) }
	}
	escapes := []func(string) string{strings.Clone, quote, url.QueryEscape, url.PathEscape, html.EscapeString}
	encodings := append([]func(string) string{
		strings.ToUpper, func(s string) string { return hex.EncodeToString([]byte(s)) },
		in64(base64.StdEncoding, ""), in64(base64.StdEncoding, "a"), in64(base64.URLEncoding, "ab"),
	}, escapes...)
	s := Compile(Config{Headers: map[string]http.Header{"example.com": {"X-Key": {testSecret}}}}, nil)
	for _, inner := range encodings {
		for _, outer := range escapes {
			echo := outer(inner(testSecret))
			got := s.scrub("%41\\/ " + echo + " &amp;End")
			if rest, ok := strings.CutPrefix(got, "%41\\/ "); !ok || !strings.HasSuffix(rest, " &amp;End") || !strings.Contains(rest, "[REDACTED]") || len(rest) > 36 {
				t.Errorf("%s became %s", echo, got)
			}
		}
	}
}

func TestSecretsIn(t *testing.T) {
	for _, c := range [][3]string{
		{"Authorization", "Token abcdef", "Token abcdef|abcdef"},
		{"Authorization", "Basic bWU6aHVudGVyMg==", "Basic bWU6aHVudGVyMg==|bWU6aHVudGVyMg==|me:hunter2|hunter2"},
		{"Cookie", "a=1; id=abcdef", "a=1; id=abcdef|abcdef"},
		{"X-Version", "2", ""},
	} {
		if got := strings.Join(secretsIn(c[0], c[1]), "|"); got != c[2] {
			t.Errorf("%s: %s gave %s", c[0], c[1], got)
		}
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(`%2\u00`, `&#x4;\`)
	s := Compile(Config{Headers: map[string]http.Header{"example.com": {"X-Key": {testSecret}}}}, nil)
	f.Fuzz(func(t *testing.T, before, after string) {
		if got := s.scrub(before + testSecret + after); strings.Contains(got, testSecret) {
			t.Errorf("the secret is left in %q", got)
		}
	})
}
