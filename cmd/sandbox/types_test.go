package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/worker/builtin/tools"
)

// wordy is an upstream MCP server whose texts look like code.
func wordy() {
	server := mcp.NewServer(&mcp.Implementation{Name: "wordy"}, nil)
	server.AddTool(&mcp.Tool{
		Name: "get-item", Description: "Gets it. */ }; declare const escaped: 1; /*\n@ts-nocheck",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["item"], "$defs": {"Item": {"type": "string"}},
			"properties": {"item": {"$ref": "#/$defs/Item"}, "a\"; escaped: 1": {"enum": ["x\"\ny"]}}}`),
	}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{}, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func typesOf(t *testing.T, args ...string) string {
	var out, problems strings.Builder
	if dispatch(stdio{out: &out, err: &problems}, append([]string{"types"}, args...)) != 0 {
		t.Fatal(&problems)
	}
	return out.String()
}

func TestTypesDeclareEachOfOurGlobals(t *testing.T) {
	declared := typesOf(t)
	for _, name := range append([]string{"input"}, tools.Library.Globals...) {
		if !strings.Contains(declared, "\ndeclare const "+name+":") && !strings.Contains(declared, "\ndeclare function "+name+"(") {
			t.Errorf("%s is not declared", name)
		}
	}
}

func TestTypesOfALargeSampleAreSmall(t *testing.T) {
	var members []string
	for i := range maxShapeKeys + 1 {
		members = append(members, fmt.Sprintf(`"id%d": 1`, i))
	}
	for sample, want := range map[string]string{
		"{" + strings.Join(members, ",") + "}":                "{ [key: string]: any }",
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000): "any" + strings.Repeat("[]", maxShapeDepth+1),
	} {
		if got := typesOf(t, "--input", sample); !strings.Contains(got, "declare const input: "+want+";") {
			t.Errorf("%.40s gave %.2000s", sample, got)
		}
	}
}
