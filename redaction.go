package sandbox

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sandbox/sandbox/internal/host/redact"
)

// Redaction guards against accidents. It is not a boundary: a hostile script can
// encode whatever it can read.
type Redaction struct {
	// Secrets are exact values, of 4 bytes to 8 KiB, that are removed from all that
	// a run returns or logs. So are the values of NetPolicy.Headers.
	Secrets []string
	// Patterns are matched on each line of console and error text, but not on the value.
	Patterns []*regexp.Regexp
	// KeepCredentials leaves text that looks like an API key, a signed JWT, a
	// private key or a password in console and error text.
	KeepCredentials bool
	// PII replaces e-mail addresses, phone numbers, card numbers and US social
	// security numbers in the input and in tool replies with tokens such as
	// [EMAIL_1]. Tokens become the real values again in tool arguments and in
	// [Result.Restored], and never in requests or files.
	PII bool
}

func (r Redaction) compile(credentials []string, p *problems) *redact.Redactor {
	for i, secret := range r.Secrets {
		if len(secret) < redact.MinSecret || len(secret) > redact.MaxSecret {
			p.addf("Redaction.Secrets[%d] is %d bytes long; it must be %d to %d", i, len(secret), redact.MinSecret, redact.MaxSecret)
		}
	}
	patterns := slices.Clone(r.Patterns)
	for i, pattern := range patterns {
		if pattern == nil || pattern.MatchString("") {
			p.addf("Redaction.Patterns[%d] is nil, or matches the empty string", i)
		}
	}
	if len(*p) > 0 {
		return redact.New(redact.Config{}) // nothing will run
	}
	return redact.New(redact.Config{Secrets: slices.Concat(r.Secrets, credentials), Patterns: patterns, Shapes: !r.KeepCredentials})
}

// Restored returns a copy of the result in which the tokens of [Redaction.PII], in
// Value, Stdout and Stderr, are the real values again.
func (r *Result) Restored() *Result {
	restored := *r
	if r.vault != nil {
		restored.Value = r.vault.Restore(r.Value)
		restored.Stdout, restored.Stderr = r.vault.RestoreText(r.Stdout), r.vault.RestoreText(r.Stderr)
	}
	return &restored
}

// redactText redacts text, and only then cuts it, so that the cut hides no secret.
func (p *policy) redactText(text string, limit int) (string, int) {
	text, n := p.redactor.Text(text)
	return clip(text, limit), n
}

// redact goes over what the run returns, except for its output, which is
// redacted as it arrives.
func (r *run) redact(err *Error) {
	res := &r.result
	text := func(fields ...*string) {
		for _, field := range fields {
			var n int
			*field, n = r.policy.redactText(*field, maxErrorText)
			res.Redactions += n
		}
	}
	data := func(field *[]byte) {
		if len(*field) > 0 {
			var n int
			*field, n = r.policy.redactor.JSON(*field)
			res.Redactions += n
		}
	}
	data((*[]byte)(&res.Value))
	for i := range res.Calls {
		call := &res.Calls[i]
		data((*[]byte)(&call.Input))
		if call.Err != nil {
			message, before := fmt.Sprint(call.Err), res.Redactions // which survives an Error method that panics
			if text(&message); res.Redactions > before {
				call.Err = redactedError{message, call.Err}
			}
		}
	}
	if err != nil {
		text(&err.Name, &err.Message, &err.Hint, &err.Stack)
		err.Findings = slices.Clone(err.Findings)
		for i := range err.Findings {
			text(&err.Findings[i].Message, &err.Findings[i].Hint)
		}
	}
}

// redactedError is an error whose text held a secret.
type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }
