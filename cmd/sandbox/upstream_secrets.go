package main

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/secureurl"
	"github.com/sandbox/sandbox/sandboxmcp"
)

// namesSecret reports whether the name of a variable, a header or a flag says that its value is a credential.
func namesSecret(name string) bool {
	name = strings.ToUpper(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc(strings.Fields("KEY TOKEN SECRET PASSW AUTHORIZATION COOKIE"), has) &&
		!slices.ContainsFunc(strings.Fields("_FILE _PATH _DIR"), has)
}

// redactable drops the values that are so short that they occur by chance, and those that are too long.
func redactable(values []string) []string {
	const least = 8
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < least || len(value) > redact.MaxSecret })
}

// withToken gives a value such as "Bearer TOKEN", and its token.
func withToken(value string) []string {
	_, token, _ := strings.Cut(value, " ")
	return []string{value, token}
}

// secretsOf returns the values of the variables and headers whose names say that they are credentials.
func secretsOf(u sandboxmcp.Upstream) (secrets []string) {
	for name, value := range u.Env {
		if namesSecret(name) {
			secrets = append(secrets, value)
		}
	}
	for name, values := range u.Header {
		if namesSecret(name) {
			secrets = append(secrets, withToken(values[0])...)
		}
	}
	return redactable(secrets)
}

// suspectsOf returns what may be a credential in u's arguments and URLs, into which variables have put filled.
// These are guesses, so they are hidden in logs and errors, and not in results, which they could spoil.
func suspectsOf(u sandboxmcp.Upstream, filled []string) []string {
	suspects := slices.Concat(filled, secureurl.Secrets(u.URL))
	for i, word := range u.Command {
		suspects = append(suspects, secureurl.Secrets(word)...)
		if at := strings.IndexAny(word, "=:"); at >= 0 { // --key=VALUE, KEY=VALUE or a header
			if namesSecret(word[:at]) {
				suspects = append(suspects, withToken(strings.TrimSpace(word[at+1:]))...)
			}
		} else if strings.HasPrefix(word, "-") && namesSecret(word) && i+1 < len(u.Command) && !strings.HasPrefix(u.Command[i+1], "--") {
			suspects = append(suspects, u.Command[i+1])
		}
	}
	for _, value := range u.Env {
		suspects = append(suspects, secureurl.Secrets(value)...)
	}
	// An error is of little use without the file or the host that it is about.
	return slices.DeleteFunc(redactable(suspects), func(value string) bool {
		p, err := url.Parse(u.URL)
		return exists(value) || err == nil && strings.Contains(p.Host, value)
	})
}
