package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/sandbox/sandbox"
)

func ExampleNetPolicy_streams() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Repeat("x", 3<<20))
	}))
	defer server.Close()
	sb := sandbox.New(sandbox.Config{
		Limits: sandbox.Limits{NetRequests: 1, DataSize: 1 << 20},
		Net:    sandbox.NetPolicy{Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true},
	})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `let size = 0
		for await (const chunk of (await fetch(input)).body) size += chunk.length
		size`, sandbox.WithInput(server.URL))
	fmt.Println(string(res.Value), err)
	// Output: 3145728 <nil>
}

// bodyServer adds to netServe paths whose progress a script controls. Its Close waits for
// ever if a body outlives its run.
func bodyServer(t *testing.T) *netStub {
	var signals sync.Map
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		found, _ := signals.LoadOrStore(query.Get("id"), make(chan struct{}, 1))
		signal, flush := found.(chan struct{}), w.(http.Flusher).Flush
		switch r.URL.Path {
		case "/go":
			signal <- struct{}{}
		case "/wait":
			select {
			case <-signal:
			case <-r.Context().Done():
			}
		case "/parts": // each after a /go, with the credential's halves for $1 and $2
			auth := r.Header.Get("Authorization")
			w.Header().Set("Content-Type", "text/event-stream")
			var out io.Writer = w
			if query.Has("gzip") {
				w.Header().Set("Content-Encoding", "gzip")
				z := gzip.NewWriter(w)
				defer z.Close()
				out, flush = z, func() { z.Flush(); w.(http.Flusher).Flush() }
			}
			for _, part := range query["p"] {
				flush()
				select {
				case <-signal:
				case <-r.Context().Done():
					return
				}
				if part == "cut" {
					panic(http.ErrAbortHandler)
				}
				fmt.Fprint(out, strings.NewReplacer("$1", auth[:len(auth)/2], "$2", auth[len(auth)/2:]).Replace(part))
			}
		case "/open": // tells /wait when it is closed
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "first\n")
			flush()
			if <-r.Context().Done(); query.Has("id") {
				signal <- struct{}{}
			}
		case "/count": // tells /wait of the first byte
			first, _ := io.CopyN(io.Discard, r.Body, 1)
			signal <- struct{}{}
			n, _ := io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, first+n)
		case "/form":
			file, header, err := r.FormFile("f")
			if err == nil {
				content, _ := io.ReadAll(file)
				fmt.Fprint(w, r.FormValue("a"), header.Filename, string(content))
			}
		case "/coded":
			data := []byte("content")
			for coding := range strings.SplitSeq(query.Get("as"), ",") {
				var packed bytes.Buffer
				if z := (map[string]io.WriteCloser{"gzip": gzip.NewWriter(&packed), "br": brotli.NewWriter(&packed)})[coding]; z != nil {
					_, _ = z.Write(data)
					z.Close()
					data = packed.Bytes()
				}
			}
			times, _ := strconv.Atoi(query.Get("n"))
			w.Header().Set("Content-Encoding", query.Get("as"))
			_, _ = w.Write(append(bytes.Repeat(data, max(times, 1)), query.Get("tail")...))
		case "/window": // a brotli stream that asks for 16 MiB, and stays open
			w.Header().Set("Content-Encoding", "br")
			z := brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: 2, LGWin: 24})
			fmt.Fprint(z, "x")
			z.Flush()
			flush()
			<-r.Context().Done()
		default:
			netServe(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return &netStub{server: server}
}

const bodyPrelude = `const get = (path, init) => fetch("https://example.com" + path, init), text = async (...args) => (await get(...args)).text();
	const post = (path, body) => get(path, {method: "POST", body, duplex: "half"}), why = e => e.code ?? e.message;
	const piece = async reader => new TextDecoder().decode((await reader.read()).value);
	const size = async body => { let n = 0; for await (const chunk of body) n += chunk.length; return n };
	async function* chunks(...all) { yield* all };`

