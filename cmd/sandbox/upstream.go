package main

import (
	"context"
	"io"

	"github.com/sandbox/sandbox/sandboxmcp"
)

// connect starts the servers of --mcp-config; without that flag, client is nil.
func (p *policyFlags) connect(ctx context.Context, stderr io.Writer) (client *sandboxmcp.Client, problems, err error) {
	return nil, nil, nil
}
