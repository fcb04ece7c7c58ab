package network

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/sandbox/sandbox/internal/wire"
)

// The codes of refusals. Scripts rely on them.
const (
	codeURL      = "ERR_NET_URL"
	codeScheme   = "ERR_NET_SCHEME"
	codeHost     = "ERR_NET_HOST"
	codeAddress  = "ERR_NET_ADDRESS"
	codeMethod   = "ERR_NET_METHOD"
	codeHeader   = "ERR_NET_HEADER"
	codeCheck    = "ERR_NET_CHECK"
	codeRedirect = "ERR_NET_REDIRECTS"
	codeCount    = "ERR_NET_REQUESTS"
	codeSize     = "ERR_NET_SIZE"
	codeBodies   = "ERR_NET_BODIES"
)

// A Failure is a request that was refused or that went wrong. Its Fault is fit
// for a script to see; its cause is not.
type Failure struct {
	wire.Fault
	Limit string // the field of Limits that was hit, if any
	Cause error
}

func (f *Failure) Error() string { return f.Message }
func (f *Failure) Unwrap() error { return f.Cause }

// Timeout lets url.Error tell a timeout.
func (f *Failure) Timeout() bool { return f.Code == "ETIMEDOUT" }

func refuse(code, hint, format string, args ...any) *Failure {
	return &Failure{Fault: wire.Fault{Code: code, Message: fmt.Sprintf(format, args...), Hint: hint, Denied: true}}
}

func fail(code, message string, cause error) *Failure {
	return &Failure{Fault: wire.Fault{Code: code, Message: message}, Cause: cause}
}

// explain replaces an error by fixed words. The error's own may hold addresses,
// the names in a certificate, or bytes that the server sent.
func explain(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fail("ERR_TLS_CERT", "the server's certificate was not accepted", err)
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() || errors.Is(err, errTimedOut) {
		return fail("ETIMEDOUT", "the request timed out", err)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return fail("ABORT_ERR", "the request was canceled", err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), isReset(err):
		return fail("ECONNRESET", "the connection closed before the response was complete", err)
	}
	return fail("EPROTO", "the TLS handshake failed, or the response was malformed or had too much in its headers", err)
}
