package sandboxmcp

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// minConcealed spares short values, which are no secrets and occur by chance.
const minConcealed = 8

// conceal removes u's URL, header and Env values from the text of an error, which
// net/http and servers both repeat.
func (u Upstream) conceal(text string) string {
	secrets := slices.Collect(maps.Values(u.Env))
	if p, err := url.Parse(u.URL); err == nil {
		password, _ := p.User.Password()
		secrets = append(secrets, u.URL, p.String(), p.RawQuery, password)
		if p.User != nil {
			secrets = append(secrets, p.User.Username(), p.Host+p.RequestURI())
		}
		for _, values := range p.Query() {
			secrets = append(secrets, values...)
		}
	}
	for _, values := range u.Header {
		for _, value := range values {
			_, token, _ := strings.Cut(value, " ")
			secrets = append(secrets, value, token)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) >= minConcealed {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

// discreet returns err with a text that is fit for a log: concealed, short and on one line.
func (u Upstream) discreet(err error) error {
	const maxText = 2 << 10
	text := u.conceal(err.Error())
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), maxText)])
	return rewordedError{text, err}
}

type rewordedError struct {
	text  string
	cause error
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.cause }
