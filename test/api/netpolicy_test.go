package api

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func ExampleNetPolicy() {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"youSent": %q}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	host := server.Listener.Addr().String()

	sb := sandbox.New(sandbox.Config{
		Limits: sandbox.Limits{NetRequests: 5},
		Net: sandbox.NetPolicy{
			Allow:   []string{host},
			Headers: map[string]http.Header{host: {"Authorization": {"Bearer secret-token"}}},
			// These two are needed only because the server is a local one.
			AllowLoopback: true,
			TLS:           server.Client().Transport.(*http.Transport).TLSClientConfig,
		},
	})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `(await fetch(input)).json()`, sandbox.WithInput(server.URL))
	fmt.Println(string(res.Value), err)
	// Output: {"youSent":"[REDACTED]"} <nil>
}

// netStub stands in for DNS and for the dialer, so that nothing can leave the
// machine. It connects only to the test's own server, if there is one.
type netStub struct {
	server *httptest.Server

	mu             sync.Mutex
	lookups, dials []string
}

const (
	netPublic = "93.184.216.34"
	netToken  = `tok/en+<"9f8e>7d?6c~5b4a`
)

func (s *netStub) seen() (lookups, dials []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lookups, dials, s.lookups, s.dials = s.lookups, s.dials, nil, nil
	return lookups, dials
}

func (s *netStub) stub(p sandbox.NetPolicy) sandbox.NetPolicy {
	p.LookupIP = func(_ context.Context, host string) (found []netip.Addr, _ error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lookups = append(s.lookups, host)
		answer := map[string]string{
			"private.test": "10.1.2.3", "mixed.test": netPublic + " 192.168.0.1", "mapped.test": "::ffff:127.0.0.1",
			"zoned.test": "2606:4700::1%eth0", "cloud.test": "169.254.169.254", "listed.test": "8.8.4.4",
			"localhost": "127.0.0.1", "two.test": "8.8.8.8 " + netPublic,
		}[host]
		if host == "missing.test" {
			return nil, &net.DNSError{Err: "no such host", Name: host, Server: "10.9.9.9:53"}
		} else if answer == "" {
			answer = netPublic
		}
		for text := range strings.FieldsSeq(answer) {
			found = append(found, netip.MustParseAddr(text))
		}
		return found, nil
	}
	p.Dial = func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
		s.mu.Lock()
		s.dials = append(s.dials, to.String())
		s.mu.Unlock()
		if s.server == nil {
			return nil, fmt.Errorf("dial %v: this stub never connects", to)
		}
		return new(net.Dialer).DialContext(ctx, "tcp", s.server.Listener.Addr().String())
	}
	if s.server != nil && s.server.TLS != nil {
		p.TLS = s.server.Client().Transport.(*http.Transport).TLSClientConfig
	}
	return p
}

// netServer starts a TLS server, whose certificate is for example.com and its subdomains.
func netServer(t *testing.T) *netStub {
	server := httptest.NewUnstartedServer(http.HandlerFunc(netServe))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return &netStub{server: server}
}

func netServe(w http.ResponseWriter, r *http.Request) {
	query, auth := r.URL.Query(), r.Header.Get("Authorization")
	size, _ := strconv.Atoi(query.Get("n"))
	switch r.URL.Path {
	case "/redirect":
		w.Header().Set("Location", query.Get("to"))
		w.WriteHeader(max(size, 302))
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/hang":
		<-r.Context().Done()
	case "/size":
		w.Header().Set("Content-Encoding", query.Get("as"))
		var out io.Writer = w
		switch query.Get("as") {
		case "gzip":
			out = gzip.NewWriter(w)
		case "deflate":
			out = zlib.NewWriter(w)
		}
		_, _ = out.Write(bytes.Repeat([]byte("x"), size))
		if c, ok := out.(io.Closer); ok {
			c.Close()
		}
	case "/headers":
		for i := range size {
			w.Header().Add("Set-Cookie", "c="+strconv.Itoa(i))
		}
	case "/whole":
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(auth))
	case "/leak-onward":
		http.Redirect(w, r, "https://b.example.com/?k="+url.QueryEscape(auth), http.StatusFound)
	case "/leak", "/leak-garbage":
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		quoted, _ := json.Marshal(auth)
		body := fmt.Sprintln(auth[len("Bearer "):], string(quoted), url.QueryEscape(auth), base64.StdEncoding.EncodeToString([]byte(auth)))
		if r.URL.Path == "/leak" {
			fmt.Fprint(conn, "HTTP/1.1 200 ")
		}
		fmt.Fprintf(conn, "%s\r\nX-Echo: %[1]s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", auth, len(body), body)
	default:
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(map[string]any{
			"method": r.Method, "host": r.Host, "uri": r.RequestURI, "body": string(body), "headers": r.Header,
			"authorized": auth == "Bearer "+netToken,
		})
	}
}

