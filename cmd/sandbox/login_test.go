package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// A hosted is an MCP server, its authorization server and a user's folders. Each
// refresh token works once, and every token begins with "tok-".
type hosted struct {
	t                *testing.T
	url, issuer, dir string

	mu                          sync.Mutex
	challenge, access, refresh  string
	lifetime, refreshes, status int // status replaces the token endpoint's answer
	deny, refuseAll             bool
	client                      string
	bearers                     []string // sent to any other path than url's
}

func newHosted(t *testing.T) *hosted {
	h := &hosted{t: t, dir: t.TempDir(), lifetime: 3600}
	server := mcp.NewServer(&mcp.Implementation{Name: "hosted"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, r *mcp.CallToolRequest, in map[string]string) (*mcp.CallToolResult, []string, error) {
		token := strings.TrimPrefix(r.Extra.Header.Get("Authorization"), "Bearer ")
		h.mu.Lock()
		defer h.mu.Unlock()
		switch in["do"] {
		case "fail":
			return nil, nil, errors.New("bad " + token)
		case "expire":
			h.access = ""
		case "revoke":
			h.access, h.refresh = "", ""
		}
		return nil, []string{token, base64.StdEncoding.EncodeToString([]byte(token)), h.refresh}, nil
	})
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	resource := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bearer := r.Header.Get("Authorization")
		h.mu.Lock()
		valid := h.access != "" && bearer == "Bearer "+h.access && !h.refuseAll
		if r.URL.Path != "/mcp" && bearer != "" {
			h.bearers = append(h.bearers, bearer)
		}
		h.mu.Unlock()
		switch {
		case r.URL.Path == "/metadata":
			w.Header().Set("Content-Type", "application/json")
			printf(w, `{"resource": %q, "authorization_servers": [%q]}`, h.url, h.issuer)
		case valid:
			tools.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
			http.Error(w, "not "+bearer, http.StatusUnauthorized)
		}
	}))
	issuer := httptest.NewUnstartedServer(http.HandlerFunc(h.authorize))
	h.url, h.issuer = "http://"+resource.Listener.Addr().String()+"/mcp", "http://"+issuer.Listener.Addr().String()
	for _, s := range []*httptest.Server{resource, issuer} {
		s.Start()
		t.Cleanup(s.Close)
	}
	h.configure(`"url": "` + h.url + `"`)
	return h
}

func (h *hosted) authorize(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		printf(w, `{"issuer": "%s", "authorization_endpoint": "%[1]s/page", "token_endpoint": "%[1]s/token", "registration_endpoint": "%[1]s/new",
			"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"], "token_endpoint_auth_methods_supported": ["client_secret_post"]}`, h.issuer)
	case "/new":
		w.WriteHeader(http.StatusCreated)
		printf(w, `{"client_id": "dynamic", "token_endpoint_auth_method": "none"}`)
	case "/page":
		answer := "code=granted"
		if h.challenge = r.FormValue("code_challenge"); h.deny {
			answer = "error=access_denied"
		}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer+"&state="+r.FormValue("state"), http.StatusFound)
	case "/token":
		h.client = r.FormValue("client_id") + ":" + r.FormValue("client_secret")
		valid := r.FormValue("code") == "granted" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == h.challenge
		if r.FormValue("grant_type") == "refresh_token" {
			h.refreshes++
			valid = r.FormValue("refresh_token") == h.refresh
		}
		if h.status != 0 || !valid || r.FormValue("resource") != h.url {
			w.Header().Set("Location", strings.TrimSuffix(h.url, "mcp"))
			if h.status == 0 {
				w.WriteHeader(http.StatusBadRequest)
			} else {
				w.WriteHeader(h.status)
			}
			printf(w, `{"error": "invalid_grant", "error_description": "not tok-other or %s"}`, r.FormValue("refresh_token"))
			return
		}
		h.access, h.refresh = "tok-"+rand.Text(), "tok-"+rand.Text()
		printf(w, `{"access_token": %q, "refresh_token": %q, "token_type": "Bearer", "expires_in": %d}`, h.access, h.refresh, h.lifetime)
		h.lifetime = 3600
	default:
		http.NotFound(w, r)
	}
}

func (h *hosted) with(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *hosted) configure(entry string) {
	if err := os.WriteFile(filepath.Join(h.dir, "mcp.json"), []byte(`{"mcpServers": {"shop": {`+entry+`}}}`), 0o600); err != nil {
		h.t.Fatal(err)
	}
}

func (h *hosted) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), "sandbox", append(args, "--mcp-config", "mcp.json")...)
	cmd.Dir = h.dir
	cmd.Env = append(os.Environ(), "HOME="+h.dir, "XDG_CONFIG_HOME="+h.dir, "AppData="+h.dir, clientSecretVariable+"=sesame", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (h *hosted) check(output string, wants ...string) {
	h.t.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			h.t.Errorf("%q is missing from:\n%s", want, output)
		}
	}
	if strings.Contains(output, "tok-") {
		h.t.Errorf("a token is shown:\n%s", output)
	}
}

func (h *hosted) run(script string, wants ...string) {
	h.t.Helper()
	output, _ := h.command("run", "--allow-tool", "shop.*", "-e", script).CombinedOutput()
	h.check(string(output), wants...)
}

