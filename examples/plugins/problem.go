package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/sandbox/sandbox"
)

// A problem is what a customer is told of a failure.
type problem struct {
	status  int
	Kind    sandbox.Kind    `json:"kind,omitempty"`
	Message string          `json:"message"`
	File    string          `json:"file,omitempty"`
	Line    int             `json:"line,omitempty"`
	Code    string          `json:"code,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (p *problem) Error() string { return p.Message }

func explain(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if e, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &problem{status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the body is over %d bytes", e.Limit)}
	}
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		switch e.Kind {
		case sandbox.ErrSyntax, sandbox.ErrRejected, sandbox.ErrException, sandbox.ErrDenied,
			sandbox.ErrTimeout, sandbox.ErrMemory, sandbox.ErrLimit:
			return &problem{http.StatusUnprocessableEntity, e.Kind, e.Message, e.File, e.Line, e.Code, e.Data}
		case sandbox.ErrBusy:
			return &problem{status: http.StatusTooManyRequests, Kind: e.Kind, Message: "too many requests"}
		}
	}
	log.Printf("%q", err) // its details are not for the customer
	return &problem{status: http.StatusInternalServerError, Message: "internal error"}
}

func replyProblem(w http.ResponseWriter, span trace.Span, err error) {
	p := explain(err)
	// A plugin chooses its error's text, so that stays out of the service's traces.
	span.SetStatus(codes.Error, cmp.Or(string(p.Kind), http.StatusText(p.status)))
	w.WriteHeader(p.status)
	_ = json.NewEncoder(w).Encode(p) // the client may have gone
}