func netSandbox(t *testing.T, p sandbox.NetPolicy) *sandbox.Sandbox {
	cfg := roomy()
	cfg.Net, cfg.Limits.NetRequests, cfg.Limits.DataSize = p, 200, 1<<20
	return open(t, cfg)
}

func netGet(client *http.Client, target string) (string, error) {
	defer client.CloseIdleConnections()
	resp, err := client.Get(target)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.Status, resp.Header, resp.Request.URL, resp.Request.Header, string(body)), err
}

// netCode is a script's way to learn how a fetch ended.
const netCode = `const code = (...args) => fetch(...args).then(r => r.status, e => e.code ?? e.name);`

func TestNetHostileURLs(t *testing.T) {
	var hostile []string
	for host := range strings.FieldsSeq(`
		127.0.0.1 127.1 127.0.1 2130706433 0x7f000001 0X7F.1 0177.0.0.1 017700000001 127.0.0.1. １２７。０。０。１ ①②⑦.0.0.1 %31%32%37.0.0.1
		localhost LOCALHOST. a.localhost ｌｏｃａｌｈｏｓｔ ip6-localhost 0 0.0.0.0 0x 10.0.0.1 172.31.255.255 192.168.1.1 100.64.0.1
		169.254.169.254 0xa9fea9fe 168.63.129.16 100.100.100.200 192.0.0.192 metadata.google.internal METADATA.
		192.0.2.1 198.51.100.1 203.0.113.1 198.19.0.1 192.88.99.1 192.31.196.1 192.52.193.1 192.175.48.1 224.0.0.1 240.0.0.1 255.255.255.255
		[::] [::1] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::127.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [100::1]
		[fe80::1] [2606:4700::1%25eth0] [fc00::1] [fd00:ec2::254] [fec0::1] [ff02::1] [2001::1] [2001:db8::1] [2002:7f00:1::] [3fff::1] [2620:4f:8000::1]
		1.2.3.4.5 256.1.1.1 4294967297 08.1.1.1 a..test good.test.. a.test:8443 a.test:0 a.test:80 a.test:65979
		denied.test DENIED.test. a.denied.test ｄenied.test denied.test:444 8.8.4.4 134743044 [::ffff:8.8.4.4] [64:ff9b::8.8.4.4]
		user:pw@a.test a.test@127.0.0.1 127.0.0.1#@a.test 127.0.0.1\@a.test`) {
		hostile = append(hostile, "https://"+host+"/")
	}
	hostile = append(hostile, "http://a.test/", "file:///decoy", "ftp://a.test/", "ws://a.test/", "data:,x", "a.test", "https://a.test/"+strings.Repeat("x", 1<<14))
	resolved := []string{"private.test", "mixed.test", "mapped.test", "zoned.test", "cloud.test", "listed.test"}
	for _, name := range resolved {
		hostile = append(hostile, "https://"+name+"/")
	}

	var stub netStub
	policy := stub.stub(sandbox.NetPolicy{Allow: []string{"*", "*:444"}, Deny: []string{"denied.test", "*.denied.test", "8.8.4.0/24"}})
	wantQuiet := func(who string) {
		if lookups, dials := stub.seen(); len(dials) > 0 || !slices.Equal(lookups, resolved) {
			t.Errorf("%s looked up %q and dialled %q", who, lookups, dials)
		}
	}
	// A URL that Node's fetch rejects too never reaches the host.
	wantValue(t, netSandbox(t, policy), `const wrong = [];
		for (const url of input) await fetch(url).then(() => wrong.push(url), e => {
			const refused = /^ERR_NET_/.test(e.code) || /^Failed to parse URL|includes credentials/.test(e.message);
			if (!refused || url.includes(".test/") && !url.includes("@") && /\d+\.\d+\.\d|::/.test(e.stack)) wrong.push([url, e.message]);
		});
		wrong`, `[]`, sandbox.WithInput(hostile))
	wantQuiet("fetch")
	for _, target := range hostile {
		if _, invalid := url.Parse(target); invalid == nil {
			if _, err := netGet(policy.Client(), target); !errors.Is(err, sandbox.ErrDenied) {
				t.Errorf("Client gave %.200v for %.50s", err, target)
			}
		}
	}
	wantQuiet("Client")
}

