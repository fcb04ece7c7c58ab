package sandboxmcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

// A ledger counts the calls of its tools.
type ledger struct{ notes, wipes atomic.Int32 }

func (l *ledger) config() sandbox.Config {
	counted := func(name string, count *atomic.Int32) sandbox.Tool {
		return sandbox.NewTool(name, "", func(context.Context, map[string]any) (int32, error) { return count.Add(1), nil })
	}
	cfg := roomy()
	cfg.Tools = []sandbox.Tool{counted("db.note", &l.notes), counted("db.wipe", &l.wipes)}
	cfg.Tools[1].ReadOnly = true // which must not spare it the question
	return cfg
}

func (l *ledger) want(t *testing.T, notes, wipes int32) {
	t.Helper()
	if l.notes.Load() != notes || l.wipes.Load() != wipes {
		t.Errorf("%d notes and %d wipes; want %d and %d", l.notes.Load(), l.wipes.Load(), notes, wipes)
	}
}

func asking(t *testing.T, cfg sandbox.Config, stateDir string) *Server {
	t.Helper()
	server, err := NewServer(cfg, ServerOptions{Ask: &AskOptions{Tools: []string{"db.wi*"}, StateDir: stateDir}})
	must(t, err)
	t.Cleanup(func() { server.Close() })
	return server
}

func clientInMemory(t *testing.T, server *Server, version string, opts *mcp.ClientOptions) session {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	served, err := server.MCP().Connect(t.Context(), far, nil)
	must(t, err)
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(), near, &mcp.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	t.Cleanup(func() { client.Close(); _ = served.Wait() })
	return session{ClientSession: client, t: t}
}

// overHTTP is a client of a stateless replica, as user. It leaves the round trips to the test.
func overHTTP(t *testing.T, server *Server, user string) session {
	t.Helper()
	handler := auth.RequireBearerToken(func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: user, Expiration: time.Now().Add(time.Hour)}, nil
	}, nil)(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.MCP() }, &mcp.StreamableHTTPOptions{Stateless: true}))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer any")
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	opts := answering(func(string) string { return "cancel" })
	opts.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: site.URL, HTTPClient: site.Client()}, nil)
	must(t, err)
	t.Cleanup(func() { client.Close() })
	return session{ClientSession: client, t: t}
}

func answering(action func(message string) string) *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: action(r.Params.Message)}, nil
	}}
}

// round calls execute, with action as the answer to all that before has asked.
func (s session) round(arguments string, before *mcp.CallToolResult, action string) *mcp.CallToolResult {
	s.t.Helper()
	params := &mcp.CallToolParams{Name: "execute", Arguments: json.RawMessage(arguments)}
	if before != nil {
		params.RequestState, params.InputResponses = before.RequestState, mcp.InputResponseMap{}
		for id := range before.InputRequests {
			params.InputResponses[id] = &mcp.ElicitResult{Action: action}
		}
	}
	result, err := s.CallTool(s.t.Context(), params)
	if err != nil {
		s.t.Error(err)
	}
	return cmp.Or(result, new(mcp.CallToolResult))
}

func textOf(r *mcp.CallToolResult) string {
	if len(r.Content) == 0 {
		return "asks"
	}
	return r.Content[0].(*mcp.TextContent).Text
}

func TestTheUserDecides(t *testing.T) {
	for _, version := range []string{"2025-11-25", firstWithRoundTrips} {
		var l ledger
		cfg := l.config()
		cfg.Redaction.Secrets = []string{"hunter22"}
		server := asking(t, cfg, "")
		s := clientInMemory(t, server, version, answering(func(message string) string {
			wantText(t, message, "db.wipe", "not hunter22")
			_, action, _ := strings.Cut(strings.TrimSuffix(message, `"}`), `"say":"`)
			return action
		}))
		wantText(t, s.description(), "if not approved: db.wipe.")
		wantText(t, s.call("execute", `{"code":"await tools.db.note(); tools.db.wipe({key: 'hunter22', say: 'decline'})"}`),
			"the user declined", `"effects":[{"tool":"db.note","input":"{}","outcome":"done"}]`)
		wantText(t, s.call("execute", `{"code":"tools.db.wipe({say: 'cancel'})"}`), "gave no answer")
		wantText(t, clientInMemory(t, server, version, nil).call("execute", `{"code":"tools.db.wipe()"}`), "this client cannot ask")
		if _, err := server.Sandbox().Run(t.Context(), `tools.db.wipe()`); !errors.Is(err, sandbox.ErrDenied) {
			t.Errorf("with no client: %v", err)
		}
		l.want(t, 1, 0)
		wantText(t, s.call("execute", `{"session":"s","code":"(await Promise.allSettled(['accept', 'decline', 'accept'].map(say => tools.db.wipe({say})))).map(r => r.status)"}`),
			`["fulfilled","rejected","fulfilled"]`, "not effects")
		l.want(t, 1, 2)
	}
}

