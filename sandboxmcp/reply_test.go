package sandboxmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

func TestRawReplies(t *testing.T) {
	const both = `{"content":[{"type":"text","text":"[1]"},{"type":"image","mimeType":"image/png","data":"AQI="}],"structuredContent":{"a":1}}`
	sb := mustConnect(t, offering(func(r request) string {
		return map[string]string{"both": both, "none": `{}`, "fails": `{"isError":true}`}[r.Params.Name]
	}, "both", "none", "fails").upstream("s"))
	for code, want := range map[string]string{
		`tools.s.both({}, {raw: true})`:                     both,
		`callMCPTool("mcp__s__both", {}, {raw: true})`:      both,
		`tools.s.none(undefined, {raw: true})`:              `{"content":[]}`,
		`tools.s.both({}, {raw: false})`:                    `{"a":1}`,
		`Promise.all([{}, {}].map(tools.s.both))`:           `[{"a":1},{"a":1}]`,
		`tools.s.fails({}, {raw: true}).catch(e => e.code)`: `"ERR_TOOL_FAILED"`,
		`tools.s.both(5, {raw: true}).catch(e => e.code)`:   `"ERR_TOOL_ARGUMENTS"`,
	} {
		wantValue(t, sb, code, want)
	}
}

func linking(allow ...string) Upstream {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "list"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ResourceLink{URI: "notes://shelf/a"}, &mcp.ResourceLink{URI: "file:///decoy"}}}, nil, nil
	})
	for _, uri := range []string{"notes://shelf/a", "notes://shelf/unlinked", "file:///decoy"} {
		server.AddResource(&mcp.Resource{URI: uri, Name: uri}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, Text: "3.10"}, {URI: uri, Blob: []byte{1, 2}}}}, nil
		})
	}
	u := inMemory(server, false)
	u.Allow = allow
	return u
}

func TestOnlyGivenLinksAreRead(t *testing.T) {
	read := func(argument string) string {
		return `await tools.s.read_resource(` + argument + `).then(r => r.contents.map(c => c.text ?? c.blob), e => e.code)`
	}
	const list, a = `const links = await tools.s.list();`, `{uri: "notes://shelf/a"}`
	sb := mustConnect(t, linking("list", readResource))
	wantValue(t, sb, read(a), `"ERR_TOOL_NOT_LINKED"`)
	wantValue(t, sb, list+read(`links[0]`), `["3.10","AQI="]`)
	wantValue(t, sb, read(a), `["3.10","AQI="]`)
	wantValue(t, sb, read(`{uri: "notes://shelf/unlinked"}`), `"ERR_TOOL_NOT_LINKED"`)
	wantValue(t, sb, read(`{uri: "notes://shelf/unlinked", URI: "notes://shelf/a"}`), `"ERR_TOOL_ARGUMENTS"`) // Go would read the second
	wantValue(t, sb, list+read(`links[1]`), `"ERR_TOOL_PRIVATE_URL"`)
	if res, err := sb.Run(t.Context(), read(a), sandbox.WithCaller("other")); string(res.Value) != `"ERR_TOOL_NOT_LINKED"` {
		t.Errorf("another caller got %s, %v", res.Value, err)
	}

	denied := linking("*", readResource)
	denied.Deny = []string{"read_*"}
	for _, u := range []Upstream{linking("*"), denied} {
		sb, _ := connect(t, u)
		wantValue(t, sb, list+read(a), `"ERR_TOOL_NOT_FOUND"`)
	}
}

func TestGivenLinksAreBounded(t *testing.T) {
	var given givenLinks
	for i := range 2*keptLinks + 1 {
		given.note(t.Context(), []mcp.Content{&mcp.ResourceLink{URI: fmt.Sprint(i)}})
	}
	if given.has(t.Context(), "0") || !given.has(t.Context(), fmt.Sprint(keptLinks)) {
		t.Error("the oldest link is kept, or a late one is not")
	}
}

func TestTasksAndLargeOutputSchemas(t *testing.T) {
	u := fake(func(request) string {
		return `{"tools":[{"name":"task","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}},
			{"name":"either","inputSchema":{"type":"object"},"execution":{"taskSupport":"optional"}},
			{"name":"large","inputSchema":{"type":"object"},"outputSchema":{"description":"` + strings.Repeat("x", 1<<20) + `"}}]}`
	}).upstream("s")
	wantValue(t, mustConnect(t, u), `Object.keys(tools.s)`, `["either","large"]`)
	u.Allow = []string{"task"}
	_, err := connect(t, u)
	wantProblem(t, err, `tool "task" is left out: it runs only as an MCP task`)
}

func TestAnUnansweredDiscover(t *testing.T) {
	for _, newer := range []bool{false, true} {
		var probes atomic.Int32
		server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
		server.AddTool(&mcp.Tool{Name: "t", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{}, nil
		})
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
				if method == "server/discover" && (probes.Add(1) == 1 || !newer) {
					<-ctx.Done()
					return nil, ctx.Err()
				} else if method == "initialize" && newer {
					return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "use server/discover"}
				}
				return next(ctx, method, r)
			}
		})
		u := inMemory(server, false)
		u.Timeout = 20 * time.Second
		client, err := Connect(t.Context(), u)
		if err != nil || len(client.Tools()) != 1 {
			t.Errorf("newer %v: %d tools, %v", newer, len(client.Tools()), err)
		}
		client.Close()
	}
}

func TestACallNamesRefusedCredentials(t *testing.T) {
	var revoked atomic.Bool
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	server.AddTool(&mcp.Tool{Name: "t", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if revoked.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(site.Close)
	sb := mustConnect(t, Upstream{Name: "s", URL: site.URL, Allow: []string{"*"}})
	revoked.Store(true)
	for range 2 {
		wantValue(t, sb, `tools.s.t().catch(e => e.message.includes("HTTP 401") || e.message)`, `true`)
	}
}

func TestAHyphenInANameGetsAHint(t *testing.T) {
	sb := mustConnect(t, offering(echo, "get-sum").upstream("a"))
	for code, want := range map[string]string{
		`tools.a.get-sum()`:                             "Write tools.a.get_sum(",
		"1;\nconst sum = await tools.a.get-sum({a: 1})": "Write tools.a.get_sum(",
		"const sum = 1;\nawait tools.a.get-sum()":       "Write tools.a.get_sum(",
		"// tools.a.get-sum()\nsum()":                   "not hyphen",
	} {
		_, err := sb.Run(t.Context(), code)
		e, ok := errors.AsType[*sandbox.Error](err)
		if !ok {
			t.Fatalf("%s gave %v", code, err)
		}
		wantText(t, e.Hint, want)
	}
}