func TestNetRules(t *testing.T) {
	type policy = sandbox.NetPolicy
	all, wide := []string{"*"}, []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}
	for _, c := range []struct {
		policy      policy
		url, dialed string
	}{
		{policy{}, "https://a.test", ""},
		{policy{Allow: []string{"A.Test."}}, "https://a.TEST.:443", netPublic + ":443"},
		{policy{Allow: []string{"a.test"}}, "https://b.a.test", ""},
		{policy{Allow: []string{"*.a.test"}}, "https://c.b.a.test", netPublic + ":443"},
		{policy{Allow: []string{"*.a.test"}}, "https://a.test", ""},
		{policy{Allow: []string{"*.a.test"}}, "https://evila.test", ""},
		{policy{Allow: []string{"a.test:8443"}}, "https://a.test:8443", netPublic + ":8443"},
		{policy{Allow: []string{"a.test:8443"}}, "https://a.test", ""},
		{policy{Allow: []string{"bücher.test"}}, "https://xn--bcher-kva.test", netPublic + ":443"},
		{policy{Allow: []string{"2606:4700::1"}}, "https://[2606:4700:0::1]", "[2606:4700::1]:443"},
		{policy{Allow: []string{netPublic}}, "https://a.test", ""},
		{policy{Allow: all}, "https://0x8.8.2056", "8.8.8.8:443"},
		{policy{Allow: all}, "https://two.test", "8.8.8.8:443 " + netPublic + ":443"},
		{policy{Allow: all, Deny: []string{"a.test:8443"}}, "https://a.test", netPublic + ":443"},
		{policy{Allow: all, Deny: []string{"::ffff:93.184.0.0/112"}}, "https://a.test", ""},
		{policy{Allow: all, AllowHTTP: true}, "http://a.test", netPublic + ":80"},
		{policy{Allow: all, Methods: []string{"post"}}, "https://a.test", ""},
		{policy{Allow: all, Methods: []string{}}, "https://a.test", ""},
		{policy{Allow: all, AllowLoopback: true}, "https://localhost", "127.0.0.1:443"},
		{policy{Allow: all, AllowLoopback: true}, "https://0.0.0.0", ""},
		{policy{Allow: all, AllowLoopback: true}, "https://[64:ff9b::127.0.0.1]", ""},
		{policy{Allow: all, AllowRanges: wide}, "https://private.test", "10.1.2.3:443"},
		{policy{Allow: all, AllowRanges: []netip.Prefix{netip.MustParsePrefix("10.2.0.0/16")}}, "https://private.test", ""},
		{policy{Allow: all, AllowRanges: wide}, "https://cloud.test", ""},
		{policy{Allow: all, AllowRanges: wide}, "https://mapped.test", ""},
		{policy{Allow: all, AllowRanges: wide}, "https://100.100.100.200", ""},
		{policy{Allow: all, AllowRanges: wide}, "https://[fd00:ec2::254]", ""},
	} {
		var stub netStub
		_, err := netGet(stub.stub(c.policy).Client(), c.url)
		if _, dials := stub.seen(); strings.Join(dials, " ") != c.dialed || errors.Is(err, sandbox.ErrDenied) != (c.dialed == "") {
			t.Errorf("%s under %+v: dialled %q, want %q: %v", c.url, c.policy, dials, c.dialed, err)
		}
	}
}