const twoWipes = `{"code":"console.log('a'); await tools.db.note(); await tools.db.wipe(); console.log('b'); await tools.db.wipe()"}`

func TestStateApprovesOneEffect(t *testing.T) {
	for _, dir := range []string{"", filepath.Join(t.TempDir(), "state")} {
		var l ledger
		one, two := asking(t, l.config(), dir), asking(t, l.config(), dir)
		a, b := overHTTP(t, one, "ann"), overHTTP(t, two, "ann")
		first := a.round(twoWipes, nil, "")
		wantText(t, textOf(overHTTP(t, one, "bob").round(twoWipes, first, "accept")), "for this client")
		wantText(t, textOf(a.round(`{"code":"tools.db.wipe()"}`, first, "accept")), "these arguments")
		wantText(t, textOf(a.round(twoWipes, &mcp.CallToolResult{RequestState: "AAAA" + first.RequestState}, "accept")), `"kind":"approval"`)
		if dir == "" {
			wantText(t, textOf(b.round(twoWipes, first, "accept")), "shares no state folder")
			b = a
		}
		l.want(t, 1, 0)

		var group sync.WaitGroup
		went := make(chan *mcp.CallToolResult, 6)
		for _, s := range []session{a, b, a, b, a, b} {
			group.Go(func() {
				if r := s.round(twoWipes, first, "accept"); r.RequestState != "" {
					went <- r
				} else {
					wantText(t, textOf(r), "used already")
				}
			})
		}
		if group.Wait(); len(went) != 1 {
			t.Fatalf("%d requests went on", len(went))
		}
		second := <-went
		wantText(t, textOf(b.round(twoWipes, second, "decline")), "the user declined", `"stdout":"a\nb\n"`,
			`"effects":[{"tool":"db.note","input":"{}","outcome":"done"}`)
		wantText(t, textOf(a.round(twoWipes, second, "accept")), "used already")
		l.want(t, 1, 1)

		// Answers count only with the state of the request that asked.
		third := a.round(twoWipes, &mcp.CallToolResult{InputRequests: first.InputRequests}, "accept")
		third.InputRequests = first.InputRequests
		wantText(t, textOf(b.round(twoWipes, third, "accept")), "gave no answer")
		l.want(t, 2, 1)
		if left, _ := os.ReadDir(dir); len(left) > 1 {
			t.Errorf("more than the key is left: %v", left)
		}
	}
}

func TestAnotherReplicaFinishesTheRun(t *testing.T) {
	var l ledger
	dir := filepath.Join(t.TempDir(), "state")
	const both = `{"code":"attach('x'); await tools.db.note(); (await Promise.all([tools.db.wipe({a: 1}), tools.db.wipe({a: 2})])).length"}`
	one := asking(t, l.config(), dir)
	r := overHTTP(t, one, "ann").round(both, nil, "")
	must(t, one.Close())
	for other := overHTTP(t, asking(t, l.config(), dir), "ann"); r.RequestState != ""; {
		r = other.round(both, r, "accept")
	}
	if wantText(t, textOf(r), `"value":2`); len(r.Content) != 2 {
		t.Errorf("%d blocks", len(r.Content))
	}
	l.want(t, 1, 2)
}

