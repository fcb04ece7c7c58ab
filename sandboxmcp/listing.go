package sandboxmcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// Bounds on one server's list, with the tools that are not allowed.
const (
	maxListPages = 1000
	maxListTools = wire.MaxTools
	maxListBytes = 32 << 20
)

// sentToolsKey is the context key of a *[]*mcp.Tool, for watchListings to fill.
type sentToolsKey struct{}

// watchListings sees a page before the SDK does, which drops some tools without
// a word and would answer later requests from its cache. It keeps resources out
// of that cache too, which all callers would share.
func watchListings(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if page, ok := result.(*mcp.ListToolsResult); ok && page != nil {
			page.TTLMs = 0
			if sent, ok := ctx.Value(sentToolsKey{}).(*[]*mcp.Tool); ok {
				*sent = slices.Clone(page.Tools)
			}
		} else if read, ok := result.(*mcp.ReadResourceResult); ok && read != nil {
			read.TTLMs = 0
		}
		return result, err
	}
}

// listTools returns the allowed tools of every page.
func (c *connection) listTools(ctx context.Context, u Upstream) (tools []*mcp.Tool, problems []error, err error) {
	cursor, cursors, count, size := "", map[string]bool{}, 0, 0
	unmatched := slices.Clone(u.Allow)
	offered := cmp.Or(c.session.InitializeResult().Capabilities, &mcp.ServerCapabilities{})
	addReader := u.grantsLinks() && offered.Resources != nil
	for range maxListPages {
		var sent []*mcp.Tool
		stop := c.tasks.watch()
		page, err := exchange(context.WithValue(ctx, sentToolsKey{}, &sent), c, func(ctx context.Context) (*mcp.ListToolsResult, error) {
			return c.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		})
		needsTask := stop()
		if err != nil {
			if serverError(err) != nil && offered.Tools == nil {
				return nil, nil, nil // it has only prompts or resources
			}
			return nil, nil, err
		}
		text, _ := json.Marshal(page) // it came from JSON
		if count += len(sent); count > maxListTools {
			return nil, nil, fmt.Errorf("the server has more than %d tools", maxListTools)
		} else if size += len(text); size > maxListBytes {
			return nil, nil, fmt.Errorf("the list is over %s", plaintext.Size(maxListBytes))
		}
		kept := page.Tools // in the order of sent
		for _, t := range sent {
			dropped := len(kept) == 0 || kept[0] != t
			if !dropped {
				kept = kept[1:]
			}
			unmatched = slices.DeleteFunc(unmatched, func(pattern string) bool { return t != nil && matchesTool(pattern, t.Name) })
			addReader = addReader && !hidesLinkReader(t)
			switch {
			case t == nil || !u.allows(t.Name):
			case dropped:
				problems = append(problems, leftOut(t.Name, errors.New("its input schema has an invalid x-mcp-header, or cannot be read")))
			case needsTask[t.Name]:
				// A pattern asks for what there is, and would bring this report at every start.
				if slices.Contains(u.Allow, t.Name) {
					problems = append(problems, leftOut(t.Name, errors.New("it runs only as an MCP task, and tasks are not supported")))
				}
			default:
				tools = append(tools, t)
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			if addReader {
				tools = append(tools, linkReader)
			}
			for _, pattern := range unmatched {
				if pattern != "*" && (pattern != readResource || !addReader) {
					problems = append(problems, fmt.Errorf("none of its %d tools matches %.80q", count, pattern))
				}
			}
			return tools, problems, nil
		} else if cursors[cursor] {
			return nil, nil, errors.New("the pages never end: the server repeated a cursor")
		}
		cursors[cursor] = true
	}
	return nil, nil, fmt.Errorf("the list has more than %d pages", maxListPages)
}