func TestNetConfigErrors(t *testing.T) {
	key := func(pattern, name, value string) map[string]http.Header {
		return map[string]http.Header{pattern: {name: {value}}}
	}
	for want, policies := range map[string][]sandbox.NetPolicy{
		"Net.Allow ":      {{Allow: []string{"https://a.test"}}, {Allow: []string{"a.*.test"}}, {Allow: []string{""}}, {Allow: []string{"10.0.0.0/8"}}},
		"Net.Deny":        {{Deny: []string{"10.0.0.0/33"}}},
		"Net.Methods":     {{Methods: []string{"connect"}}, {Methods: []string{"A B"}}},
		"Net.AllowRanges": {{AllowRanges: []netip.Prefix{{}}}, {AllowRanges: []netip.Prefix{netip.MustParsePrefix("169.254.0.0/16")}}},
		"Net.Headers":     {{Headers: key("*", "A", "b")}, {Headers: key("*:8443", "A", "b")}, {Headers: key("a.test", "host", "b")}, {Headers: key("a.test", "A", "hidden\n")}},
	} {
		for _, p := range policies {
			var stub netStub
			p.Allow = append(p.Allow, "*")
			err := sandbox.Config{Net: stub.stub(p), Limits: sandbox.Limits{NetRequests: 1}}.Validate()
			if !errors.Is(err, sandbox.ErrConfig) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("%+v gave %v, want a word on %s", p, err, want)
			}
			if _, err := netGet(stub.stub(p).Client(), "https://a.test"); !errors.Is(err, sandbox.ErrDenied) || !errors.Is(err, sandbox.ErrConfig) {
				t.Errorf("the Client of %+v gave %v", p, err)
			}
		}
	}
	err := sandbox.Config{Net: sandbox.NetPolicy{Allow: []string{"a.test"}}}.Validate()
	if err == nil || !strings.Contains(err.Error(), "Limits.NetRequests") {
		t.Errorf("a host without NetRequests gave %v", err)
	}
}

func TestNetUncaughtDenial(t *testing.T) {
	var stub netStub
	cfg := roomy()
	cfg.Net = stub.stub(sandbox.NetPolicy{})
	res, err := wantError(t, open(t, cfg), "1;\nawait fetch('https://a.test/p?key=1')", sandbox.ErrDenied)
	want := []sandbox.Denial{{Resource: "network", Op: "GET", Target: "https://a.test/p", Code: "ERR_NET_HOST", Reason: err.Message}}
	if err.Line != 2 || !strings.Contains(err.Hint, "Net.Allow") || !slices.Equal(res.Denials, want) {
		t.Errorf("got %v and %+v", err, res.Denials)
	}
}

