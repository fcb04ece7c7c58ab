package mcphttp

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	minToken  = 16
	maxToken  = 4096
	maxName   = 64
	maxTokens = 1024
)

// A Token lets one client in. It keeps only a digest of the secret.
type Token struct {
	name   string
	digest [sha256.Size]byte
}

// ParseTokens reads lines of the form "TOKEN" or "NAME TOKEN", and skips those
// that are blank or start with #. A bare token is named for its line. Lines that
// share a name are one client. Errors never quote the text.
func ParseTokens(text string) ([]Token, error) {
	var tokens []Token
	lines := map[[sha256.Size]byte]int{}
	number := 0
	for line := range strings.Lines(text) {
		number++
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0][0] == '#' {
			continue
		}
		if len(fields) == 1 {
			fields = []string{"client-" + strconv.Itoa(number), fields[0]}
		}
		name, secret := fields[0], fields[1]
		digest := sha256.Sum256([]byte(secret))
		switch {
		case len(fields) > 2:
			return nil, fmt.Errorf(`line %d is not "TOKEN" or "NAME TOKEN"`, number)
		case len(secret) < minToken || len(secret) > maxToken || !isPrintable(secret):
			return nil, fmt.Errorf("line %d: a token must be %d to %d printable ASCII characters; make one with: openssl rand -hex 32", number, minToken, maxToken)
		case len(name) > maxName || !isPrintable(name):
			return nil, fmt.Errorf("line %d: a name must be at most %d printable ASCII characters", number, maxName)
		case lines[digest] > 0:
			return nil, fmt.Errorf("line %d repeats the token of line %d", number, lines[digest])
		case len(tokens) == maxTokens:
			return nil, fmt.Errorf("there are more than %d tokens", maxTokens)
		}
		tokens, lines[digest] = append(tokens, Token{name, digest}), number
	}
	if len(tokens) == 0 {
		return nil, errors.New("it holds no token")
	}
	return tokens, nil
}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// authenticate sets x.client. It compares digests, and all of them, so its time
// tells nothing of a token's text, length or place.
func (f *front) authenticate(x *exchange) bool {
	challenge, message := `Bearer realm="sandbox"`, "send the header Authorization: Bearer TOKEN"
	if fields := strings.Fields(x.request.Header.Get("Authorization")); len(fields) == 2 && strings.EqualFold(fields[0], "Bearer") {
		digest, found := sha256.Sum256([]byte(fields[1])), -1
		for i := range f.Tokens {
			found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest[:], f.Tokens[i].digest[:]), i, found)
		}
		if found >= 0 {
			x.client = f.clients[f.Tokens[found].name]
			return true
		}
		challenge, message = challenge+`, error="invalid_token"`, "the token is not valid"
	}
	x.Header().Set("WWW-Authenticate", challenge)
	f.refuse(x, http.StatusUnauthorized, "token", message)
	return false
}