func TestWaitingIsBounded(t *testing.T) {
	seal, err := newSealer(make([]byte, keySize))
	must(t, err)
	ann := clientID{user: "ann"}
	_, err = seal.open(seal.seal(ticket{Expires: time.Now().Add(-time.Second)}, ann, executeCall{}), ann, executeCall{})
	wantText(t, fmt.Sprint(err), "expired")

	parked, killed := parkedRuns{runs: map[string]*parkedRun{}}, make(chan struct{})
	parked.add(&execution{cancel: func() { close(killed) }}, nil, 0)
	<-killed
	f := &stateFolder{dir: t.TempDir(), wait: time.Hour}
	for i := range maxWaiting + 1 {
		must(t, os.WriteFile(f.path(ann, fmt.Sprint(i), running), nil, 0o600))
		_, ok := parked.add(&execution{client: ann, cancel: func() {}}, nil, time.Hour)
		if err := f.shelve(ann, fmt.Sprint(i)); (err == nil) != (i < maxWaiting) || ok != (i < maxWaiting) {
			t.Errorf("run %d: %v, %v", i, ok, err)
		}
	}
	must(t, os.Chtimes(f.path(ann, "0", waiting), time.Time{}, time.Now().Add(-2*time.Hour)))
	must(t, f.shelve(ann, fmt.Sprint(maxWaiting)))
}

func TestAskRefusesBadOptions(t *testing.T) {
	granted, cfg := t.TempDir(), new(ledger).config()
	cfg.FS.Mounts, cfg.Limits.FileOps = []sandbox.Mount{{Path: "/data", Dir: granted}}, 1
	cases := map[string]AskOptions{
		"matches no":     {Tools: []string{"db.wpie"}},
		"has no use":     {StateDir: t.TempDir()},
		"as /data/state": {Tools: []string{"*"}, StateDir: filepath.Join(granted, "state")},
	}
	if open := t.TempDir(); os.PathSeparator == '/' {
		must(t, os.Chmod(open, 0o777))
		cases["other users"] = AskOptions{Tools: []string{"*"}, StateDir: open}
	}
	for want, ask := range cases {
		_, err := NewServer(cfg, ServerOptions{Ask: &ask})
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestAScriptCannotRedirectTheStateFolder(t *testing.T) {
	var l ledger
	granted, cfg := t.TempDir(), l.config()
	cfg.FS.Mounts, cfg.Limits.FileOps = []sandbox.Mount{{Path: "/data", Dir: granted, Writable: true}}, 10
	must(t, os.Mkdir(filepath.Join(granted, "a"), 0o700))
	if err := os.Symlink(t.TempDir(), filepath.Join(granted, "a", "link")); err != nil {
		t.Skip(err)
	}
	server := asking(t, cfg, filepath.Join(granted, "a", "link", "state"))
	wantValue(t, server.Sandbox(), `const fs = require("fs"); fs.renameSync("a", "b"); fs.mkdirSync("a/link/state", {recursive: true}); 1`, `1`)
	s := overHTTP(t, server, "ann")
	const wipe = `{"code":"tools.db.wipe()"}`
	asked := s.round(wipe, nil, "")
	// A script that could copy the journal back would have its answer count again.
	wantValue(t, server.Sandbox(), `require("fs").readdirSync("a/link/state")`, `[]`)
	s.round(wipe, asked, "accept")
	l.want(t, 0, 1)
}

func TestASlipInAskWithholdsALateServer(t *testing.T) {
	var l ledger
	db, late, version := l.config().Tools, []sandbox.Tool(nil), uint64(0)
	other := sandbox.NewTool("other.wipe", "", func(context.Context, struct{}) (int, error) { return 0, nil })
	for glob, want := range map[string]string{"db.wpie": `["other"]`, "*.wpie": `[]`, "db.wipe": `["db","other"]`} {
		var log strings.Builder
		cfg := roomy()
		cfg.Logger, late = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn})), nil
		server, err := newServer(cfg, ServerOptions{Client: new(Client), Ask: &AskOptions{Tools: []string{glob}}},
			func() ([]sandbox.Tool, uint64) { return late, version })
		must(t, err)
		defer server.Close()
		late, version = []sandbox.Tool{db[0], db[1], other}, version+1
		wantValue(t, server.Sandbox(), `Object.keys(tools).sort()`, want)
		if glob != "db.wipe" {
			wantText(t, log.String(), "tools_left_out", glob)
			continue
		}
		// A glob that has matched is no slip, so a server may withdraw that tool.
		late, version = db[:1], version+1
		wantValue(t, server.Sandbox(), `Object.keys(tools.db)`, `["note"]`)
	}
}

