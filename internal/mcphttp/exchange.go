package mcphttp

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"
)

type exchangeKey struct{}

// An exchange is one request and its response. It records the status, and gives
// each write a deadline, so that a client that does not read holds nothing for long.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	client  *client         // nil until it is authenticated
	wanted  context.Context // ends when the client has gone, or has cancelled

	mu     sync.Mutex // the SDK writes from its own goroutines
	status int
}

func (x *exchange) WriteHeader(status int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.status == 0 {
		x.status = status
		x.ResponseWriter.WriteHeader(status)
	}
}

func (x *exchange) Write(p []byte) (int, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.status = cmp.Or(x.status, http.StatusOK)
	x.extendDeadline()
	return x.ResponseWriter.Write(p)
}

// FlushError is what http.ResponseController calls.
func (x *exchange) FlushError() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.status = cmp.Or(x.status, http.StatusOK)
	x.extendDeadline()
	return http.NewResponseController(x.ResponseWriter).Flush()
}

func (x *exchange) extendDeadline() {
	// This fails only on a dead connection, which the write then reports.
	_ = http.NewResponseController(x.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}

func (x *exchange) finalStatus() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.extendDeadline()
	return cmp.Or(x.status, http.StatusOK)
}
