package sandboxmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

func TestRepliesArePlainData(t *testing.T) {
	sb := mustConnect(t, offering(func(r request) string {
		var arguments struct{ Reply string }
		_ = json.Unmarshal(r.Params.Arguments, &arguments)
		return arguments.Reply
	}, "reply").upstream("s"))
	for reply, want := range map[string]string{
		`{"structuredContent":{"a":1},"content":[{"type":"text","text":"other"}]}`: `{"a":1}`,
		`{"structuredContent":[1],"content":[]}`:                                   `[1]`,
		`{"structuredContent":{"id":9007199254740993},"content":[]}`:               `{"id":9007199254740993}`,
		`{"structuredContent":null,"content":[{"type":"text","text":"hi"}]}`:       `"hi"`,
		text(`{"id":9007199254740993}`):                                            `{"id":9007199254740993}`,
		text("42"):                                                                 `42`,
		text("3.10"):                                                               `"3.10"`,
		text("1234e56"):                                                            `"1234e56"`,
		text("1e999"):                                                              `"1e999"`,
		text("0.10000000000000001"):                                                `"0.10000000000000001"`,
		text("-0"):                                                                 `"-0"`,
		text("42\n"):                                                               `"42\n"`,
		text(`"\u0041"`):                                                           `"\"\\u0041\""`,
		text(`"<a>"`):                                                              `"<a>"`,
		text("-3.5"):                                                               `-3.5`,
		text("1e-7"):                                                               `1e-7`,
		text("true"):                                                               `true`,
		text("12345678901234567890123"):                                            `12345678901234567890123`,
		text(" [1.50]\n"):                                                          `[1.5]`,
		text("{not JSON"):                                                          `"{not JSON"`,
		text(""):                                                                   `""`,
		`{"content":[]}`:                                                           `null`,
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"[2]"}]}`: `["a",[2]]`,
		`{"content":[{"type":"image","mimeType":"image/png","data":"AQI="}]}`:   `{"type":"image","mimeType":"image/png","data":"AQI="}`,
		`{"isError":true,"content":[{"type":"text","text":"out of stock"}]}`:    `"threw out of stock"`,
	} {
		wantValue(t, sb, fmt.Sprintf(`await tools.s.reply({reply: %q}).catch(e => "threw " + e.message)`, reply), want)
	}
}

func TestNamesAndOtherExecutors(t *testing.T) {
	sb := mustConnect(t, offering(echo, "find-user", "files/read", "constructor", "a-b", "a_b").upstream("my shop"))
	for code, want := range map[string]string{
		`tools.my_shop.find_user({id: 2n ** 60n})`:                                               `["find-user",{"id":1152921504606846976}]`,
		`tools.my_shop.files_read()`:                                                             `["files/read",{}]`,
		`tools.my_shop.constructor_()`:                                                           `["constructor",{}]`,
		`"a_b" in tools.my_shop`:                                                                 `false`,
		`callMCPTool("mcp__my_shop__find-user", {id: 1})`:                                        `["find-user",{"id":1}]`,
		`callMCPTool("mcp__my shop__files/read")`:                                                `["files/read",{}]`,
		`callMCPTool("mcp__my_shop__nothing", {}).catch(e => e.code)`:                            `"ERR_TOOL_NOT_FOUND"`,
		`callMCPTool(5).catch(e => e.code)`:                                                      `"ERR_INVALID_ARG_TYPE"`,
		`(await discoverMCPTools()).length`:                                                      `5`,
		`(await getToolSchema("mcp__my_shop__find-user")).parameters`:                            `{"type":"object"}`,
		`discoverMCPTools({search: ["USER", "nothing"]})`:                                        `[{"name":"mcp__my_shop__find-user","description":"Does find-user.","parameters":{"type":"object"}}]`,
		`discoverMCPTools({search: Array(99).fill("a")}).catch(e => e.code)`:                     `"ERR_OUT_OF_RANGE"`,
		`Promise.all((await discoverMCPTools()).map(async t => (await callMCPTool(t.name))[0]))`: `["find-user","files/read","constructor","a-b","a_b"]`,
	} {
		wantValue(t, sb, code, want)
	}
}

func TestOnlyAllowedToolsExist(t *testing.T) {
	server := offering(func(r request) string {
		if r.Params.Name != "read_a" {
			t.Errorf("%s was called", r.Params.Name)
		}
		return echo(r)
	}, "read_a", "read_secret", "delete")
	some, none := server.upstream("some"), server.upstream("none")
	some.Allow, some.Deny, none.Allow = []string{"read_*", "wirte_*"}, []string{"*secret"}, nil
	sb, err := connect(t, some, none)
	wantProblem(t, err, `none of its 3 tools matches "wirte_*"`)
	wantValue(t, sb, `[(await discoverMCPTools()).map(t => t.name), Object.keys(tools)]`, `[["mcp__some__read_a"],["some"]]`)
	for _, call := range []string{`tools.some.delete()`, `tools.some.read_secret()`, `tools.none.read_a()`, `callMCPTool("mcp__some__delete")`} {
		wantValue(t, sb, call+`.catch(e => e.code)`, `"ERR_TOOL_NOT_FOUND"`)
	}
	res, _ := sb.Run(t.Context(), `[await discoverMCPTools(), await callMCPTool("mcp__some__read_a").catch(e => e.code)]`, sandbox.WithTools())
	if string(res.Value) != `[[],"ERR_TOOL_NOT_FOUND"]` {
		t.Errorf("with no tools: %s", res.Value)
	}
}

func TestReadOnlyHintIsNotTrusted(t *testing.T) {
	u := fake(func(request) string {
		return `{"tools":[{"name":"t","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"idempotentHint":true}}]}`
	}).upstream("s")
	for _, u.TrustReadOnly = range []bool{false, true} {
		client, err := Connect(t.Context(), u)
		if err != nil || client.Tools()[0].ReadOnly != u.TrustReadOnly || client.Tools()[0].Idempotent != u.TrustReadOnly {
			t.Errorf("with TrustReadOnly %v: %v, %v", u.TrustReadOnly, client.Tools(), err)
		}
		client.Close()
	}
}

