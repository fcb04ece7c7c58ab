package sandboxmcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// rawReply gives a result one shape, whatever it holds, and parses no text.
func rawReply(result *mcp.CallToolResult) (json.RawMessage, error) {
	return schema.Marshal(struct {
		Content           []mcp.Content `json:"content"`
		StructuredContent any           `json:"structuredContent,omitempty"`
	}{append([]mcp.Content{}, result.Content...), result.StructuredContent})
}

// textValue parses text that is an object, an array, or a value that would be
// written back the same. So the version 3.10 and the hash 1234e56 stay text.
func textValue(text string) any {
	raw := json.RawMessage(text)
	if !jsontext.Valid(raw) || text == "-0" {
		return text
	}
	// An integer keeps its digits at any size, as a BigInt.
	if first := bytes.TrimSpace(raw)[0]; first == '{' || first == '[' || strings.Trim(text, "-0123456789") == "" {
		return raw
	}
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return text
	}
	// Go writes a float64 as JavaScript does.
	if again, err := schema.Marshal(value); err != nil || string(again) != text {
		return text
	}
	return raw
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
			values[i] = textValue(text.Text)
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
