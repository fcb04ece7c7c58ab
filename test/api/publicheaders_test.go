package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

func ExampleNetPolicy_publicHeaders() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"version": %q, "created": "2024-06-01T09:30:00Z"}`, r.Header.Get("Api-Version"))
	}))
	defer server.Close()

	sb := sandbox.New(sandbox.Config{
		Limits: sandbox.Limits{NetRequests: 5},
		Net: sandbox.NetPolicy{
			Allow: []string{server.Listener.Addr().String()},
			PublicHeaders: func(context.Context, string, *url.URL) (http.Header, error) {
				return http.Header{"Api-Version": {"2024-06-01"}}, nil
			},
			// These two are needed only because the server is a local one.
			AllowLoopback: true,
			AllowHTTP:     true,
		},
	})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `(await fetch(input)).json()`, sandbox.WithInput(server.URL))
	fmt.Println(string(res.Value), err)
	// Output: {"version":"2024-06-01","created":"2024-06-01T09:30:00Z"} <nil>
}

func TestNetPublicHeaders(t *testing.T) {
	type traceKey struct{}
	var seen []string
	policy := netServer(t).stub(sandbox.NetPolicy{
		Allow:   []string{"*.example.com", "private.test"},
		Headers: map[string]http.Header{"a.example.com": {"Authorization": {"Bearer " + netToken}}},
		Check: func(_ context.Context, r *http.Request) error {
			if r.URL.Path == "/admin" {
				return errors.New("no")
			}
			return nil
		},
		PublicHeaders: func(ctx context.Context, method string, u *url.URL) (http.Header, error) {
			run, _ := sandbox.RunInfoFrom(ctx)
			seen = append(seen, fmt.Sprint(method, " ", u.Host, u.Path, " ", run.Caller, " ", ctx.Value(traceKey{})))
			if u.Path = "/changed"; u.Host != "a.example.com" {
				return nil, nil
			}
			// Accept-Language is among the headers that would follow a redirect.
			return http.Header{"api-version": {"2024-06-01"}, "Accept-Language": {"de"}, "Authorization": {"public"}, "Range": {"bytes=0-1"}}, nil
		},
	})
	res, err := netSandbox(t, policy).Run(context.WithValue(t.Context(), traceKey{}, "span"), `
		const post = url => fetch(url, {method: "POST", headers: {"API-Version": "mine"}}).then(r => r.json())
			.then(j => [j.uri, j.headers["Api-Version"], j.headers["Accept-Language"], j.headers.Range, j.authorized].join(), e => e.code);
		const results = [];
		for (const url of input) results.push(await post(url));
		results`, sandbox.WithCaller("ann"), sandbox.WithInput([]string{
		"https://A.example.com./x/../y", "https://b.example.com/", "https://a.example.com/redirect?to=https://b.example.com/z",
		"https://b.example.com/redirect?to=https://a.example.com/z", "https://other.test", "https://private.test", "https://a.example.com/admin",
	}))
	const want = `["/y,2024-06-01,de,,true","/,mine,,,false","/z,,,,false","/z,2024-06-01,de,,true","ERR_NET_HOST","ERR_NET_ADDRESS","ERR_NET_CHECK"]`
	if err != nil || string(res.Value) != want {
		t.Errorf("got %s, %v; want %s", res.Value, err, want)
	}
	if want := []string{
		"POST a.example.com/y ann span", "POST b.example.com/ ann span", "POST a.example.com/redirect ann span", "GET b.example.com/z ann span",
		"POST b.example.com/redirect ann span", "GET a.example.com/z ann span",
	}; !slices.Equal(seen, want) {
		t.Errorf("the hook saw %q, want %q", seen, want)
	}

	for target, want := range map[string]bool{"https://a.example.com": true, "https://a.example.com/redirect?to=https://b.example.com": false} {
		if got, err := netGet(policy.Client(), target); err != nil || strings.Contains(got, `"Accept-Language":["de"]`) != want {
			t.Errorf("a client got %s, %v from %s", got, err, target)
		}
	}
}

func TestNetPublicHeadersFailClosed(t *testing.T) {
	private := errors.New("a private reason")
	bad := map[string]http.Header{
		`"host" cannot be set`:                {"host": {"b.test"}},
		`"proxy-authorization" cannot be set`: {"Proxy-Authorization": {"x"}},
		`"a b" cannot be set`:                 {"a b": {"x"}},
		"control character":                   {"A": {"x\r\nHost: b.test"}},
		"Content-Length is computed":          {"content-length": {"1"}},
		"Accept-Encoding is computed":         {"Accept-Encoding": {"br"}},
		`"TRACE" is not allowed`:              {"X-Http-Method-Override": {"TRACE"}},
		"more than 256 headers":               {"A": make([]string, 257)},
		"more than 65536 bytes":               {"A": {strings.Repeat("x", 64<<10)}},
	}
	stub := new(netStub)
	policy := stub.stub(sandbox.NetPolicy{Allow: []string{"a.test"}, PublicHeaders: func(_ context.Context, _ string, u *url.URL) (http.Header, error) {
		if header, ok := bad[u.Path[1:]]; ok {
			return header, nil
		} else if u.Path == "/panic" {
			panic(private)
		}
		return http.Header{"A": {"b"}}, private
	}})
	sb := netSandbox(t, policy)
	for reason := range bad {
		_, err := wantError(t, sb, `fetch("https://a.test/" + input)`, sandbox.ErrDenied, sandbox.WithInput(reason))
		if !strings.Contains(err.Message, reason) || !strings.Contains(err.Hint, "Net.PublicHeaders") {
			t.Errorf("got %v, want %s", err, reason)
		}
	}
	wantValue(t, sb, `Promise.all(["panic", "error"].map(path => fetch("https://a.test/" + path).catch(e => e.code + e.stack.includes("private"))))`,
		`["ERR_NET_HEADERfalse","ERR_NET_HEADERfalse"]`)
	if _, err := netGet(policy.Client(), "https://a.test/error"); !errors.Is(err, sandbox.ErrDenied) || !errors.Is(err, private) {
		t.Errorf("a client got %v", err)
	}
	if _, dials := stub.seen(); len(dials) > 0 {
		t.Errorf("dialled %v", dials)
	}
}

func TestNetPublicHeadersThatBlock(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stub := new(netStub)
	sb := netSandbox(t, stub.stub(sandbox.NetPolicy{Allow: []string{"a.test"}, PublicHeaders: func(context.Context, string, *url.URL) (http.Header, error) {
		cancel()
		<-t.Context().Done() // long after its own context
		return nil, nil
	}}))
	_, err := sb.Run(ctx, `fetch("https://a.test")`)
	if _, dials := stub.seen(); !errors.Is(err, context.Canceled) || len(dials) > 0 {
		t.Errorf("got %v, and dialled %v", err, dials)
	}
}