func TestABadServerSparesTheOthers(t *testing.T) {
	page := func(next func(n int) int) fake {
		return func(r request) string {
			n, _ := strconv.Atoi(r.Params.Cursor)
			return fmt.Sprintf(`{"tools":[{"name":"t%d","inputSchema":{"type":"object"}}],"nextCursor":"%d"}`, n, next(n))
		}
	}
	hangs := fake(func(request) string { return silence }).upstream("hangs")
	hangs.Timeout = 300 * time.Millisecond
	sb, err := connect(t,
		hangs,
		fake(func(request) string { return hangUp }).upstream("dies"),
		page(func(n int) int { return n + 1 }).upstream("endless"),
		page(func(n int) int { return 1 - n }).upstream("circular"),
		Upstream{Name: "absent", Command: []string{"no-such-program-anywhere"}},
		Upstream{Name: "broken", Command: []string{os.Args[0], "upstream", "broken"}},
		Upstream{Name: "panics", Transport: func(context.Context) (mcp.Transport, error) { panic("oops") }},
		fake(func(r request) string {
			if r.Method == "tools/call" {
				return echo(r)
			} else if r.Params.Cursor == "" {
				return `{"nextCursor":"2","tools":[{"name":"bad","inputSchema":{"type":"object","properties":{"a":{"$ref":"#/nowhere"}}}}]}`
			}
			return `{"tools":[{"name":"ahead","inputSchema":{"type":"object","properties":{"a":{"type":"string","pattern":"^(?!x)"}}},"outputSchema":{"type":7}}]}`
		}).upstream("mixed"),
	)
	wantProblem(t, err, `"hangs": `, "no answer within 300ms", `"dies": listing tools`, "more than 1000 pages", "repeated a cursor",
		"no-such-program-anywhere", "exit status 3", "missing API key", `"panics"`, `tool "bad" is left out`)
	wantValue(t, sb, `[Object.keys(tools), await tools.mixed.ahead({a: "b"})]`, `[["mixed"],["ahead",{"a":"b"}]]`)
}

func TestReconnectsAndNeverRepeatsACall(t *testing.T) {
	var deaths atomic.Int32
	sb := mustConnect(t, offering(func(r request) string {
		if r.Params.Name == "die" {
			deaths.Add(1)
			return hangUp
		}
		return echo(r)
	}, "die", "echo").upstream("s"))
	wantValue(t, sb, `[await tools.s.die().catch(e => e.code), await tools.s.echo()]`, `["ERR_TOOL_INTERRUPTED",["echo",{}]]`)
	if deaths.Load() != 1 {
		t.Errorf("the call was sent %d times", deaths.Load())
	}
}

