package sandboxmcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Client keeps connections to upstream servers, and offers their tools. It is
// safe for concurrent use.
type Client struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	stderr  sync.Mutex // held for each write to an Upstream.Stderr

	mu      sync.Mutex
	lists   [][]sandbox.Tool  // by upstream
	told    map[string]string // the instructions, by the name that scripts know
	tools   []sandbox.Tool
	down    map[string]error // why the last attempt to connect failed, by the same name
	version uint64
}

// Connect connects to the upstreams, all at once, and lists their tools. ctx
// bounds only this call; the connections last until [Client.Close].
//
// The Client is never nil, and must be closed even if there is an error. It
// serves what worked, and keeps trying the upstreams that did not. The error
// joins one problem for each upstream that failed, each allowed tool that was left
// out, and each pattern in Allow that matches nothing. If an Upstream is invalid,
// the error matches [sandbox.ErrConfig] and nothing is started.
func Connect(ctx context.Context, upstreams ...Upstream) (*Client, error) {
	c := &Client{lists: make([][]sandbox.Tool, len(upstreams)), told: map[string]string{}, down: map[string]error{}}
	if err := checkUpstreams(upstreams); err != nil {
		return c, err
	}
	// The connections serve every caller, so they carry none of this one's values.
	life, stop := context.WithCancel(context.Background())
	c.stop = stop
	reports := make([]chan []error, len(upstreams))
	for i, u := range upstreams {
		reports[i] = make(chan []error, 1)
		l := &link{
			Upstream: u.settled(), life: life, stderr: &c.stderr,
			publish: func(list []sandbox.Tool, told string) { c.publish(i, tools.NamePart(u.Name), list, told) },
			tried:   func(err error) { c.tried(tools.NamePart(u.Name), err) },
			leases:  make(chan lease), wanted: make(chan chan<- lease),
		}
		c.running.Go(func() { l.run(ctx, reports[i]) })
	}
	var problems []error
	for i, report := range reports {
		for _, err := range <-report {
			problems = append(problems, fmt.Errorf("upstream %q: %w", upstreams[i].Name, err))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, crowded := mergeTools(c.lists)
	for _, i := range crowded {
		problems = append(problems, fmt.Errorf("upstream %q: its %d tools would bring the total over %d; narrow Allow",
			upstreams[i].Name, len(c.lists[i]), wire.MaxTools))
	}
	return c, errors.Join(problems...)
}

// Tools returns the allowed tools as the upstreams last listed them, for
// Config.Tools. They are valid together, and keep working across reconnections.
// A later call may return others, since upstreams come up and change their lists.
func (c *Client) Tools() []sandbox.Tool {
	tools, _ := c.snapshot()
	return slices.Clone(tools)
}

// instructions returns what the upstreams that have an allowed tool say of their own
// use, by the name that scripts know each by. No text is empty.
func (c *Client) instructions() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.told)
}

const maxInstructions = 16 << 10

func (u Upstream) instructions(hello *mcp.InitializeResult) string {
	return strings.ToValidUTF8(plaintext.Clip(strings.TrimSpace(u.conceal(hello.Instructions)), maxInstructions), "")
}

// snapshot returns the tools, which must not be changed, and a version that changes when they
// or the instructions do.
func (c *Client) snapshot() (tools []sandbox.Tool, version uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools, c.version
}

// Close fails the calls in flight, ends the connections, and waits for each
// Command and its children to end. The error is always nil.
func (c *Client) Close() error {
	if c.stop != nil {
		c.stop()
	}
	c.running.Wait()
	return nil
}

func (c *Client) publish(upstream int, name string, list []sandbox.Tool, instructions string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lists[upstream], c.told[name] = list, instructions
	if len(list) == 0 || instructions == "" {
		delete(c.told, name)
	}
	c.tools, _ = mergeTools(c.lists)
	c.version++
}

func (c *Client) tried(name string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down[name] = err
}

// outageHint explains the message of a tool that was not found, if its server is down.
func (c *Client) outageHint(message string) string {
	var missing string
	if _, err := fmt.Sscanf(message, "there is no tool named %q", &missing); c == nil || err != nil {
		return ""
	}
	missing = wire.ToolAlias(missing)
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, err := range c.down {
		if alias := wire.ToolAlias(name); err != nil && (strings.HasPrefix(missing, alias+".") || strings.HasPrefix(missing, "mcp__"+alias+"__")) {
			return fmt.Sprintf("The MCP server %s %s, so its tools are missing. Tell the user; the cause is in the server's log.", name, cmp.Or(plainCause(err), "is unavailable"))
		}
	}
	return ""
}

// mergeTools joins lists, without those that a Config would have no room for.
func mergeTools(lists [][]sandbox.Tool) (tools []sandbox.Tool, crowded []int) {
	for i, list := range lists {
		if len(tools)+len(list) > wire.MaxTools {
			crowded = append(crowded, i)
		} else {
			tools = append(tools, list...)
		}
	}
	return slices.Clip(tools), crowded
}
