package sandboxmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const upstreamSecret = "s3cret-0123456789"

// inMemory is an upstream that server serves, in the older protocol if legacy is set.
func inMemory(server *mcp.Server, legacy bool) Upstream {
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			if legacy && method == "server/discover" {
				return nil, fmt.Errorf("no such method")
			}
			return next(ctx, method, r)
		}
	})
	return Upstream{Name: "s", Allow: []string{"*"}, Transport: func(ctx context.Context) (mcp.Transport, error) {
		ours, theirs := mcp.NewInMemoryTransports()
		_, err := server.Connect(ctx, theirs, nil)
		return ours, err
	}}
}

func TestAnUpstreamsQuestionAndProgressReachItsCaller(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		heard := make(chan string, 1)
		server := mcp.NewServer(&mcp.Implementation{Name: "s"}, &mcp.ServerOptions{Instructions: "Be brief."})
		server.AddTool(&mcp.Tool{Name: "ask", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if answer, ok := r.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(answer.Action, " ", answer.Content["name"])}}}, nil
			}
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "half\nway"})
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{
				Message: "Who?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`),
			}}}, nil
		})
		client, err := Connect(t.Context(), inMemory(server, legacy))
		must(t, err)
		reply, err := client.Tools()[0].Call(withRelay(t.Context(), relay{
			progress: func(line string) { heard <- line },
			elicit: func(_ context.Context, p *mcp.ElicitParams) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": p.Message + " " + <-heard}}, nil
			},
		}), nil)
		if want := `"accept The MCP server s asks: Who? s: 1/2 half way"`; string(reply) != want {
			t.Errorf("legacy %v: got %s, %v; want %s", legacy, reply, err, want)
		}
		if got := client.instructions()["s"]; got != "Be brief." {
			t.Errorf("legacy %v: the instructions are %q", legacy, got)
		}
		client.Close()
	}
}

func TestAQuestionInDoubtIsDeclined(t *testing.T) {
	var s switchboard
	u, a, b := Upstream{Name: "s", Env: map[string]string{"KEY": upstreamSecret}}, new(mcp.ServerSession), new(mcp.ServerSession)
	begin := func(client *mcp.ServerSession) (*calling, func(bool)) {
		return s.begin(withRelay(t.Context(), relay{client: clientID{connection: client}, elicit: func(_ context.Context, p *mcp.ElicitParams) (*mcp.ElicitResult, error) {
			wantText(t, fmt.Sprint(p), "not "+upstreamSecret)
			return &mcp.ElicitResult{Action: "accept"}, nil
		}}))
	}
	plain := &mcp.ElicitParams{Message: upstreamSecret, RequestedSchema: map[string]string{"title": upstreamSecret}}
	want := func(ctx context.Context, when string, p *mcp.ElicitParams, action string) {
		t.Helper()
		if got := s.question(ctx, u, p).Action; got != action {
			t.Errorf("%s: got %s", when, got)
		}
	}
	want(t.Context(), "no call", plain, "decline")
	_, endA := begin(a)
	want(t.Context(), "one call", plain, "accept")
	want(t.Context(), "a URL", &mcp.ElicitParams{Mode: "url"}, "decline")
	want(t.Context(), "too long", &mcp.ElicitParams{Message: strings.Repeat("x", maxQuestionBytes)}, "decline")
	callB, endB := begin(b)
	want(t.Context(), "two calls", plain, "decline")
	want(callB.ctx, "two calls, and the question is a result", plain, "accept")
	endA(false)
	want(t.Context(), "another client gave up a call", plain, "decline")
	endB(true)
	callA, endA := begin(a)
	for range maxQuestions {
		want(t.Context(), "the same client gave up a call", plain, "accept")
	}
	want(callA.ctx, "too many", plain, "decline")
	endA(true)
	_, endB = begin(b)
	endB(false)
	_, endA = begin(a)
	want(t.Context(), "both gave up calls", plain, "decline")
	endA(true)
}

func TestATokensUserIsOneClient(t *testing.T) {
	server := asking(t, new(ledger).config(), "")
	for _, c := range []struct {
		gaveUp, calls string
		asked         bool
	}{{"ann", "ann", true}, {"ann", "bob", false}, {"", "", false}} {
		var s switchboard
		begin := func(user string) func(bool) {
			_, end := s.begin(withRelay(t.Context(), server.relayFor(&execution{client: clientID{user: user}})))
			return end
		}
		begin(c.gaveUp)(false)
		end := begin(c.calls)
		if asked := s.asker(t.Context()) != nil; asked != c.asked {
			t.Errorf("%q gave up a call, and %q is asked: %v", c.gaveUp, c.calls, asked)
		}
		end(true)
	}
}

func TestInstructionsAreConcealedAndBounded(t *testing.T) {
	u := Upstream{Env: map[string]string{"KEY": upstreamSecret}}
	got := u.instructions(&mcp.InitializeResult{Instructions: strings.Repeat(upstreamSecret+" ", maxInstructions)})
	if wantText(t, got, "[hidden]", "not s3cret"); len(got) > maxInstructions+len("…") {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestWhatIsShownToTheUserStaysText(t *testing.T) {
	const forged = "a\x1b[2J\u202e\rb\nA script wants"
	var s switchboard
	var shown string
	call, end := s.begin(withRelay(t.Context(), relay{elicit: func(_ context.Context, p *mcp.ElicitParams) (*mcp.ElicitResult, error) {
		shown = p.Message
		return nil, nil
	}}))
	defer end(true)
	s.question(call.ctx, Upstream{Name: "s"}, &mcp.ElicitParams{Message: forged})
	if want := "The MCP server s asks: a [2J  b\n    A script wants"; shown != want {
		t.Errorf("the question is %q, want %q", shown, want)
	}
	latest := make(latestLine, 1)
	if _, _ = latest.Write([]byte("a\x1b[2J\u202e\xffb\n")); <-latest != "a [2J \uFFFDb" {
		t.Error("a script's line keeps its control characters")
	}
}
