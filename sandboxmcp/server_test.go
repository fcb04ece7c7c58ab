package sandboxmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

type session struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan string
}

func serve(t *testing.T, cfg sandbox.Config, upstreams ...Upstream) session {
	t.Helper()
	client, _ := Connect(t.Context(), upstreams...)
	server, err := NewServer(cfg, ServerOptions{Client: client})
	must(t, err)
	near, far := mcp.NewInMemoryTransports()
	served, err := server.MCP().Connect(t.Context(), far, nil)
	must(t, err)
	s := session{t: t, progress: make(chan string, 1000)}
	s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { s.progress <- r.Params.Message },
	}).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { s.Close(); _ = served.Wait(); server.Close(); client.Close() })
	return s
}

// call returns the text of a result, with "error: " before it if it is one.
func (s session) call(tool, arguments string) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(s.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if len(text) > defaultMaxResult || tool == "execute" && !json.Valid([]byte(text)) {
		s.t.Errorf("%.100s gave %d bytes: %.300s", arguments, len(text), text)
	}
	if result.IsError {
		return "error: " + text
	}
	return text
}

func (s session) description() string {
	s.t.Helper()
	list, err := s.ListTools(s.t.Context(), nil)
	must(s.t, err)
	return list.Tools[0].Description
}

func TestExecute(t *testing.T) {
	s := serve(t, roomy(), offering(echo, "a", "b").upstream("s"))
	for arguments, want := range map[string][]string{
		`{"code":"console.log(input.n); await tools.s.a(input)","input":{"n":1}}`: {`{"value":["a",{"n":1}],"stdout":"1\n"`, `"tool_calls":1`, "not error"},
		`{"code":"console.log(1)\nlet a = null\na.b"}`:                            {"error: ", `"kind":"exception"`, `"line":3`, `"source":"a.b"`, `"stdout":"1\n"`},
		`{"code":"let a = ("}`:                                       {`"kind":"syntax"`},
		`{"code":"for (;;);","timeout_ms":200}`:                      {`"kind":"timeout"`, "not Limits."},
		`{"code":"await fetch('https://example.com')"}`:              {`"kind":"denied"`, `"denials":[`, "not Net."},
		`{"code":"tools.s.b()","tools":["s.a"]}`:                     {`"kind":"denied"`},
		`{"code":"Object.keys(tools)","tools":[]}`:                   {`"value":[]`},
		`{"code":"1","tools":["s.c"]}`:                               {"error: ", "a tool; did you mean"},
		`{"code":"1","Tools":[]}`:                                    {"error: ", `there is no argument \"Tools\"`},
		`{"code":"1","timeout_ms":120001}`:                           {"error: ", "from 1 to 120000"},
		`{"code":"1","timeout_ms":0}`:                                {"error: ", "from 1 to 120000"},
		`{"code":5}`:                                                 {"error: ", "must be a string"},
		`{}`:                                                         {"error: ", "is required"},
		`{"code":"'é'.repeat(1e6)"}`:                                 {`"value_preview":"\"é`, "do not fit", `not "value":`},
		`{"code":"for (let i = 0; i < 2e4; i++) console.log(i); 7"}`: {`"value":7`, `"stdout":"0\n1\n`, `19999\n"`, "stdout: kept"},
		`{"code":"console.error('\\0'.repeat(1e5)); throw Error('\\1'.repeat(1e5))"}`: {"stderr: kept", "error.message: kept"},
	} {
		wantText(t, s.call("execute", arguments), want...)
	}
}

func TestPackagesAndEval(t *testing.T) {
	wantText(t, serve(t, roomy()).description(), "no eval", "not Installed")

	cfg := roomy()
	cfg.Validator = sandbox.Rules{}
	cfg.AllowEval, cfg.Packages = true, fstest.MapFS{
		"broken/index.js": {Data: []byte("let a = ;")}, "@shop/cart/index.js": {}, ".bin/tool": {},
	}
	s := serve(t, cfg)
	wantText(t, s.description(), "by name: broken, @shop/cart.", "not no eval")
	wantText(t, s.call("execute", `{"code":"require('broken')"}`), `"file":"/node_modules/broken/index.js","line":1`, `not "source"`)
	wantText(t, s.call("execute", `{"code":"null.a"}`), `"source":"null.a"`, `not "file"`)
	wantText(t, s.call("execute", `{"code":"import './a.js'"}`), `"kind":"rejected"`, "not Project")
}