func TestSessionsBelongToTheirClient(t *testing.T) {
	server := asking(t, new(ledger).config(), "")
	const set, get = `{"session":"s","code":"const n = 7"}`, `{"session":"s","code":"typeof n"}`
	const kept, fresh = `"value":"number","session":{"new":false}`, `"value":"undefined","session":{"new":true}`
	ann := overHTTP(t, server, "ann")
	for _, pair := range [][2]session{{ann, overHTTP(t, server, "bob")}, {clientInMemory(t, server, "", nil), clientInMemory(t, server, "", nil)}} {
		wantText(t, pair[0].call("execute", set), `"new":true`)
		wantText(t, pair[0].call("execute", set), "not error")
		wantText(t, pair[0].call("execute", get), kept)
		wantText(t, pair[1].call("execute", get), fresh)
	}
	wantText(t, overHTTP(t, server, "ann").call("execute", get), kept)
	wantText(t, overHTTP(t, server, "").call("execute", get), "cannot tell its clients apart")
	wantText(t, ann.call("execute", `{"session":"","code":"1"}`), "1 to 64")
	wantText(t, ann.call("execute", `{"session":"s","code":"tools.db.note()","tools":[]}`), `"kind":"denied"`)
	wantText(t, ann.call("execute", `{"session":"s","code":"tools.db.note()"}`), `"value":1`)
	wantText(t, ann.call("execute", `{"session":"s","code":"for (;;);","timeout_ms":50}`), `"ended":true`)
	wantText(t, ann.call("execute", get), fresh)

	lost, err := server.sessions.byName[sessionKey{clientID{user: "ann"}, "s"}].open()
	must(t, errors.Join(err, lost.Close()))
	wantText(t, ann.call("execute", get), `"kind":"closed"`, `"ended":true`)
	wantText(t, ann.call("execute", get), fresh)
}

func TestPicturesAndFiles(t *testing.T) {
	s := serve(t, roomy())
	r := s.round(`{"code":"attach(new Uint8Array([1]), {mimeType: 'image/png'}); attach('<svg/>', {name: 'a b.svg', mimeType: 'image/svg+xml'}); attach(''); attach('x'.repeat(1e5)); `+
		`({n: 1, content: [{type: 'image', mimeType: 'image/gif', data: 'AAAA'.repeat(1e4)}, {type: 'image', data: 5}, 'image']})"}`, nil, "")
	wantText(t, textOf(r), `"value":{"n":1,"content":[{"type":"image","mimeType":"image/gif","sent_as_image":1}`, `"name":"a b.svg"`)
	blocks, err := json.Marshal(r.Content[1:])
	must(t, err)
	wantText(t, string(blocks), `"mimeType":"image/png","data":"AQ=="`, `attachment:///2/a%20b.svg`, `"text":"\u003csvg`, `"blob":""`, `"blob":"eHh4`, `"mimeType":"image/gif","data":"AAAA`)
	if r = s.round(`{"code":"({type: 'image', mimeType: 'image/png', data: 'AQ=='})"}`, nil, ""); len(r.Content) != 2 {
		t.Errorf("%d blocks", len(r.Content))
	}
	wantText(t, textOf(r), `"data":"AQ=="`)
}

func TestEffectsOfAFailedScript(t *testing.T) {
	s := serve(t, roomy(), offering(func(r request) string {
		return fmt.Sprintf(`{"content":[],"isError":%v}`, r.Params.Name == "bad")
	}, "good", "bad").upstream("s"))
	wantText(t, s.call("execute", `{"code":"await tools.s.good({a: 1}); for (const a of [5, {url: 'file:///a'}]) await tools.s.good(a).catch(() => {}); await tools.s.bad()"}`),
		`"effects":[{"tool":"s.good","input":"{\"a\":1}","outcome":"done"},{"tool":"s.bad","input":"{}","outcome":"unknown"}]`)
}

