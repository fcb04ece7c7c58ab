package main

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/sandbox/sandbox"
)

const maxBody = 256 << 10

type tenant struct {
	key     string            // the bearer token of its requests
	script  string            // untrusted
	secrets map[string]string // its process.env, kept out of responses and the log
	limits  sandbox.Limits
}

func (t tenant) config() sandbox.Config {
	return sandbox.Config{
		Limits:    t.limits,
		Env:       t.secrets,
		Redaction: sandbox.Redaction{Secrets: slices.Collect(maps.Values(t.secrets))},
	}
}

func newHandler(sb *sandbox.Sandbox, tenants map[string]tenant) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hooks/{tenant}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("tenant")
		t, ok := tenants[name]
		if !ok || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+t.key)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			reply(w, http.StatusUnauthorized, problem{Message: "unknown tenant or wrong key"})
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if errors.As(err, new(*http.MaxBytesError)) {
			reply(w, http.StatusRequestEntityTooLarge, problem{Message: "the body is over " + strconv.Itoa(maxBody) + " bytes"})
			return
		}
		if err != nil || !json.Valid(body) {
			reply(w, http.StatusBadRequest, problem{Message: "the body is not JSON"})
			return
		}

		// Derive gives the tenant its own policy, and WithCaller its own share.
		res, err := sb.Derive(t.config()).Run(r.Context(), t.script, sandbox.WithCaller(name), sandbox.WithInput(json.RawMessage(body)))
		if failure, ok := errors.AsType[*sandbox.Error](err); ok {
			replyFailure(w, failure)
			return
		}
		reply(w, http.StatusOK, res.Value)
	})
	return mux
}

type problem struct {
	Kind    sandbox.Kind `json:"kind,omitempty"`
	Message string       `json:"message"`
	Line    int          `json:"line,omitempty"`
}

func replyFailure(w http.ResponseWriter, err *sandbox.Error) {
	switch err.Kind {
	case sandbox.ErrBusy:
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(err.RetryAfter.Seconds())))))
		reply(w, http.StatusTooManyRequests, problem{Kind: err.Kind, Message: "too many requests"})
	case sandbox.ErrSyntax, sandbox.ErrRejected, sandbox.ErrException, sandbox.ErrDenied,
		sandbox.ErrTimeout, sandbox.ErrMemory, sandbox.ErrLimit:
		reply(w, http.StatusUnprocessableEntity, problem{err.Kind, err.Message, err.Line})
	case sandbox.ErrCanceled, sandbox.ErrClosed:
		reply(w, http.StatusServiceUnavailable, problem{Kind: err.Kind, Message: "the run was stopped"})
	default: // the service's fault, and its details are not for the tenant
		log.Printf("%q", err)
		reply(w, http.StatusInternalServerError, problem{Message: "internal error"})
	}
}

func reply[Body problem | json.RawMessage](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