func TestDescriptionFollowsThePolicy(t *testing.T) {
	wantText(t, serve(t, sandbox.Restrictive()).description(), "3s", "64 MiB", "Files: none", "Network: none", "Tools: none")

	cfg, dir := sandbox.Permissive(), t.TempDir()
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/data", Dir: dir}}
	cfg.Net = sandbox.NetPolicy{Allow: []string{"api.example.com"}, Headers: map[string]http.Header{"api.example.com": {"Key": {"header-secret"}}}}
	cfg.Env = map[string]string{"REGION": "env-value"}
	wantText(t, serve(t, cfg, offering(echo, "find").upstream("shop")).description(),
		"10s", `"/data" (read-only)`, "api.example.com", "REGION", "find(", "not "+dir, "not header-secret", "not env-value")
}

func TestTwoHundredTools(t *testing.T) {
	var upstreams []Upstream
	for i := range 10 {
		var names []string
		for j := range 20 {
			names = append(names, fmt.Sprintf("operation_%c%c", 'a'+i, 'a'+j))
		}
		upstreams = append(upstreams, offering(echo, names...).upstream(fmt.Sprint("server", i)))
	}
	s := serve(t, roomy(), upstreams...)
	description := s.description()
	if wantText(t, description, "tools.server9.* (20)", "search_tools"); len(description) > 3000 {
		t.Errorf("the description has %d bytes", len(description))
	}
	wantText(t, s.call("search_tools", `{"query":"server7.operation_hc"}`), "declare const tools", "operation_hc(", "// More matches")
	wantText(t, s.call("search_tools", `{"query":"zebra"}`), "No tool matches", "server0")
	wantText(t, s.call("search_tools", `{}`), "error: ")
}

func TestToolsFollowTheUpstream(t *testing.T) {
	var list []sandbox.Tool
	server, err := newServer(roomy(), ServerOptions{}, func() ([]sandbox.Tool, uint64) { return list, uint64(len(list)) })
	must(t, err)
	defer server.Close()
	wantValue(t, server.Sandbox(), `Object.keys(tools)`, `[]`)
	list = append(list, sandbox.NewTool("late.one", "", func(context.Context, struct{}) (int, error) { return 1, nil }))
	wantValue(t, server.Sandbox(), `tools.late.one()`, `1`)
}

func TestProgressAndCancellation(t *testing.T) {
	cfg, ended := roomy(), make(chan struct{})
	cfg.Redaction.Secrets = []string{"hunter22"}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("wait", "", func(ctx context.Context, _ struct{}) (int, error) {
		<-ctx.Done()
		close(ended)
		return 0, nil
	})}
	cfg.Limits.Timeout *= 30
	s := serve(t, cfg)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for message := range s.progress {
			if strings.HasPrefix(message, "step") {
				wantText(t, message, "not hunter22")
				return
			}
		}
	}()
	params := &mcp.CallToolParams{Name: "execute", Arguments: map[string]string{"code": `const p = tools.wait(); searchTools(""); console.log("step hunter22"); await p`}}
	params.SetProgressToken("p")
	if _, err := s.CallTool(ctx, params); err == nil {
		t.Error("the call was not cancelled")
	}
	<-ended
}

func TestServerRefusesBadOptions(t *testing.T) {
	if _, err := NewServer(roomy(), ServerOptions{MaxResult: 10}); err == nil {
		t.Error("a tiny MaxResult was accepted")
	}
	if _, err := NewServer(sandbox.Config{Limits: sandbox.Limits{Timeout: -5}}, ServerOptions{}); err == nil {
		t.Error("a bad Config was accepted")
	}
}
