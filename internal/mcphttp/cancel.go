package mcphttp

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// calls are the tool calls in flight. Before protocol 2026-07-28, a client cancels
// one with a second request, which a stateless SDK server cannot match to the first.
type calls struct {
	mu      sync.Mutex
	cancels map[callKey]map[*exchange]context.CancelFunc
}

type callKey struct {
	client *client
	label  string
	id     jsonrpc.ID
}

func keyOf(x *exchange, id jsonrpc.ID) callKey {
	return callKey{x.client, x.request.Header.Get(labelHeader), id}
}

func (c *calls) add(x *exchange, id jsonrpc.ID, cancel context.CancelFunc) (remove func()) {
	key := keyOf(x, id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cancels[key] == nil {
		c.cancels[key] = map[*exchange]context.CancelFunc{}
	}
	c.cancels[key][x] = cancel
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if delete(c.cancels[key], x); len(c.cancels[key]) == 0 {
			delete(c.cancels, key)
		}
	}
}

// cancel answers message if it cancels exactly one of its client's calls, and
// reports whether it did.
func (c *calls) cancel(x *exchange, message *jsonrpc.Request) bool {
	var params mcp.CancelledParams
	if message.Method != "notifications/cancelled" || json.Unmarshal(message.Params, &params) != nil {
		return false
	}
	id, err := jsonrpc.MakeID(params.RequestID)
	if err != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	matches := c.cancels[keyOf(x, id)]
	if len(matches) != 1 {
		return false
	}
	for _, cancel := range matches {
		cancel()
	}
	x.WriteHeader(http.StatusAccepted)
	return true
}
