package sandboxmcp

import (
	"context"
	"errors"

	"github.com/sandbox/sandbox"
)

// A Client holds the connections to upstream servers.
type Client struct{}

// Connect connects to the upstreams.
func Connect(context.Context, ...Upstream) (*Client, error) {
	return &Client{}, errors.ErrUnsupported
}

// Tools returns the allowed tools.
func (c *Client) Tools() []sandbox.Tool { tools, _ := c.snapshot(); return tools }

func (c *Client) snapshot() (tools []sandbox.Tool, version uint64) { return nil, 0 }

// Close ends the connections.
func (c *Client) Close() error { return nil }