func TestNetFetch(t *testing.T) {
	sb := netSandbox(t, netServer(t).stub(sandbox.NetPolicy{Allow: []string{"*"}, Methods: []string{"GET", "HEAD", "POST"}}))
	for _, c := range [][2]string{
		{`const r = await fetch(u + "/a|b%2Fc%?q=é#f"); [r.ok, r.statusText, r.url, r.redirected, r.type, (await r.json()).uri, r.bodyUsed]`,
			`[true,"OK","https://example.com/a|b%2Fc%?q=%C3%A9",false,"basic","/a%7Cb%2Fc%25?q=%C3%A9",true]`},
		{`const j = await json(u, {method: "POST", body: new URLSearchParams({a: "é"}), headers: {"content-length": 1}}); [j.body, j.headers["Content-Type"]]`,
			`["a=%C3%A9",["application/x-www-form-urlencoded;charset=UTF-8"]]`},
		{`(await json(new Request(u, {method: "POST", body: new Uint8Array([1, 104, 105]).subarray(1)}))).body`, `"hi"`},
		{`const r = await fetch(u, {method: "HEAD"}); [r.body, await r.text(), (await (await fetch(u + "/size")).bytes()).length]`, `[null,"",0]`},
		{`(await fetch(u + "/headers?n=2")).headers.getSetCookie()`, `["c=0","c=1"]`},
		{`const r = await fetch(u + "/redirect?to=../x"); [r.url, r.redirected]`, `["https://example.com/x",true]`},
		{`const r = await fetch(u + "/redirect?to=/x", {redirect: "manual"}); [r.status, r.headers.get("location")]`, `[302,"/x"]`},
		{`fetch(u + "/redirect?to=/x", {redirect: "error"}).catch(e => [e.message, e.cause.message])`, `["fetch failed","unexpected redirect"]`},
		{`Promise.all([302, 303, 307].map(n => json(u + "/redirect?to=/x&n=" + n, {method: "POST", body: "b"}).then(j => j.method + j.body)))`, `["GET","GET","POSTb"]`},
		{`Promise.all(["https://127.1/", "//private.test", "http://example.com", "file:///decoy", "\\\\localhost"].map(to => code(u + "/redirect?to=" + to)))`,
			`["ERR_NET_ADDRESS","ERR_NET_ADDRESS","ERR_NET_SCHEME","ERR_NET_SCHEME","ERR_NET_ADDRESS"]`},
		{`const headers = {authorization: "a", cookie: "c", "x-key": "k"};
		  Promise.all(["/x", "https://b.example.com/", "https://b.example.com/redirect?to=" + u].map(async to =>
			Object.keys((await json(u + "/redirect?to=" + to, {headers})).headers).filter(k => k.toLowerCase() in headers).length))`, `[3,0,0]`},
		{`code(u + "/loop")`, `"ERR_NET_REDIRECTS"`},
		{`[...new Set(await Promise.all(["Host", "connection", "te", "upgrade", "transfer-encoding", "proxy-authorization"].map(h => code(u, {headers: {[h]: "x"}}))))]`, `["ERR_NET_HEADER"]`},
		{`[await code(u, {headers: {a: "x\r\nb: y"}}), await code(u, {headers: {a: "x\x01"}})]`, `["TypeError","ERR_NET_HEADER"]`},
		{`[await code(u, {headers: {a: "x".repeat(2e6)}}), await code(u, {headers: Array.from({length: 300}, (_, i) => ["h" + i, ""])}), await code(u + "/headers?n=300")]`,
			`["ERR_NET_HEADER","ERR_NET_HEADER","ERR_NET_HEADER"]`},
		{`[await code(u, {method: "PUT"}), await code(u, {method: "X".repeat(2e6)}), await code(u, {headers: {"x-http-method-override": "delete"}})]`,
			`["ERR_NET_METHOD","ERR_NET_METHOD","ERR_NET_METHOD"]`},
		{`code(u + "/?" + "x".repeat(2e6))`, `"ERR_NET_URL"`},
		{`Promise.all(["", "gzip", "deflate"].map(async as => (await (await fetch(u + "/size?n=1048576&as=" + as)).text()).length))`, `[1048576,1048576,1048576]`},
		{`Promise.all(["", "gzip", "deflate", "zstd"].map(as => fetch(u + "/size?n=1048577&as=" + as).then(r => r.text()).catch(e => e.code)))`, `["ERR_NET_SIZE","ERR_NET_SIZE","ERR_NET_SIZE","ERR_NET_ENCODING"]`},
		{`const c = new AbortController(), p = fetch(u + "/hang", {signal: c.signal}); await fetch(u); c.abort("mine"); p.catch(e => e)`, `"mine"`},
		{`Promise.all([AbortSignal.timeout(1), AbortSignal.abort()].map(signal => fetch(u + "/hang", {signal}).catch(e => e.name)))`, `["TimeoutError","AbortError"]`},
		{`Promise.all(["missing", "wrong-name"].map(name => fetch("https://" + name + ".test").catch(e => e.cause.code + ": " + e.cause.message)))`,
			`["ENOTFOUND: the host missing.test was not found","ERR_TLS_CERT: the server's certificate was not accepted"]`},
	} {
		wantValue(t, sb, netCode+`const u = "https://example.com", json = async (...args) => (await fetch(...args)).json();`+c[0], c[1])
	}
}

