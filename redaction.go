package sandbox

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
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
// Value, Stdout and Stderr, are the real values again. Output that would then be over
// Limits.OutputSize is dropped, and the copy has Truncated set. A value that would be
// over Limits.DataSize has failed its run with [ErrLimit].
func (r *Result) Restored() *Result {
	restored := *r
	if r.tokens == (redact.Tokens{}) {
		return &restored
	}
	restored.Value, _ = r.tokens.Restore(nil, r.Value, math.MaxInt64) // nothing can stop it
	var allOut, allErr bool
	restored.Stdout, allOut = r.tokens.RestoreText(r.Stdout, max(0, r.outputSize-int64(len(r.Stderr))))
	restored.Stderr, allErr = r.tokens.RestoreText(r.Stderr, r.outputSize-int64(len(restored.Stdout)))
	restored.Truncated = r.Truncated || !allOut || !allErr
	return &restored
}

func swollenError(what string, limit int64) *Error {
	return &Error{
		Kind: ErrLimit, Limit: "DataSize", Message: what + " is over the limit of " + plaintext.Size(limit),
		Hint: "Make it smaller, or raise Limits.DataSize.",
	}
}

// redactText redacts text, and only then cuts it, so that the cut hides no secret.
func (p *policy) redactText(text string, limit int) (string, int) {
	text, n := p.redactor.Text(text)
	return ownText(text, limit), n
}

// redactError goes over the few short texts of an error.
func (p *policy) redactError(res *Result, err *Error) {
	if err == nil {
		return
	}
	for _, field := range [...]*string{&err.Name, &err.Message, &err.Hint, &err.Stack, &err.File, &err.Code} {
		var n int
		*field, n = p.redactText(*field, maxErrorText)
		res.Redactions += n
	}
	if err.Data != nil {
		var n int
		err.Data, n = p.redactor.TextInJSON(err.Data)
		res.Redactions += n
	}
}

// redactResult goes over what a script can make large, except for its output, which
// is redacted as it arrives. Whatever is left when shift is stopped is withheld.
func (p *policy) redactResult(shift *share.Shift, res *Result, findings []Finding) {
	text := func(field *string) (changed bool) {
		clean, n, err := p.redactor.TextIn(shift, *field)
		if err != nil {
			clean = redact.Marker
		}
		*field, res.Redactions = ownText(clean, maxErrorText), res.Redactions+n
		return n > 0 || err != nil
	}
	data := func(field *json.RawMessage) {
		if len(*field) > 0 {
			var n int
			*field, n, _ = p.redactor.JSON(shift, *field) // nil if it was stopped
			res.Redactions += n
		}
	}
	for i := range findings {
		text(&findings[i].Message)
		text(&findings[i].Hint)
		text(&findings[i].File)
	}
	for i := range res.Calls {
		call := &res.Calls[i]
		data(&call.Input)
		if call.Err != nil {
			message := fmt.Sprint(call.Err) // which survives an Error method that panics
			if text(&message) {
				call.Err = redactedError{message, call.Err}
			}
		}
	}
	data(&res.Value)
	p.redactAttachments(shift, res)
}

// redactedError is an error whose text held a secret.
type redactedError struct {
	text  string
	cause error
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }

// redactAttachments withholds those that are left when shift is stopped.
func (p *policy) redactAttachments(shift *share.Shift, res *Result) {
	for i := range res.Attachments {
		a := &res.Attachments[i]
		data, inData, err := p.redactor.Bytes(shift, a.Data)
		if err != nil {
			res.Attachments, res.Truncated = slices.Delete(res.Attachments, i, len(res.Attachments)), true
			return
		}
		name, inName := p.redactor.Text(a.Name)
		_, inType := p.redactor.Text(a.MimeType)
		if inType > 0 {
			a.MimeType = wire.UnknownMimeType // with a marker in it, it would be none
		}
		a.Name, a.Data = plaintext.Clip(name, wire.MaxAttachmentText), data
		res.Redactions += inData + inName + inType
	}
}
