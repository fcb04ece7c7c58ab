package login

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/sandbox/sandbox/internal/secureurl"
)

const flowTimeout = 10 * time.Minute

// A Flow is one login by a person with a browser.
type Flow struct {
	File File
	// Header is sent to the MCP server, and not to its authorization server.
	Header http.Header
	// Client is one that was registered beforehand. With nil, a new one is registered.
	Client *oauthex.ClientCredentials
	// Scopes are asked for beside those that the server names.
	Scopes []string
	// Port is where the browser comes back to, on 127.0.0.1. Zero is any.
	Port uint16
	// Show is given the URL that the person must open.
	Show func(url string)
}

// Run gets tokens, and saves them.
func (f Flow) Run(ctx context.Context) error {
	if _, err := f.File.read(); err != nil {
		return err // before the person has gone to any trouble
	}
	ctx, cancel := context.WithTimeoutCause(ctx, flowTimeout, fmt.Errorf("nobody logged in within %v", flowTimeout))
	defer cancel()
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(f.Port))))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	got := record{Version: version, Server: f.File.server}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: f.Client,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "sandbox", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		Client:      &http.Client{Timeout: requestTimeout},
		ScopeFilter: func(named []string) []string { return append(named, f.Scopes...) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || !secureurl.Is(args.URL) {
				return nil, errors.New("the authorization server's page is not on https")
			}
			got.Resource = page.Query().Get("resource")
			f.Show(args.URL)
			return awaitBrowser(ctx, listener, page.Query().Get("state"))
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, t *oauth2.Token) (oauth2.TokenSource, error) {
			got.TokenURL, got.ClientID, got.ClientSecret = c.Endpoint.TokenURL, c.ClientID, c.ClientSecret
			got.AccessToken, got.RefreshToken, got.Expiry = t.AccessToken, t.RefreshToken, t.Expiry
			for name, style := range authStyles {
				if style == c.Endpoint.AuthStyle {
					got.ClientAuth = name
				}
			}
			return oauth2.StaticTokenSource(t), nil
		},
	})
	if err != nil {
		return err
	}
	request, response, err := f.challenge(ctx)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	// A server may want a token only for some calls. Its metadata is then at the well-known paths.
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: response.Header, Body: http.NoBody}
	if err := handler.Authorize(ctx, request, refusal); err != nil {
		if response.StatusCode != http.StatusUnauthorized && got.Resource == "" {
			return fmt.Errorf("the server did not ask for a login (status %d), and offers none: %w", response.StatusCode, err)
		}
		return withoutAnswer(err)
	}
	return f.File.update(ctx, func(*record) (*record, error) { return &got, nil })
}

// challenge asks the server something harmless with no token, to be told where to get one.
func (f Flow) challenge(ctx context.Context) (*http.Request, *http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.File.server, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, nil, err
	}
	for name, values := range f.Header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: noRedirect}).Do(request)
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // the URL may hold a key
	}
	return request, response, err
}

// awaitBrowser returns the answer that has this state. Any page or local program
// can reach the listener, so a request without it changes nothing.
func awaitBrowser(ctx context.Context, listener net.Listener, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that is in progress.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "You can close this page. The terminal has the outcome.\n")
		select {
		case answers <- query:
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // until Close
	defer server.Close()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-answers:
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // lets the page be sent
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the login was refused: %.200q", strings.TrimSpace(query.Get("error")+" "+query.Get("error_description")))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
	}
}
