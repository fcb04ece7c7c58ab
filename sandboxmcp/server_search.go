package sandboxmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/host/tools"
)

// maxDeclared is how many matches are declared. The rest are only named.
const maxDeclared = 8

func searchTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "search_tools",
		Description: "Finds the tools that a script given to execute can call, and returns TypeScript declarations of the best matches.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["query"], "properties": {
			"query": {"type": "string", "description": "Keywords, or the name of a tool or a server."}}}`),
	}
}

func (s *Server) search(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var query *string
	err := decodeParameters(req.Params.Arguments, parameter{"query", "a string", &query})
	var text string
	switch {
	case err != nil:
		text = err.Error()
	case query == nil:
		text = `"query" is required`
	default:
		text = s.declareMatches(s.toolset().tools, *query)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil || query == nil}, nil
}

// declareMatches returns valid TypeScript: a declaration is whole, or left out.
func (s *Server) declareMatches(set *tools.Set, query string) string {
	const (
		more    = "// More matches: %s.\n// Search for one by name, or call getToolSchema(name) in a script.\n"
		maxList = 512
	)
	matches := set.Search(query, tools.MaxMatches)
	if len(set.Names()) == 0 {
		return "// Scripts have no tools on this server.\n"
	} else if len(matches) == 0 {
		return "// No tool matches. The tools are:\n// " + strings.Join(summarizeTools(set.Names(), s.maxResult/4), "\n// ") + "\n"
	}
	var text string
	var declared, rest []string
	for _, m := range matches {
		if len(declared) < maxDeclared {
			longer, _ := s.secrets.Text(set.Subset(append(declared, m.Name)).Declarations())
			if len(longer) <= s.maxResult-len(more)-maxList-len(", and 20 more") {
				text, declared = longer, append(declared, m.Name)
				continue
			}
		}
		rest = append(rest, m.Name)
	}
	if len(rest) > 0 {
		text += fmt.Sprintf(more, listWithin(rest, maxList))
	}
	return text
}
