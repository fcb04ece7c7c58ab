package sandboxmcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/oauth2"

	"github.com/sandbox/sandbox/internal/host/redact"
)

// maxWatchedTokens is how many access and refresh tokens are hidden: the latest.
const maxWatchedTokens = 16

// A tokenWatch notes the tokens that a handler gives, so that their echoes can
// be hidden. They change, so Config.Redaction cannot know them.
type tokenWatch struct {
	auth.OAuthHandler

	mu     sync.Mutex
	tokens []string // the latest is last
	echoes *redact.Redactor
}

func (w *tokenWatch) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	source, err := w.OAuthHandler.TokenSource(ctx)
	if source == nil || err != nil {
		return nil, err
	}
	return watchedSource{source, w}, nil
}

type watchedSource struct {
	source oauth2.TokenSource
	watch  *tokenWatch
}

func (s watchedSource) Token() (*oauth2.Token, error) {
	token, err := s.source.Token()
	if token != nil {
		s.watch.note(token.RefreshToken)
		s.watch.note(token.AccessToken)
	}
	return token, err
}

func (w *tokenWatch) note(token string) {
	if len(token) < minConcealed {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.Index(w.tokens, token); i >= 0 {
		w.tokens = append(slices.Delete(w.tokens, i, i+1), token)
		return
	}
	w.tokens = append(w.tokens[max(0, len(w.tokens)+1-maxWatchedTokens):], token)
	w.echoes = redact.New(redact.Config{Secrets: w.tokens, Echoes: true})
}

// hideTokens removes the tokens of a settled Upstream from text.
func (u Upstream) hideTokens(text string) string {
	w, ok := u.OAuth.(*tokenWatch)
	if !ok {
		return text
	}
	w.mu.Lock()
	echoes := w.echoes
	w.mu.Unlock()
	if echoes != nil {
		text, _ = echoes.Text(text)
	}
	return text
}

// A hidingBody removes tokens from a response before the SDK parses it, and so from
// replies, errors, descriptions and notifications alike. It goes by lines: no JSON
// string spans two, and a stream may outlive the tokens that there were at its start.
type hidingBody struct {
	io.Closer
	lines *bufio.Reader
	hide  func(string) string
	clean string
	err   error
}

func (b *hidingBody) Read(p []byte) (int, error) {
	var line []byte
	for b.clean == "" && b.err == nil {
		part, err := b.lines.ReadSlice('\n')
		switch line = append(line, part...); {
		case len(line) > maxUpstreamMessage:
			b.err = errors.New("a line of the response is too long")
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil || errors.Is(err, io.EOF):
			b.clean, b.err = b.hide(string(line)), err
		default:
			b.err = err // a line that was cut off could end in most of a token
		}
	}
	if b.clean == "" {
		return 0, b.err
	}
	n := copy(p, b.clean)
	b.clean = b.clean[n:]
	return n, nil
}