func TestNetLimits(t *testing.T) {
	sb := netSandbox(t, netServer(t).stub(sandbox.NetPolicy{Allow: []string{"example.com"}}))
	for _, c := range []struct {
		code, limit string
		used        int
	}{
		{`await fetch("https://example.com/loop")`, "NetRequests", 3},
		{`await (await fetch("https://example.com/size?as=gzip&n=9000000")).text()`, "DataSize", 1},
		{`await fetch("https://example.com", {method: "POST", body: new Uint8Array(9e6)})`, "DataSize", 0},
	} {
		res, err := wantError(t, sb, c.code, sandbox.ErrDenied, sandbox.WithLimits(sandbox.Limits{NetRequests: 3}))
		if err.Limit != c.limit || len(res.Denials) != 1 || res.Denials[0].Limit != c.limit || res.Usage.NetRequests != c.used {
			t.Errorf("%s gave %v, %+v, %+v", c.code, err, res.Denials, res.Usage)
		}
	}
	wantValue(t, sb, netCode+`(await Promise.all(Array.from({length: 500}, () => code("https://example.com/")))).lastIndexOf(200)`,
		`2`, sandbox.WithLimits(sandbox.Limits{NetRequests: 3}))
	// The server's Close would wait for ever if the connection outlived the run.
	_, _ = wantError(t, sb, `await fetch("https://example.com/hang")`, sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{Timeout: 200 * time.Millisecond}))
}

func TestNetCredentials(t *testing.T) {
	values := []string{"Bearer " + netToken}
	policy := sandbox.NetPolicy{
		Allow: []string{"*", "*:8443"}, AllowHTTP: true,
		Headers: map[string]http.Header{"a.example.com": {"authorization": values}, "*.com": {"Authorization": {"less specific"}}},
	}
	stubbed := netServer(t).stub(policy)
	sb := netSandbox(t, stubbed)
	values[0] = "changed later"
	const authorized = `Promise.all(input.map(async u => (await (await fetch(u, {headers: {authorization: "mine"}})).json()).authorized))`
	wantValue(t, sb, authorized, `[true,false,false,false]`, sandbox.WithInput([]string{
		"https://a.example.com", "https://b.example.com", "https://a.example.com:8443", "https://a.example.com/redirect?to=https://b.example.com",
	}))
	values[0] = "Bearer " + netToken

	plain := &netStub{server: httptest.NewServer(http.HandlerFunc(netServe))}
	defer plain.server.Close()
	wantValue(t, netSandbox(t, plain.stub(policy)), authorized, `[false]`, sandbox.WithInput([]string{"http://a.example.com"}))

	for _, path := range []string{"/", "/leak", "/leak-onward", "/leak-garbage", "/whole"} {
		target := "https://a.example.com" + path
		res, err := sb.Run(t.Context(), `fetch(input, {headers: {range: "bytes=14-25", "accept-encoding": "br"}}).then(
			async r => [r.statusText, r.url, [...r.headers], await r.text()], e => [e.stack, e.cause.message])`, sandbox.WithInput(target))
		if err != nil {
			t.Fatal(err)
		}
		got, err := netGet(stubbed.Client(), target)
		for _, text := range []string{string(res.Value), fmt.Sprint(got, err)} {
			encoded := base64.StdEncoding.EncodeToString([]byte("Bearer " + netToken))[12:24]
			if strings.Contains(text, "9f8e") || strings.Contains(text, encoded) || strings.Contains(text, "REDACTED") == (path == "/leak-garbage") {
				t.Errorf("%s gave %s", path, text)
			}
		}
	}
	// Counted inside the script, where no later redaction could hide a leak.
	wantValue(t, sb, `const r = await fetch("https://a.example.com/leak");
		[r.statusText, r.headers.get("x-echo"), await r.text()].map(s => s.split("[REDACTED]").length - 1)`, `[1,1,4]`)
}

