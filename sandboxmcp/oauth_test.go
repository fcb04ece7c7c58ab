package sandboxmcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/oauth2"

	"github.com/sandbox/sandbox"
)

type fixedToken struct{ auth.OAuthHandler }

func (fixedToken) TokenSource(context.Context) (oauth2.TokenSource, error) {
	return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "access-0123456789"}), nil
}

func TestOAuthNeedsASecureURL(t *testing.T) {
	for want, u := range map[string]Upstream{
		"OAuth needs a URL": {Command: []string{"a"}},
		"http on loopback":  {URL: "http://localhost.example.invalid"},
		"only one of OAuth": {URL: "https://example.invalid", Header: http.Header{"authorization": {"a"}}},
	} {
		u.Name, u.OAuth = "a", fixedToken{}
		if err := checkUpstreams([]Upstream{u}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOAuthTokensInHeadersAreHiddenInErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/again/"+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	client, err := Connect(t.Context(), Upstream{Name: "a", URL: server.URL, OAuth: fixedToken{}})
	t.Cleanup(func() { _ = client.Close() })
	if err == nil || !strings.Contains(err.Error(), "again/[REDACTED]") || strings.Contains(err.Error(), "0123456789") {
		t.Errorf("got %v", err)
	}
}

func TestOAuthTokensAreHiddenInAStream(t *testing.T) {
	watch := &tokenWatch{}
	read := func(r io.Reader) (string, error) {
		text, err := io.ReadAll(&hidingBody{lines: bufio.NewReader(r), hide: Upstream{OAuth: watch}.hideTokens})
		return string(text), err
	}
	for i := range 3 * maxWatchedTokens {
		watch.note("long/lived")
		watch.note(fmt.Sprintf("access-%02d", i))
	}
	pad := strings.Repeat(" ", 4090) // so that a token spans two buffers
	if got, err := read(iotest.OneByteReader(strings.NewReader(pad + "access-46\n\n" + `long\/lived`))); err != nil || got != pad+"[REDACTED]\n\n[REDACTED]" {
		t.Errorf("got %q, %v", strings.TrimSpace(got), err)
	}
	if got, err := read(io.MultiReader(strings.NewReader("a\naccess-4"), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil || got != "a\n" {
		t.Errorf("a broken stream gives %q, %v", got, err)
	}
	if _, err := read(strings.NewReader(strings.Repeat(" ", maxUpstreamMessage+1))); err == nil {
		t.Error("a line has no limit")
	}
	if len(watch.tokens) != maxWatchedTokens {
		t.Errorf("%d tokens are kept", len(watch.tokens))
	}
}

type refusingHandler struct {
	fixedToken
	err error
}

func (h refusingHandler) Authorize(_ context.Context, _ *http.Request, r *http.Response) error {
	return errors.Join(h.err, r.Body.Close())
}

func TestAModelHearsWhyAHandlerGaveUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(server.Close)
	for want, err := range map[string]error{"wants a login": &sandbox.ToolError{Message: "log in"}, "HTTP 403": errors.New("403 Forbidden")} {
		s := serve(t, roomy(), Upstream{Name: "s", URL: server.URL, Allow: []string{"*"}, OAuth: refusingHandler{err: err}})
		wantText(t, s.call("execute", `{"code":"tools.s.t()"}`), want)
	}
}
