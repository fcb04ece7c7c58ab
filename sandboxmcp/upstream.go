package sandboxmcp

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An Upstream is an MCP server whose tools scripts may call.
type Upstream struct {
	Name             string
	Command          []string
	Env              map[string]string
	Dir              string
	Stderr           io.Writer
	URL              string
	Header           http.Header
	Transport        func(context.Context) (mcp.Transport, error)
	Allow            []string
	AllowPrivateURLs bool
	TrustReadOnly    bool
	Timeout          time.Duration
}