func TestAServerThatHangsIsReplaced(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	u := Upstream{Name: "s", Allow: []string{"*"}, Timeout: 2 * time.Second, Transport: func(life context.Context) (mcp.Transport, error) {
		hung := false
		return fake(func(r request) string {
			if hung = hung || r.Params.Name == "hang"; hung {
				cancel()
				return silence
			}
			return offering(echo, "hang", "echo")(r)
		}).upstream("").Transport(life)
	}}
	client, err := Connect(t.Context(), u)
	must(t, err)
	defer client.Close()
	if _, err := client.Tools()[0].Call(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	reply, err := client.Tools()[1].Call(t.Context(), nil)
	if err != nil || string(reply) != `["echo",{}]` {
		t.Errorf("the next call gave %s, %v", reply, err)
	}
}

func TestCommand(t *testing.T) {
	t.Setenv("HOST_SECRET", "kept")
	sb := mustConnect(t, Upstream{Name: "s", Command: []string{os.Args[0], "upstream", "sound"}, Env: map[string]string{"GIVEN": "yes"}, Allow: []string{"*"}})
	wantValue(t, sb, `[await tools.s.env(), await tools.s.die().catch(e => e.code), await tools.s.env()]`, `[["yes",""],"ERR_TOOL_INTERRUPTED",["yes",""]]`)
}

func TestAFailedCommandDoesNotShowItsEnv(t *testing.T) {
	env := map[string]string{"KEY": `s3cret"0123456789`, "PEM": strings.Repeat("s3cret\n", shownStderr), "MODE": "test"}
	_, err := connect(t, Upstream{Name: "s", Command: []string{os.Args[0], "upstream", "indiscreet"}, Env: env, Allow: []string{"*"}})
	wantProblem(t, err, "bad key [hidden] and [hidden] for test", "not s3cret")
}

func TestAMissingDirIsNotAMissingProgram(t *testing.T) {
	_, err := connect(t, Upstream{Name: "s", Command: []string{os.Args[0]}, Dir: "absent", Allow: []string{"*"}})
	wantProblem(t, err, "its working directory", "absent")
}

func TestURL(t *testing.T) {
	const secret = "s3cret-0123456789"
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		mcp.AddTool(server, &mcp.Tool{Name: fmt.Sprint("add", i)}, func(_ context.Context, _ *mcp.CallToolRequest, in struct{ N int }) (*mcp.CallToolResult, struct{ Sum int }, error) {
			if in.N < 0 {
				return nil, struct{ Sum int }{}, errors.New("bad key " + secret)
			}
			return nil, struct{ Sum int }{in.N + i}, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect took the header to another origin") }))
	t.Cleanup(elsewhere.Close)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		} else if r.Header.Get("Authorization") != "Bearer "+secret {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(site.Close)
	header, all := http.Header{"authorization": {"Bearer " + secret}}, []string{"*"}
	sb, err := connect(t, Upstream{Name: "s", URL: site.URL, Header: header, Allow: all},
		Upstream{Name: "moved", URL: site.URL + "/moved", Header: header, Allow: all},
		Upstream{Name: "refused", URL: site.URL + "/?key=" + secret, Allow: all})
	wantProblem(t, err, "redirect", "Unauthorized", "not "+secret)
	wantValue(t, sb, `[Object.keys(tools.s).length, await tools.s.add4({N: 1}), await tools.s.add0({N: -1}).catch(e => e.message)]`, `[5,{"Sum":5},"bad key [hidden]"]`)
}

func TestInvalidUpstreams(t *testing.T) {
	run := []string{"server"}
	for want, upstreams := range map[string][]Upstream{
		"Name must have":     {{Command: run}},
		"collides":           {{Name: "a-b", Command: run}, {Name: "a_b", Command: run}},
		"exactly one":        {{Name: "a", Command: run, URL: "https://example.com"}},
		"absolute http":      {{Name: "a", URL: "example.com"}},
		"malformed pattern":  {{Name: "a", Command: run, Deny: []string{"["}}},
		"Header needs URL":   {{Name: "a", Command: run, Header: http.Header{"A": {"b"}}}},
		"Env and Dir need":   {{Name: "a", URL: "https://example.com", Dir: "x"}},
		"Header has a malfo": {{Name: "a", URL: "https://example.com", Header: http.Header{"A": {"b\r\nC: d"}}}},
		"negative":           {{Name: "a", Command: run, Timeout: -1}},
	} {
		client, err := Connect(t.Context(), upstreams...)
		if client.Close(); !errors.Is(err, sandbox.ErrConfig) {
			t.Fatalf("%s: %v", want, err)
		}
		wantText(t, err.Error(), want)
	}
}

func TestTheSecretsOfAURLAreHiddenAsWrittenAndDecoded(t *testing.T) {
	u := Upstream{URL: "https://someone-here:s3cret%2fpassword@mcp.example/?a=s3cret%2fvalue&b=s3cret;value&c=s3cret-last#top"}
	for _, echo := range strings.Fields("someone-here s3cret%2fpassword s3cret/password s3cret%2fvalue s3cret/value s3cret;value s3cret-last") {
		if got := u.conceal("bad " + echo); got != "bad [hidden]" {
			t.Errorf("%s gave %q", echo, got)
		}
	}
}
