package api

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestFetchInADurableRun(t *testing.T) {
	var requests atomic.Int32
	var filler atomic.Value
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1); r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/echo", http.StatusTemporaryRedirect)
		case "/echo":
			_, _ = fmt.Fprint(w, r.Header.Get("Authorization"), " ")
			_, _ = io.Copy(w, r.Body)
		default:
			_, _ = io.WriteString(w, strings.Repeat(filler.Load().(string), 1<<20))
		}
	}))
	defer server.Close()
	host, waits := server.Listener.Addr().String(), true
	cfg := roomy()
	cfg.Limits.NetRequests, cfg.Limits.DataSize, cfg.Limits.StreamSize = 3, 100_000, 1<<20
	cfg.Net = sandbox.NetPolicy{
		Allow: []string{host}, AllowLoopback: true, TLS: server.Client().Transport.(*http.Transport).TLSClientConfig,
		Headers: map[string]http.Header{host: {"Authorization": {"Bearer the-credential"}}},
	}
	cfg.Tools = []sandbox.Tool{{Name: "wait", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		if waits {
			return nil, sandbox.ErrSuspended
		}
		return nil, nil
	}}}
	sb := open(t, cfg)
	const code = `
		const echo = await fetch(input.url + "/moved", {method: "POST", body: "sent"})
		const reader = (await fetch(input.url + "/large", {method: input.method})).body.getReader()
		let size = (await reader.read()).value.length
		await tools.wait()
		try { for (let part; part = (await reader.read()).value;) size += part.length } catch (e) { size = e.cause.code }
		[await echo.text(), size, await fetch(input.url).catch(e => e.code)]`
	for _, c := range []struct {
		method, later, size string
		requests            int32
	}{{"GET", "a", "1048576", 4}, {"GET", "b", `"ERR_CUT_OFF"`, 4}, {"POST", "a", `"ERR_CUT_OFF"`, 3}} {
		j, input := new(memoryJournal), sandbox.WithInput(map[string]string{"url": server.URL, "method": c.method})
		requests.Store(0)
		filler.Store("a")
		waits = true
		wantError(t, sb, code, sandbox.ErrSuspended, input, sandbox.WithJournal(j))
		filler.Store(c.later)
		waits = false
		want := `["[REDACTED] sent",` + c.size + `,"ERR_NET_REQUESTS"]`
		wantValue(t, sb, code, want, input, sandbox.WithJournal(j))
		if wantValue(t, open(t, roomy()), code, want, sandbox.WithReplay(j)); requests.Load() != c.requests {
			t.Errorf("%+v: %d requests", c, requests.Load())
		}
		for _, entry := range j.snapshot() {
			var e struct {
				Replies []struct{ Result, Body []byte }
			}
			if _ = json.Unmarshal(entry, &e); bytes.Contains(fmt.Appendf(entry, "%s", e), []byte("the-credential")) {
				t.Error("the journal holds the credential")
			}
		}
	}

	const cancels = `const {body} = await fetch(input); await tools.wait(); await body.cancel(); 1`
	j, input := sandbox.WithJournal(new(memoryJournal)), sandbox.WithInput(server.URL)
	waits = true
	wantError(t, sb, cancels, sandbox.ErrSuspended, input, j)
	waits = false
	wantValue(t, sb, cancels, "1", input, j)
}

var recordSample = flag.String("record-journal", "", "write a sample of today's journal format to this new `file`")

// A sample is never made again: each must go on resuming in every release.
func TestSampleJournalsResume(t *testing.T) {
	const code = `import fs from "node:fs"; import crypto from "node:crypto"; import m from "m"
const seen = [m, input, process.argv[2], Math.random(), crypto.randomUUID(), Date.now(), await new Response(process.stdin).text()]
seen.push(crypto.generateKeyPairSync("ec", {namedCurve: "P-256"}).publicKey.export({format: "jwk"}).x)
const out = fs.createWriteStream("/tmp/out")
out.write(await (await fetch("https://example.com/a", {method: "POST", body: "b"})).text())
fs.copyFileSync("/data/a.txt", "/tmp/copy")
seen.push(fs.readdirSync("/data"), fs.statSync("/data/a.txt").size, (await fs.createReadStream("/data/a.txt").toArray()) + "")
seen.push(await Promise.race([tools.echo("b@example.com"), new Promise(done => setTimeout(done, 50, "late"))]))
console.log("before")
await tools.wait(seen)
await new Promise(done => out.end(" more", done))
console.log("after")
return [seen.length, fs.readFileSync("/tmp/out", "utf8"), fs.readFileSync("/tmp/copy", "utf8"), await tools.echo(seen.at(-1))]`
	cfg := roomy()
	cfg.Limits.FileOps, cfg.Limits.NetRequests, cfg.Redaction.PII, cfg.Modules = 20, 1, true, map[string]string{"m": "export default 1"}
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/data", FS: tree("a.txt", "text")}, {Path: "/tmp", Scratch: true}}
	run := func(path string, answer error) (*sandbox.Result, error) {
		cfg.Tools = []sandbox.Tool{
			sandbox.NewTool("echo", "", func(_ context.Context, s string) (string, error) { return s + " c@example.com", nil }),
			{Name: "wait", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return nil, answer }},
		}
		return open(t, cfg).Run(t.Context(), code, sandbox.WithJournal(sandbox.FileJournal(path)),
			sandbox.WithInput("a@example.com"), sandbox.WithArgs("x"), sandbox.WithStdin(strings.NewReader("in")))
	}
	if *recordSample != "" {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "fetched") }))
		defer server.Close()
		cfg.Net = sandbox.NetPolicy{Allow: []string{"example.com"}, AllowLoopback: true, TLS: server.Client().Transport.(*http.Transport).TLSClientConfig}
		cfg.Net.LookupIP = func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}
		cfg.Net.Dial = func(ctx context.Context, _ netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		}
		_, err := run(*recordSample, sandbox.ErrSuspended)
		errorOf(t, err, sandbox.ErrSuspended)
		return
	}
	samples, _ := filepath.Glob("testdata/journal/*.journal")
	if len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	for _, sample := range samples {
		path := filepath.Join(t.TempDir(), "journal")
		if err := os.WriteFile(path, []byte(readFile(t, sample)), 0o600); err != nil {
			t.Fatal(err)
		}
		res, err := run(path, nil)
		if want := `[12,"fetched more","text","b@example.com c@example.com c@example.com"]`; err != nil || string(res.Restored().Value) != want || res.Stdout != "after\n" {
			t.Errorf("%s gave %s and printed %q, %v", sample, res.Restored().Value, res.Stdout, err)
		}
	}
}
