package sandboxmcp

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/secureurl"
)

// minConcealed spares short values, which are no secrets and occur by chance.
const minConcealed = 8

// conceal removes u's Secrets and its URL, header and Env values from the text of an error, which
// net/http and servers both repeat.
func (u Upstream) conceal(text string) string {
	secrets := slices.AppendSeq(slices.Concat(u.Secrets, secureurl.Secrets(u.URL)), maps.Values(u.Env))
	if p, err := url.Parse(u.URL); err == nil {
		secrets = append(secrets, u.URL, p.String(), p.RawQuery)
		if p.User != nil {
			secrets = append(secrets, p.User.Username(), p.Host+p.RequestURI())
		}
	}
	for _, values := range u.Header {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, token)
		}
	}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minConcealed })
	text, _ = redact.New(redact.Config{Secrets: secrets, Marker: "[hidden]"}).Text(u.hideTokens(text))
	return text
}

// discreet returns err with a text that is fit for a log: concealed, short and on one line.
func (u Upstream) discreet(err error) error {
	const maxText = 2 << 10
	return rewordedError{printable(plaintext.Clip(u.conceal(err.Error()), maxText)), err}
}

// printable makes text one line, with no control characters.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

type rewordedError struct {
	text  string
	cause error
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.cause }