func TestNetBodies(t *testing.T) {
	sb := netSandbox(t, bodyServer(t).stub(sandbox.NetPolicy{Allow: []string{"example.com"}}))
	for _, c := range [][2]string{
		{`const seen = [];
		  for (const as of ["", "&gzip"]) {
			const reader = (await get("/parts?id=a&p=1&p=2" + as)).body.getReader();
			for (const _ of [1, 2]) await get("/go?id=a"), seen.push(await piece(reader));
			seen.push((await reader.read()).done);
		  } seen`, `["1","2",true,"1","2",true]`},
		{`Promise.all(["", "gzip", "deflate"].map(async as => size((await get("/size?n=3000000&as=" + as)).body)))`, `[3000000,3000000,3000000]`},
		{`const r = await get("/size?n=500000"), a = r.clone(), b = r.clone(), c = r.clone(); await c.body.cancel();
		  [await size(r.body), (await a.blob()).size, (await b.bytes()).length]`, `[500000,500000,500000]`},
		{`const r = await get("/open?id=b"); await r.body.cancel(); (await get("/wait?id=b")).ok`, `true`},
		{`const c = new AbortController(), reader = (await get("/open?id=c", {signal: c.signal})).body.getReader(), first = await piece(reader);
		  const next = reader.read().catch(e => e); await get("/"); c.abort("mine"); await get("/wait?id=c"); [first, await next]`, `["first\n","mine"]`},
		{`const c = new AbortController(), all = (await get("/open", {signal: c.signal})).text(); c.abort(); all.catch(e => e.name)`, `"AbortError"`},
		{`const r = await get("/parts?id=d&p=cut"); await get("/go?id=d"); r.text().catch(e => [e.message, e.cause.code])`, `["terminated","ECONNRESET"]`},
		// Bodies that are not read, or that are silent, hold up neither other requests nor the run.
		{`const open = []; while (open.length < 64) open.push(await get("/open"));
		  const over = await get("/open").catch(why), whole = (await text("/size?n=500000")).length;
		  await open.pop().body.cancel(); [over, whole, (await get("/open")).ok]`, `["ERR_NET_BODIES",500000,true]`},
		{`const c = new AbortController(); for (let i = 0; i < 20; i++) (await get("/open", {signal: c.signal})).text().catch(() => {});
		  const {ok} = await get("/"); c.abort(); ok`, `true`},
		{`Promise.all(["as=gzip&tail=x", "as=gzip&n=2", "as=br", "as=gzip,br", "as=utf-8", "as=gzip,gzip,gzip,gzip"].map(q => text("/coded?" + q).catch(why)))`,
			`["content","contentcontent","content","content","content","ERR_NET_ENCODING"]`},
		{`const readers = [], one = async () => (readers.push((await get("/window")).body.getReader()), piece(readers.at(-1)).catch(why));
		  [await one(), await one(), await one(), await one(), await one()]`, `["x","x","x","x","ERR_NET_BODIES"]`},

		{`async function* body() { yield "a"; await get("/wait?id=e"); yield new Uint8Array(3e6) } (await post("/count?id=e", body())).json()`, `3000001`},
		{`(await post("/count?id=f", (await get("/size?n=3000000")).body)).json()`, `3000000`},
		{`(await (await get("/", {method: "POST", body: (await get("/size?n=500000")).body})).json()).headers["Content-Length"]`, `["500000"]`},
		{`const form = new FormData(); form.append("a", "1"); form.append("f", new Blob(["3"]), "2");
		  (await post("/redirect?n=307&to=/form", form)).text()`, `"123"`},
		{`Promise.all([302, 303, 307].map(n => post("/redirect?to=/x&n=" + n, chunks("b")).then(r => r.json()).then(j => j.method + j.body, why)))`,
			`["ERR_NET_UNEXPECTED_REDIRECT","GET","ERR_NET_UNEXPECTED_REDIRECT"]`},
		{`post("/", new ReadableStream({pull() { throw "mine" }})).catch(e => [e.message, e.cause])`, `["fetch failed","mine"]`},
		{`[...new Set(await Promise.all(Array.from({length: 20}, async () => (await (await post("/", chunks("a", "b"))).json()).body)))]`, `["ab"]`},
	} {
		wantValue(t, sb, bodyPrelude+c[0], c[1])
	}
}

