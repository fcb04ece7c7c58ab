package sandboxmcp

import (
	"encoding/json"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

var privateURLs = []string{
	"http://localhost/", "HTTP://LOCALHOST.:80", "http://app.localhost", "http://127.0.0.1", "http://127.1", "http://2130706433/",
	"http://0x7f.1", "http://0177.0.0.1", "http://0", "http://[::1]:8080/", "http://[::ffff:10.0.0.1]/", "http://[fe80::1%25eth0]/",
	"http://169.254.169.254/latest", "http://metadata.google.internal/", "http://10.1.2.3", "https://192.168.0.1", "http://100.64.0.1",
	"http://example.com@127.0.0.1/", `http://127.0.0.1\@example.com/`, "http://%31%32%37.0.0.1", "http://１２７.０.０.１", "http://127。0。0。1",
	"http:127.0.0.1", `http:\\127.0.0.1`, "ht\ttp://127.0.\n0.1", "  http://127.0.0.1", "//127.0.0.1/x", "ws://localhost", "gopher://127.0.0.1:6379/_",
	"postgres://db.example.com,10.0.0.5/app", "git+ssh://git@10.0.0.1/repo", "view-source:http://127.0.0.1/", "file:///etc/passwd",
}

func TestURLsInArguments(t *testing.T) {
	check := func(field, value string) error {
		arguments, _ := json.Marshal(map[string][]map[string]string{"outer": {{field: value}}})
		return checkURLs(arguments, map[string]bool{"marked": true})
	}
	for _, u := range privateURLs {
		for _, field := range []string{"url", "q"} {
			if check(field, u) == nil {
				t.Errorf("%s: %q passed", field, u)
			}
		}
	}
	for _, c := range []struct {
		field, value string
		refused      bool
	}{
		{"url", "localhost:8080/x", true}, {"baseURL", "10.0.0.1", true}, {"host", "::1", true}, {"marked", "127.0.0.1", true},
		{"command", "curl -s http://169.254.169.254/", true}, {"http://127.0.0.1/", "as a key", true}, {"content", "http://127.0.0.1", true},
		{"url", "https://example.com/a?b=c#d", false}, {"url", "example.com", false}, {"url", "https://user:pass@example.com", false},
		{"url", "https://localhost.example.com", false}, {"url", "https://93.184.216.34", false}, {"url", "", false},
		{"version", "10.0.0.1", false}, {"path", "/data/a.txt", false}, {"uri", "note://42", false}, {"time", "12:30:45", false},
		{"content", "Start it, then open http://localhost:3000.", false}, {"address", "10 Downing Street", false},
		{"code", "// a comment\nlet a", false}, {"email", "ada@example.com", false},
	} {
		if err := check(c.field, c.value); (err != nil) != c.refused {
			t.Errorf("%s: %q gave %v", c.field, c.value, err)
		}
	}
}

func TestAPrivateURLNeverReachesTheServer(t *testing.T) {
	guarded := offering(func(r request) string { t.Error("the tool ran"); return echo(r) }, "fetch").upstream("guarded")
	open := offering(echo, "fetch").upstream("open")
	open.AllowPrivateURLs = true
	res := wantValue(t, mustConnect(t, guarded, open), `const arg = {url: "http://" + [169, 254, 169, 254].join(".")};
		[await tools.guarded.fetch(arg).catch(e => e.code), (await tools.open.fetch(arg))[0]]`, `["ERR_TOOL_PRIVATE_URL","fetch"]`)
	if len(res.Denials) != 1 {
		t.Errorf("denials: %v", res.Denials)
	}
}

// Whatever a browser or net/url would take to a private host is refused.
func FuzzURLsInArguments(f *testing.F) {
	for _, u := range privateURLs {
		f.Add(u)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		if namesPrivateAddress(text, urlField) {
			return
		}
		if u, err := whatwg.Parse(text); err == nil && u.IsSpecialScheme() && u.Hostname() != "" && reachesPrivate(strings.Trim(u.Hostname(), "[]")) {
			t.Errorf("%q passed, and a browser reads its host as %s", text, u.Hostname())
		}
		if u, err := url.Parse(text); err == nil && strings.HasPrefix(u.Scheme, "http") && len(u.Scheme) == 4 && reachesPrivate(u.Hostname()) {
			t.Errorf("%q passed, and net/url reads its host as %s", text, u.Hostname())
		}
	})
}

func reachesPrivate(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && (addr.IsLoopback() || addr.IsPrivate() || addr.IsLinkLocalUnicast() || addr.IsUnspecified()) || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}
