package sandboxmcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

func TestListsAreBounded(t *testing.T) {
	names := make([]string, maxListTools+1)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	many := offering(echo, names...).upstream("many")
	many.Allow = []string{"t0"}
	const pageSize = 1 << 20
	large := fake(func(r request) string {
		n, _ := strconv.Atoi(r.Params.Cursor)
		if n*pageSize > maxListBytes {
			return `{"tools":[]}`
		}
		return fmt.Sprintf(`{"nextCursor":"%d","tools":[{"name":"t%d","description":"%s","inputSchema":{"type":"object"}}]}`, n+1, n, strings.Repeat("x", pageSize))
	}).upstream("large")
	large.Allow = []string{"t0"}
	_, err := connect(t, many, large)
	wantProblem(t, err, fmt.Sprintf("the server has more than %d tools", maxListTools), "the list is over 32 MiB")
}

func TestACommandsMessageIsBounded(t *testing.T) {
	client, err := Connect(t.Context(), Upstream{Name: "s", Command: []string{os.Args[0], "upstream", "sound"}, Allow: []string{"huge"}})
	must(t, err)
	defer client.Close()
	reply, err := client.Tools()[0].Call(t.Context(), nil)
	if e, _ := errors.AsType[sandbox.ToolError](err); e.Code != codeInterrupted {
		t.Errorf("got %d bytes, %v", len(reply), err)
	}
}

func TestAStreamedEventIsBounded(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	server.AddTool(&mcp.Tool{Name: "huge", InputSchema: map[string]string{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("x", maxUpstreamMessage)}}}, nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer site.Close()
	client, err := Connect(t.Context(), Upstream{Name: "s", URL: site.URL, Allow: []string{"huge"}})
	must(t, err)
	defer client.Close()
	if reply, err := client.Tools()[0].Call(t.Context(), nil); err == nil {
		t.Errorf("got %d bytes", len(reply))
	}
}

// A stubSite answers every request with body, and connects to nothing.
type stubSite struct {
	body     string
	requests int
}

func (s *stubSite) RoundTrip(*http.Request) (*http.Response, error) {
	s.requests++
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(s.body))}, nil
}

func TestAnEndpointKeepsToItsOriginAndBoundsReplies(t *testing.T) {
	site := &stubSite{body: strings.Repeat(" ", maxUpstreamMessage+1)}
	read := func(url string) error {
		origin := httptest.NewRequest(http.MethodGet, "https://mcp.test/", nil).URL
		response, err := endpoint{base: site, origin: origin}.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
	for _, url := range []string{"https://other.test/", "https://mcp.test:8443/", "http://mcp.test/"} {
		if err := read(url); err == nil || site.requests != 0 {
			t.Errorf("%s: %d requests, %v", url, site.requests, err)
		}
	}
	if e, ok := errors.AsType[*http.MaxBytesError](read("https://mcp.test/moved")); !ok || e.Limit != maxUpstreamMessage {
		t.Errorf("a reply over the limit gave %v", e)
	}
}

func TestAWithdrawnReadOnlyHintStopsCalls(t *testing.T)   { withdraw(t, "readOnlyHint") }
func TestAWithdrawnIdempotentHintStopsCalls(t *testing.T) { withdraw(t, "idempotentHint") }

func withdraw(t *testing.T, hint string) {
	var connections, calls atomic.Int32
	client, err := Connect(t.Context(), Upstream{Name: "s", Allow: []string{"*"}, TrustReadOnly: true, Transport: func(life context.Context) (mcp.Transport, error) {
		first := connections.Add(1) == 1
		return fake(func(r request) string {
			if r.Method == "tools/call" {
				calls.Add(1)
				return hangUp
			}
			return fmt.Sprintf(`{"tools":[{"name":"t","inputSchema":{"type":"object"},"annotations":{%q:%t}}]}`, hint, first)
		}).upstream("").Transport(life)
	}})
	must(t, err)
	defer client.Close()
	tool := client.Tools()[0]
	_, err = tool.Call(t.Context(), nil)
	wantProblem(t, err, "broke off")
	_, err = tool.Call(t.Context(), nil)
	wantProblem(t, err, "withdrawn or changed")
	if calls.Load() != 1 {
		t.Errorf("%d calls were sent", calls.Load())
	}
}

func TestDiscoveryIsBoundedByDataSize(t *testing.T) {
	names := make([]string, 100)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	sb := mustConnect(t, offering(echo, names...).upstream("s"))
	res, err := sb.Run(t.Context(), `[await discoverMCPTools().catch(e => e.message), (await discoverMCPTools({search: ["t99"]})).length]`,
		sandbox.WithLimits(sandbox.Limits{DataSize: 4096}))
	if want := `["the list of tools is over the limit of 4096 bytes",1]`; err != nil || string(res.Value) != want {
		t.Errorf("got %.200s, %v; want %s", res.Value, err, want)
	}
}
