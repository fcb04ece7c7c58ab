package sandboxmcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// readResource is the tool that we add to a server's, for reading its links.
	readResource = "read_resource"
	// keptLinks is how many of an upstream's latest links are sure to be readable.
	keptLinks = 16 << 10

	codeNotLinked = "ERR_TOOL_NOT_LINKED"
)

// linkReader describes readResource. Being a tool, it is granted, approved, counted
// and recorded like any other.
var linkReader = &mcp.Tool{
	Name:        readResource,
	Description: "Reads the uri of a resource_link block that another tool of this server has returned. Each item has text, or blob in base64.",
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	InputSchema: json.RawMessage(`{"type":"object","required":["uri"],"properties":{"uri":{"type":"string"}}}`),
	OutputSchema: json.RawMessage(`{"type":"object","required":["contents"],"properties":{"contents":{"type":"array","items":{"type":"object",
		"required":["uri"],"properties":{"uri":{"type":"string"},"mimeType":{"type":"string"},"text":{"type":"string"},"blob":{"type":"string"}}}}}}`),
}

// grantsLinks wants the very name in Allow. A pattern was written for the server's
// tools, and leave to list files is no leave to read them.
func (u Upstream) grantsLinks() bool {
	return slices.Contains(u.Allow, readResource) && u.allows(readResource)
}

// hidesLinkReader reports whether scripts would know a server's own tool as readResource.
func hidesLinkReader(t *mcp.Tool) bool {
	return t != nil && wire.ToolAlias(tools.NamePart(t.Name)) == readResource
}

// givenLinks remembers which URIs an upstream has given to which caller.
type givenLinks struct {
	mu           sync.Mutex
	newer, older map[[sha256.Size]byte]bool
}

func linkKey(ctx context.Context, uri string) [sha256.Size]byte {
	run, _ := sandbox.RunInfoFrom(ctx)
	return sha256.Sum256(fmt.Appendf(nil, "%q%s", run.Caller, uri))
}

func (g *givenLinks) note(ctx context.Context, blocks []mcp.Content) {
	for _, block := range blocks {
		if link, ok := block.(*mcp.ResourceLink); ok {
			key := linkKey(ctx, link.URI)
			g.mu.Lock()
			if g.newer == nil || len(g.newer) == keptLinks {
				g.newer, g.older = map[[sha256.Size]byte]bool{}, g.newer
			}
			g.newer[key] = true
			g.mu.Unlock()
		}
	}
}

func (g *givenLinks) has(ctx context.Context, uri string) bool {
	key := linkKey(ctx, uri)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.newer[key] || g.older[key]
}

// read is the Call of readResource. A script cannot make up a URI: the server
// may have resources that no allowed tool leads to.
func (l *link) read(ctx context.Context, conn *connection, input json.RawMessage) (json.RawMessage, error) {
	var asked struct{ URI string }
	if json.Unmarshal(input, &asked) != nil || !l.given.has(ctx, asked.URI) {
		return nil, &tools.Refusal{
			Code: codeNotLinked, Message: "the uri is not that of a resource_link which this server has lately returned",
			Hint: "Call the tool that gives the link, and pass on the link's uri unchanged.",
		}
	}
	result, err := send(ctx, l, conn, func(ctx context.Context, meta mcp.Meta) (*mcp.ReadResourceResult, error) {
		return conn.session.ReadResource(ctx, &mcp.ReadResourceParams{Meta: meta, URI: asked.URI})
	})
	if err != nil {
		return nil, err
	}
	// The SDK's type would leave out an empty text.
	type item struct {
		URI      string  `json:"uri"`
		MIMEType string  `json:"mimeType,omitempty"`
		Text     *string `json:"text,omitempty"`
		Blob     []byte  `json:"blob,omitzero"`
	}
	items := []item{}
	for _, c := range result.Contents {
		if c != nil && c.Blob != nil {
			items = append(items, item{c.URI, c.MIMEType, nil, c.Blob})
		} else if c != nil {
			items = append(items, item{c.URI, c.MIMEType, &c.Text, nil})
		}
	}
	return schema.Marshal(map[string][]item{"contents": items})
}