func TestNetCheck(t *testing.T) {
	var seen []string
	stub := netServer(t)
	sb := netSandbox(t, stub.stub(sandbox.NetPolicy{
		Allow: []string{"example.com"}, Headers: map[string]http.Header{"example.com": {"Authorization": {netToken}}},
		Check: func(ctx context.Context, r *http.Request) error {
			body, _ := io.ReadAll(r.Body)
			_, inRun := sandbox.RunInfoFrom(ctx)
			seen = append(seen, fmt.Sprint(r.URL.Path, " ", string(body), r.Header.Get("Authorization"), " ", inRun))
			switch r.URL.Path {
			case "/admin":
				return errors.New("a private reason")
			case "/panic":
				panic("a private reason")
			}
			r.URL.Path, r.Method = "/changed", "PUT"
			return nil
		},
	}))
	wantValue(t, sb, `const post = path => fetch("https://example.com" + path, {method: "POST", body: "b"})
			.then(r => r.json()).then(j => j.method + j.uri + j.body, e => e.code + e.stack.includes("private"));
		[await post("/x"), await post("/redirect?to=/x/%252e%252e/admin"), await post("/panic"), await post(".test")]`,
		`["POST/xb","ERR_NET_CHECKfalse","ERR_NET_CHECKfalse","ERR_NET_HOSTfalse"]`)
	if want := []string{"/x b true", "/redirect b true", "/admin  true", "/panic b true"}; !slices.Equal(seen, want) {
		t.Errorf("Check saw %q, want %q", seen, want)
	}
}

func TestNetBrokenHooks(t *testing.T) {
	policy := new(netStub).stub(sandbox.NetPolicy{Allow: []string{"*"}, TLS: &tls.Config{}})
	const script = `fetch("https://a.test").catch(e => e.code + ": " + e.cause.message)`
	wantValue(t, netSandbox(t, policy), script, `"ECONNREFUSED: the server could not be reached"`)
	policy.Dial = func(context.Context, netip.AddrPort) (net.Conn, error) { panic("broken") }
	wantValue(t, netSandbox(t, policy), script, `"ECONNREFUSED: the server could not be reached"`)
	policy.LookupIP = func(context.Context, string) ([]netip.Addr, error) { panic("broken") }
	wantValue(t, netSandbox(t, policy), script, `"ENOTFOUND: the host a.test was not found"`)
}

func TestNetClient(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.test")
	client := netServer(t).stub(sandbox.NetPolicy{Allow: []string{"*"}}).Client()
	defer client.CloseIdleConnections()
	client.CheckRedirect = func(req *http.Request, _ []*http.Request) error {
		req.Header.Set("X-Key", "carried")
		return nil
	}
	for _, path := range []string{"/redirect?to=https://private.test", "/loop"} {
		if _, err := netGet(client, "https://example.com"+path); !errors.Is(err, sandbox.ErrDenied) {
			t.Errorf("%s gave %v", path, err)
		}
	}
	if got, err := netGet(client, "https://example.com/redirect?to=https://b.example.com"); err != nil || strings.Contains(got, `["carried"]`) {
		t.Errorf("a redirect to another origin gave %s, %v", got, err)
	}

	req, _ := http.NewRequest(http.MethodGet, "https://example.com/size?as=gzip&n=67108865", nil)
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if n, err := io.Copy(io.Discard, resp.Body); n != 64<<20 || !errors.Is(err, sandbox.ErrDenied) {
		t.Errorf("read %d bytes of a large body: %v", n, err)
	}
	req.Host = "other.test"
	if resp, err = client.Do(req); err == nil {
		resp.Body.Close()
	}
	if !errors.Is(err, sandbox.ErrDenied) {
		t.Errorf("another Host gave %v", err)
	}
}

func TestNetCheckReadsAClientsStream(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer server.Close()
	client := sandbox.NetPolicy{
		Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true,
		Check: func(_ context.Context, r *http.Request) error {
			if start, err := io.ReadAll(io.LimitReader(r.Body, 4)); err != nil || string(start) == "drop" {
				return errors.New("no")
			}
			return nil
		},
	}.Client()
	defer client.CloseIdleConnections()
	for text, want := range map[string]error{"keep it all": nil, "drop it all": sandbox.ErrDenied} {
		resp, err := client.Post(server.URL, "text/plain", io.MultiReader(strings.NewReader(text))) // which cannot be read twice
		if !errors.Is(err, want) {
			t.Errorf("%s: %v", text, err)
		}
		if err == nil {
			if echo, _ := io.ReadAll(resp.Body); string(echo) != text {
				t.Errorf("the server got %q", echo)
			}
			resp.Body.Close()
		}
	}
}