// login plays the browser, and returns the path of the login's file.
func (h *hosted) login(want string, flags ...string) string {
	h.t.Helper()
	cmd := h.command(append([]string{"login", "shop"}, flags...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		h.t.Fatal(err)
	}
	if line, err := bufio.NewReader(stdout).ReadString('\n'); err == nil {
		page, err := url.Parse(strings.TrimSpace(line))
		if err != nil || !strings.HasPrefix(line, h.issuer+"/") || !strings.HasPrefix(page.Query().Get("redirect_uri"), "http://127.0.0.1:") {
			h.t.Fatalf("it printed %q", line)
		}
		h.visit(page.Query().Get("redirect_uri")+"?code=stray&state=stray", http.StatusBadRequest)
		h.visit(page.String(), http.StatusOK)
	}
	err := cmd.Wait()
	h.check(fmt.Sprint(stderr.String(), err), want)
	_, path, _ := strings.Cut(stderr.String(), "To forget the login, remove ")
	return strings.TrimSpace(path)
}

func (h *hosted) visit(url string, status int) {
	response, err := http.Get(url)
	if err != nil {
		h.t.Fatal(err)
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode != status {
		h.t.Errorf("%s: %s", response.Status, text)
	}
}

func (h *hosted) wantRefreshes(n int) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refreshes != n {
		h.t.Errorf("%d refreshes, want %d", h.refreshes, n)
	}
}

const (
	hiddenEcho = `["[REDACTED]","[REDACTED]`
	loginHint  = "run sandbox login shop"
)

func TestLoginFromFirstUseToRevocation(t *testing.T) {
	h := newHosted(t)
	h.run("1", loginHint)
	path := h.login("Logged in")
	for name, mode := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(name); err != nil || !strings.HasPrefix(name, h.dir) || runtime.GOOS != "windows" && info.Mode().Perm() != mode {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	h.run(`tools.shop.echo()`, hiddenEcho)
	h.run(`tools.shop.echo({do: "fail"})`, "bad [REDACTED]")
	h.wantRefreshes(0)
	h.run(`await tools.shop.echo({do: "expire"}); await tools.shop.echo()`, hiddenEcho)
	h.wantRefreshes(1)
	h.run(`await tools.shop.echo({do: "revoke"}); await tools.shop.echo().catch(e => "caught " + e.message)`, "caught the MCP server shop: it wants a login; "+loginHint)
	h.run("1", "invalid_grant", loginHint)
	h.login("Logged in", "--client-id", "mine")
	h.run(`await tools.shop.echo({do: "expire"}); await tools.shop.echo()`, hiddenEcho)
	h.with(func() { h.check(h.client, "mine:sesame") })
}

func TestProcessesShareOneRefresh(t *testing.T) {
	h := newHosted(t)
	h.with(func() { h.lifetime = 1 }) // which counts as expired at once
	h.login("Logged in")
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { h.run(`tools.shop.echo()`, hiddenEcho) })
	}
	runs.Wait()
	h.wantRefreshes(1)
}

func TestAFailedRefreshKeepsTheLogin(t *testing.T) {
	h := newHosted(t)
	h.login("Logged in")
	h.with(func() { h.access, h.status = "", http.StatusServiceUnavailable })
	h.run("1", "cannot refresh the login")
	// Were the redirect followed, the MCP server's 401 would be the answer.
	h.with(func() { h.status = http.StatusTemporaryRedirect })
	h.run("1", "invalid_grant")
	h.with(func() { h.status, h.refreshes, h.refuseAll = 0, 0, true })
	h.run("1", loginHint)
	h.wantRefreshes(1)
	h.with(func() { h.refuseAll = false })
	h.run(`tools.shop.echo()`, hiddenEcho)
}

func TestATokenFollowsItsURLAndNotItsName(t *testing.T) {
	h, other := newHosted(t), newHosted(t)
	h.login("Logged in")
	for _, elsewhere := range []*hosted{h, other} {
		h.configure(`"url": "` + elsewhere.url + `2"`)
		h.run("1", loginHint)
		elsewhere.with(func() {
			if elsewhere.bearers != nil {
				t.Errorf("another URL was sent %q", elsewhere.bearers)
			}
		})
	}
	for _, header := range []string{"host", "authorization"} {
		h.configure(`"url": "` + h.url + `", "headers": {"` + header + `": "localhost"}`)
		h.run("1", "Unauthorized")
		h.login(`its "headers" set ` + header)
	}
}

func TestLoginFailures(t *testing.T) {
	h := newHosted(t)
	h.with(func() { h.deny = true })
	h.login(`refused: "access_denied"`)
	h.with(func() { h.deny, h.status = false, http.StatusBadRequest })
	h.login("answered invalid_grant")
	h.with(func() { h.status = 0 })
	path := h.login("Logged in")
	if err := os.WriteFile(path, []byte(`{"access_token": "tok-`), 0o600); err != nil {
		t.Fatal(err)
	}
	h.run("1", path+" is damaged")
	h.login(path + " is damaged")
	h.configure(`"command": "shop"`)
	h.login(`it needs a "url"`)
}

func TestAnInterruptedLogin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	h := newHosted(t)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, h.dir)
	}
	if err := logIn(ctx, stdio{}, []string{"shop", "--mcp-config", filepath.Join(h.dir, "mcp.json")}); exitCode(err) != 130 {
		t.Errorf("got %v", err)
	}
}
