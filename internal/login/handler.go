package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/sandbox/sandbox/internal/host/redact"
)

// refreshGap is how long a new token that the server refuses is not replaced again.
const refreshGap = 10 * time.Second

// authStyles are the ways to send a client's ID and secret. With none, both are tried.
var authStyles = map[string]oauth2.AuthStyle{"post": oauth2.AuthStyleInParams, "basic": oauth2.AuthStyleInHeader}

// A Handler is the SDK's auth.OAuthHandler for a File. It never asks a person. It
// reads the file for each request, and so follows what other processes do to it.
type Handler struct {
	File File
	// Needed is the error for a server that only a new login will satisfy.
	Needed error

	last atomic.Pointer[renewal]
}

// A renewal is a token that Authorize got.
type renewal struct {
	token string
	at    time.Time
}

// TokenSource returns the saved token, refreshed if it is about to expire, or nil if there is none.
func (h *Handler) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	if _, err := os.Stat(h.File.path); err != nil {
		return nil, nil // most servers want no login, and must work where the user has no folder for one
	}
	r, err := h.File.read()
	if r != nil && r.RefreshToken != "" && !r.token().Valid() {
		r, err = h.replace(ctx, r.AccessToken)
	}
	if r == nil || err != nil {
		return nil, err
	}
	return oauth2.StaticTokenSource(r.token()), nil
}

// Authorize refreshes a token that the server has refused.
func (h *Handler) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	_ = response.Body.Close()
	if response.StatusCode == http.StatusForbidden {
		if strings.Contains(strings.Join(response.Header.Values("WWW-Authenticate"), ","), "insufficient_scope") {
			return fmt.Errorf("403 Forbidden, for lack of a scope: %w", h.Needed)
		}
		return errors.New("403 Forbidden")
	}
	refused, sent := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if last := h.last.Load(); !sent || last != nil && last.token == refused && time.Since(last.at) < refreshGap {
		return fmt.Errorf("401 Unauthorized: %w", h.Needed)
	}
	r, err := h.replace(ctx, refused)
	if err == nil {
		h.last.Store(&renewal{r.AccessToken, time.Now()})
	}
	return err
}

// replace returns the successor of the access token stale, which another process may have got already.
func (h *Handler) replace(ctx context.Context, stale string) (next *record, err error) {
	err = h.File.update(ctx, func(r *record) (_ *record, err error) {
		switch {
		case r != nil && r.AccessToken != stale:
			next = r
		case r == nil || r.RefreshToken == "":
			err = fmt.Errorf("the login has ended: %w", h.Needed)
		default:
			next, err = h.refresh(ctx, *r)
		}
		return next, err
	})
	return next, err
}

func (h *Handler) refresh(ctx context.Context, r record) (*record, error) {
	// The answer must be saved even if the caller leaves: the old refresh token is spent.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	// Unlike oauth2.Config, this one can send the resource, which MCP requires.
	request := clientcredentials.Config{
		ClientID: r.ClientID, ClientSecret: r.ClientSecret, TokenURL: r.TokenURL, AuthStyle: authStyles[r.ClientAuth],
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {r.RefreshToken}, "resource": {r.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{CheckRedirect: noRedirect}))
	if err == nil {
		r.AccessToken, r.RefreshToken, r.Expiry = token.AccessToken, cmp.Or(token.RefreshToken, r.RefreshToken), token.Expiry
		return &r, nil
	}
	text, _ := redact.New(redact.Config{Secrets: []string{r.AccessToken, r.RefreshToken, r.ClientSecret}, Echoes: true}).Text(withoutAnswer(err).Error())
	if e, ok := errors.AsType[*oauth2.RetrieveError](err); ok && e.Response.StatusCode < 500 && e.Response.StatusCode != http.StatusTooManyRequests {
		return nil, fmt.Errorf("the login has ended (%s): %w", text, h.Needed)
	}
	return nil, fmt.Errorf("cannot refresh the login: %s", text)
}

func (r *record) token() *oauth2.Token {
	return &oauth2.Token{AccessToken: r.AccessToken, RefreshToken: r.RefreshToken, Expiry: r.Expiry}
}

func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// withoutAnswer drops the body of a token endpoint's refusal, which may hold tokens.
func withoutAnswer(err error) error {
	e, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	codes := strings.Fields("invalid_request invalid_client invalid_grant invalid_scope invalid_target unauthorized_client unsupported_grant_type")
	if slices.Contains(codes, e.ErrorCode) {
		return fmt.Errorf("the authorization server answered %s", e.ErrorCode)
	}
	return fmt.Errorf("the authorization server answered with status %d and no token", e.Response.StatusCode)
}
