package sandboxmcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// The codes of the errors that scripts see, beside those of every tool.
const (
	codePrivateURL  = "ERR_TOOL_PRIVATE_URL"
	codeUnavailable = "ERR_TOOL_UNAVAILABLE"
	codeInterrupted = "ERR_TOOL_INTERRUPTED"
)

// caller returns the Call of a tool, which was published as readOnly or not.
// This is the only way from a script to a server.
func (l *link) caller(name string, readOnly bool, urlFields map[string]bool) func(context.Context, json.RawMessage) (json.RawMessage, error) {
	return func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		if input = bytes.TrimSpace(input); len(input) == 0 || string(input) == "null" {
			input = json.RawMessage("{}")
		}
		if input[0] != '{' || !jsontext.Valid(input) {
			return nil, sandbox.ToolError{Code: tools.CodeArguments, Message: "the argument of an MCP tool must be an object"}
		}
		if !l.AllowPrivateURLs {
			if err := checkURLs(input, urlFields); err != nil {
				return nil, err
			}
		}
		got := l.acquire(ctx)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if got.err != nil {
			return nil, l.failure(codeUnavailable, "is unavailable; the call was not sent", got.err)
		}
		// Approve was skipped on the strength of a hint, which must still stand.
		if now, ok := got.offers[name]; !ok || readOnly && !now.tool.ReadOnly {
			return nil, l.failure(codeUnavailable, "has withdrawn or changed this tool; the call was not sent", nil)
		}
		return l.call(ctx, got.conn, &mcp.CallToolParams{Name: name, Arguments: input})
	}
}

func (l *link) call(ctx context.Context, conn *connection, params *mcp.CallToolParams) (json.RawMessage, error) {
	// The run's values stay here. The SDK keeps the protocol version of a request
	// that it serves in the context, and would send it on.
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	result, err := exchange(bare, conn, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return conn.session.CallTool(ctx, params)
	})
	switch answer := serverError(err); {
	case answer != nil:
		return nil, sandbox.ToolError{Message: l.conceal(cmp.Or(answer.Message, "tool failed"))}
	case err != nil:
		conn.doubt()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, l.failure(codeInterrupted, "broke off, or its reply was too large or malformed; the call may have had its effect", err)
	case result.IsError:
		return nil, sandbox.ToolError{Message: l.conceal(replyErrorText(result))}
	}
	return replyValue(result)
}

// failure shows the script what happened, and keeps the cause for Result.Calls.
func (l *link) failure(code, what string, cause error) error {
	shown := sandbox.ToolError{Code: code, Message: fmt.Sprintf("the MCP server %s %s", tools.NamePart(l.Name), what)}
	if cause == nil {
		return shown
	}
	return fmt.Errorf("%w: %w", shown, l.discreet(cause))
}

// replyValue makes a result plain data.
func replyValue(result *mcp.CallToolResult) (json.RawMessage, error) {
	if result.StructuredContent != nil {
		text, err := schema.Marshal(result.StructuredContent)
		// Some servers write null for "none".
		if err != nil || string(text) != "null" || len(result.Content) == 0 {
			return text, err
		}
	}
	values := make([]any, len(result.Content))
	for i, block := range result.Content {
		values[i] = block
		if text, ok := block.(*mcp.TextContent); ok {
			if values[i] = text.Text; jsontext.Valid([]byte(text.Text)) {
				values[i] = json.RawMessage(text.Text)
			}
		}
	}
	switch len(values) {
	case 0:
		return json.RawMessage("null"), nil
	case 1:
		return schema.Marshal(values[0])
	}
	return schema.Marshal(values)
}

func replyErrorText(result *mcp.CallToolResult) string {
	var lines []string
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok && text.Text != "" {
			lines = append(lines, text.Text)
		}
	}
	if lines == nil && result.StructuredContent != nil {
		text, _ := schema.Marshal(result.StructuredContent) // it came from JSON
		return string(text)
	}
	return cmp.Or(strings.Join(lines, "\n"), "tool failed")
}