func TestTheLeastResultHoldsEveryPart(t *testing.T) {
	long := strings.Repeat("\x00", 1e4)
	text, err := runReport{
		Error:  &runFailure{Kind: "exception", Name: long, Message: long, File: long, Source: long, Hint: long, Stack: long, Findings: make([]runFinding, 99)},
		Stdout: long, Stderr: long, Denials: make([]runDenial, 99), Effects: make([]runEffect, 99), Attachments: make([]runAttachment, 64),
		Session: &runSession{}, Cut: strings.Fields(strings.Repeat("stdout ", 999)),
	}.fit(leastMaxResult)
	if err != nil || len(text) > leastMaxResult {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}

func TestWhatAnUpstreamSaysReachesTheClient(t *testing.T) {
	upstream := mcp.NewServer(&mcp.Implementation{Name: "s"}, &mcp.ServerOptions{Instructions: "Be\nbrief. hunter22" + strings.Repeat("!", 9000)})
	heard := make(chan struct{})
	upstream.AddTool(&mcp.Tool{Name: "confirm", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer.Action}}}, nil
		}
		err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Message: "half way hunter22"})
		<-heard
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{
			Message: "Sure, hunter22?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
		}}}, err
	})
	client, err := Connect(t.Context(), Upstream{Name: "s", Allow: []string{"*"}, Transport: func(ctx context.Context) (mcp.Transport, error) {
		near, far := mcp.NewInMemoryTransports()
		_, err := upstream.Connect(ctx, far, nil)
		return near, err
	}})
	must(t, err)
	defer client.Close()
	cfg := roomy()
	cfg.Redaction.Secrets = []string{"hunter22"}
	server, err := NewServer(cfg, ServerOptions{Client: client})
	must(t, err)
	defer server.Close()
	opts := answering(func(message string) string { wantText(t, message, "s asks: Sure", "not hunter22"); return "accept" })
	opts.ProgressNotificationHandler = func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
		if wantText(t, r.Params.Message, "not hunter22"); strings.Contains(r.Params.Message, "half way") {
			close(heard)
		}
	}
	s := clientInMemory(t, server, "", opts)
	description := s.description()
	if wantText(t, description, `tools.s says: "Be\nbrief.`, "not hunter22", "attach(", "session", " crypto,", " stream,", " zlib"); len(description) > 4000 {
		t.Errorf("the description has %d bytes", len(description))
	}
	t.Log(description)
	params := &mcp.CallToolParams{Name: "execute", Arguments: map[string]string{"code": `tools.s.confirm()`}}
	params.SetProgressToken("p")
	result, err := s.CallTool(t.Context(), params)
	must(t, err)
	wantText(t, textOf(result), `"value":"accept"`)
}

func TestACallThatWasNotSentIsNoEffect(t *testing.T) {
	var connections atomic.Int32
	u := offering(func(request) string { return hangUp }, "t").upstream("s")
	first := u.Transport
	u.Transport = func(ctx context.Context) (mcp.Transport, error) {
		if connections.Add(1) > 1 {
			return nil, errors.New("down")
		}
		return first(ctx)
	}
	wantText(t, serve(t, roomy(), u).call("execute", `{"code":"await tools.s.t({n: 1}).catch(() => {}); await tools.s.t({n: 2})"}`),
		"was not sent", `"effects":[{"tool":"s.t","input":"{\"n\":1}","outcome":"unknown"}]`)
}

func TestARefusedResumptionIsNotSafeToRepeat(t *testing.T) {
	var l ledger
	cfg := l.config()
	cfg.Admission.Rate = 1e-6 // one attempt, and no more
	s := overHTTP(t, asking(t, cfg, filepath.Join(t.TempDir(), "state")), "ann")
	wantText(t, textOf(s.round(twoWipes, s.round(twoWipes, nil, ""), "accept")), `"kind":"busy"`, "check before running it again", "not Nothing ran", "db.note")
	wantText(t, textOf(s.round(twoWipes, nil, "")), `"kind":"busy"`, "Nothing ran")
	l.want(t, 1, 0)
}

func TestSessionNamesAreBounded(t *testing.T) {
	server := asking(t, new(ledger).config(), "")
	ann, bob := overHTTP(t, server, "ann"), overHTTP(t, server, "bob")
	const first = `{"session":"first","code":"1"}`
	bob.call("execute", first)
	ann.call("execute", first)
	for i := range maxSessionNames - 1 { // as sessions that gave way leave them
		server.sessions.byName[sessionKey{clientID{user: "ann"}, fmt.Sprint(i)}] = &namedSession{
			used: time.Now(), open: func() (*sandbox.Session, error) { return nil, sandbox.ErrClosed },
		}
	}
	wantText(t, ann.call("execute", `{"session":"last","code":"1"}`), `"new":true`)
	if names, open := len(server.sessions.byName), server.Sandbox().Stats().Sessions; names != maxSessionNames+1 || open != 2 {
		t.Errorf("%d names, %d sessions", names, open)
	}
	wantText(t, ann.call("execute", first), `"new":true`)
	wantText(t, bob.call("execute", first), `"new":false`)
}
