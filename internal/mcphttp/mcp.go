package mcphttp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// labelHeader tells apart the programs that share a token, whose request ids
	// collide. It names no state: any value, or none, is served by any replica.
	labelHeader = "Mcp-Session-Id"
	// smallBody is the most that is read before the client's limits are applied.
	smallBody = 2 << 10
)

func (f *front) serveMCP(x *exchange) {
	r, c := x.request, x.client
	if r.Method != http.MethodPost {
		x.Header().Set("Allow", http.MethodPost)
		http.Error(x, "this server is stateless, and takes only POST", http.StatusMethodNotAllowed)
		return
	}
	// A client at its limits must still be able to cancel, so a small body is read first.
	var message *jsonrpc.Request
	held := c.requests
	if 0 <= r.ContentLength && r.ContentLength <= smallBody {
		if message = f.readMessage(x); message == nil || f.calls.cancel(x, message) {
			return
		}
		if message.Method == "subscriptions/listen" {
			held = c.subscriptions
		}
	}
	if !f.withinRate(x) || !f.takeSlot(x, held) {
		return
	}
	defer held.release()
	if message == nil {
		if message = f.readMessage(x); message == nil || f.calls.cancel(x, message) {
			return
		}
	}

	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), exchangeKey{}, x))
	defer cancel()
	x.wanted = ctx
	switch message.Method {
	case "initialize":
		x.Header().Set(labelHeader, rand.Text())
	case "subscriptions/listen":
		defer context.AfterFunc(f.closing, cancel)()
	case "tools/call":
		defer f.calls.add(x, message.ID, cancel)()
	}
	f.mcp.ServeHTTP(x, r.WithContext(ctx))
}

// readMessage reads the body, and leaves a copy for the SDK. It returns nil if it
// has refused the request. A batch is refused, as it would get around the limits.
func (f *front) readMessage(x *exchange) *jsonrpc.Request {
	r := x.request
	var body []byte
	var err error
	if r.ContentLength <= f.MaxBody {
		body, err = io.ReadAll(http.MaxBytesReader(x.ResponseWriter, r.Body, f.MaxBody))
	}
	if r.ContentLength > f.MaxBody || errors.As(err, new(*http.MaxBytesError)) {
		f.refuse(x, http.StatusRequestEntityTooLarge, "size", fmt.Sprintf("the body is over the limit of %d bytes", f.MaxBody))
		return nil
	}
	var message jsonrpc.Message
	if err == nil {
		message, err = jsonrpc.DecodeMessage(body)
	}
	request, ok := message.(*jsonrpc.Request)
	if err != nil || !ok {
		f.refuse(x, http.StatusBadRequest, "body", "the body must be one whole JSON-RPC 2.0 request or notification, and not a batch")
		return nil
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return request
}

// tieToRequest ends a handler when its HTTP request ends, which the SDK does only
// for the newest protocol, and when a drain runs out of time.
func (f *front) tieToRequest(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		x, ok := ctx.Value(exchangeKey{}).(*exchange)
		if !ok {
			return next(ctx, method, req)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(x.wanted, cancel)()
		defer context.AfterFunc(f.overdue, cancel)()
		// The status goes out before a script starts. So a proxy that has had no
		// answer knows that nothing ran, and may try another replica.
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil && call.Params.Name == "execute" {
			if err := x.FlushError(); err != nil {
				return nil, err
			}
		}
		return next(ctx, method, req)
	}
}
