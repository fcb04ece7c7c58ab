package network

import (
	"context"
	"maps"
	"net/http"

	"github.com/sandbox/sandbox/internal/host/hook"
)

// addPublicHeaders gives req, a hop's own copy, the headers of the PublicHeaders hook.
// They are judged as a script's are, since the hook may build them from the URL.
func (p *Policy) addPublicHeaders(ctx context.Context, req *http.Request) *Failure {
	if p.public == nil {
		return nil
	}
	refused := func(reason string, cause error) *Failure {
		f := refuse(codeHeader, "The fault is in Net.PublicHeaders, not in the script.", "the host could not add its headers to the request to %s%s", req.URL.Host, reason)
		f.Cause = cause
		return f
	}
	var given http.Header
	method, shown := req.Method, *req.URL
	err := hook.Call(ctx, func() (err error) {
		given, err = p.public(ctx, method, &shown)
		return err
	})
	if err != nil {
		return refused("", err)
	}
	header, f := p.admitHeaders(given, false)
	if f != nil {
		return refused(": "+f.Message, nil)
	}
	for name := range given {
		if key := http.CanonicalHeaderKey(name); isComputed(key) {
			return refused(": "+key+" is computed, and cannot be set", nil)
		}
	}
	maps.Copy(req.Header, header)
	return nil
}