func TestNetBodyLimits(t *testing.T) {
	sb := netSandbox(t, bodyServer(t).stub(sandbox.NetPolicy{Allow: []string{"example.com"}}))
	for code, limit := range map[string]string{
		`await text("/size?n=1500000")`:                           "DataSize",
		`await post("/", new Blob([new Uint8Array(1500000)]))`:    "DataSize",
		`await size((await get("/size?as=gzip&n=2000001")).body)`: "StreamSize",
		`await post("/count", chunks(new Uint8Array(2000001)))`:   "StreamSize",
	} {
		res, err := wantError(t, sb, bodyPrelude+code, sandbox.ErrDenied, sandbox.WithLimits(sandbox.Limits{StreamSize: 2e6}))
		if err.Limit != limit || len(res.Denials) != 1 || res.Denials[0].Limit != limit || !strings.Contains(strings.ToLower(err.Hint), "stream") {
			t.Errorf("%s gave %v and %+v", code, err, res.Denials)
		}
	}
}

func TestNetCheckSeesAStreamedUpload(t *testing.T) {
	sb := netSandbox(t, bodyServer(t).stub(sandbox.NetPolicy{Allow: []string{"example.com"}, Check: func(_ context.Context, r *http.Request) error {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("forbidden")) {
			return errors.New("no")
		}
		return nil
	}}))
	wantValue(t, sb, bodyPrelude+`Promise.all([["/", "a", "b"], ["/", "for", "bidden"], ["/", new Uint8Array(2e6)], ["/redirect?n=307&to=/", "a"]]
		.map(([path, ...all]) => post(path, chunks(...all)).then(r => r.json()).then(j => j.body, why)))`, `["ab","ERR_NET_CHECK","ERR_NET_SIZE","ERR_NET_UNEXPECTED_REDIRECT"]`)
}

func TestNetCredentialsInStreams(t *testing.T) {
	sb := netSandbox(t, bodyServer(t).stub(sandbox.NetPolicy{
		Allow: []string{"example.com"}, Headers: map[string]http.Header{"example.com": {"Authorization": {"Bearer " + netToken}}},
	}))
	// The first line shows that the first half has reached the host before the second is sent.
	wantValue(t, sb, bodyPrelude+`const seen = [];
		for (const rest of ["$2%0A", "$2%0A&gzip", "cut"]) {
			const reader = (await get("/parts?p=a%0A$1&p=" + rest)).body.getReader();
			for (const _ of [1, 2]) await get("/go"), seen.push(await piece(reader).catch(why));
		}
		[seen, await text("/coded?as=utf-8").catch(why), await text("/coded?as=br")]`,
		`[["a\n","[REDACTED]\n","a\n","[REDACTED]\n","a\n","ECONNRESET"],"ERR_NET_ENCODING","content"]`)
}

func TestNetBodiesBelongToTheirRun(t *testing.T) {
	var trail bytes.Buffer
	cfg := roomy()
	cfg.Net, cfg.Limits.NetRequests = bodyServer(t).stub(sandbox.NetPolicy{Allow: []string{"example.com"}}), 10
	cfg.Logger = slog.New(slog.NewJSONHandler(&trail, nil))
	session, err := open(t, cfg).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	wantValue(t, session, bodyPrelude+`const endless = await get("/redirect?to=/open?id=a"), small = await get("/size?n=300000"); 1`, `1`)
	if records := readTrail(t, &trail)["request"]; len(records) != 3 {
		t.Errorf("three hops gave %v", records)
	}
	wantValue(t, session, `await get("/open"); await get("/wait?id=a"); [(await small.text()).length, await endless.text().catch(why)]`, `[300000,"ERR_NET_CLOSED"]`)
}

func TestNetDeadIPv6DoesNotHoldUpIPv4(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dialed := make(chan netip.Addr, 16)
	client := sandbox.NetPolicy{
		Allow: []string{"a.test"},
		LookupIP: func(context.Context, string) (found []netip.Addr, _ error) {
			for i := range 10 {
				found = append(found, netip.MustParseAddr(fmt.Sprint("2606:4700::", i+1)))
			}
			return append(found, netip.MustParseAddr(netPublic)), nil
		},
		Dial: func(dial context.Context, to netip.AddrPort) (net.Conn, error) {
			if dialed <- to.Addr(); len(dialed) == 2 {
				cancel()
			}
			<-dial.Done()
			if errors.Is(dial.Err(), context.DeadlineExceeded) {
				t.Errorf("%v was waited for", to)
			}
			return nil, dial.Err()
		},
	}.Client()
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://a.test", nil)
	if resp, err := client.Do(req); err == nil {
		resp.Body.Close()
	}
	if first, second := <-dialed, <-dialed; first.Is4() == second.Is4() {
		t.Errorf("dialled %v and then %v", first, second)
	}
}
