package sandboxmcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/tools"
)

// The codes of the errors that scripts see, beside those of every tool.
const (
	codePrivateURL  = "ERR_TOOL_PRIVATE_URL"
	codeUnavailable = "ERR_TOOL_UNAVAILABLE"
	codeInterrupted = "ERR_TOOL_INTERRUPTED"
)

// caller returns the Call of a tool, as it was published.
// This is the only way from a script to a server.
func (l *link) caller(o offer) func(context.Context, json.RawMessage) (json.RawMessage, error) {
	return func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		if input = bytes.TrimSpace(input); len(input) == 0 || string(input) == "null" {
			input = json.RawMessage("{}")
		}
		if input[0] != '{' || !jsontext.Valid(input) {
			return nil, sandbox.ToolError{Code: tools.CodeArguments, Message: "the argument of an MCP tool must be an object"}
		}
		if !l.AllowPrivateURLs {
			if err := checkURLs(input, o.urlFields); err != nil {
				return nil, err
			}
		}
		got := l.acquire(ctx)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if got.err != nil {
			return nil, l.failure(codeUnavailable, cmp.Or(plainCause(got.err), "is unavailable")+"; the call was not sent", got.err)
		}
		// Approve was skipped, or the call is being repeated, on the strength of a hint, which must still stand.
		now, ok := got.offers[o.name]
		readOnly, idempotent := o.tool.ReadOnly, o.tool.Idempotent
		if !ok || now.readsLinks != o.readsLinks || readOnly && !now.tool.ReadOnly || idempotent && !now.tool.Idempotent {
			return nil, l.failure(codeUnavailable, "has withdrawn or changed this tool; the call was not sent", nil)
		}
		if o.readsLinks {
			return l.read(ctx, got.conn, input)
		}
		return l.call(ctx, got.conn, o.name, input)
	}
}

func (l *link) call(ctx context.Context, conn *connection, name string, input json.RawMessage) (json.RawMessage, error) {
	result, err := send(ctx, l, conn, func(ctx context.Context, meta mcp.Meta) (*mcp.CallToolResult, error) {
		return conn.session.CallTool(ctx, &mcp.CallToolParams{Meta: meta, Name: name, Arguments: input})
	})
	if err != nil {
		return nil, err
	} else if result.IsError {
		return nil, sandbox.ToolError{Message: l.conceal(replyErrorText(result))}
	}
	if l.grantsLinks() {
		l.given.note(ctx, result.Content)
	}
	if tools.WantsRaw(ctx) {
		return rawReply(result)
	}
	return replyValue(result)
}

// send makes one request for a script, and words its failure for that script.
func send[T any](ctx context.Context, l *link, conn *connection, request func(context.Context, mcp.Meta) (*T, error)) (*T, error) {
	call, end := conn.board.begin(ctx)
	result, err := exchange(call.ctx, conn, func(ctx context.Context) (*T, error) { return request(ctx, call.meta(conn.session)) })
	answer := serverError(err)
	end(err == nil || answer != nil)
	switch {
	case answer != nil:
		return nil, sandbox.ToolError{Message: l.conceal(cmp.Or(answer.Message, "tool failed"))}
	case err != nil:
		conn.doubt()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, l.failure(codeInterrupted, cmp.Or(plainCause(err), "broke off, or its reply was too large or malformed")+"; the call may have had its effect", err)
	}
	return result, nil
}

// plainCause names the failures that no change to a script will mend, in words that
// repeat nothing of the server's. The SDK gives an HTTP status only as text.
func plainCause(err error) string {
	_, fromOAuth := toolErrorIn(err)
	switch text := err.Error(); {
	case errors.Is(err, context.DeadlineExceeded):
		return "did not answer in time"
	case strings.Contains(text, ": Unauthorized"):
		return "wants credentials, or refused those it was given (HTTP 401)"
	case strings.Contains(text, ": Forbidden"), strings.Contains(text, ": 403 Forbidden"):
		return "refused access (HTTP 403)"
	case fromOAuth:
		return "wants a login"
	}
	return ""
}

// toolErrorIn finds a ToolError, or a pointer to one.
func toolErrorIn(err error) (sandbox.ToolError, bool) {
	if e, ok := errors.AsType[*sandbox.ToolError](err); ok && e != nil {
		return *e, true
	}
	return errors.AsType[sandbox.ToolError](err)
}

// failure shows the script what happened, and keeps the cause for Result.Calls.
func (l *link) failure(code, what string, cause error) error {
	shown := sandbox.ToolError{Code: code, Message: fmt.Sprintf("the MCP server %s %s", tools.NamePart(l.Name), what)}
	if cause == nil {
		return shown
	}
	if own, ok := toolErrorIn(cause); ok { // from Upstream.OAuth
		shown.Message = fmt.Sprintf("the MCP server %s: %s", tools.NamePart(l.Name), l.conceal(own.Message))
	}
	return fmt.Errorf("%w: %w", shown, l.discreet(cause))
}
