package sandboxmcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Client keeps connections to upstream servers, and offers their tools. It is
// safe for concurrent use.
type Client struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	stderr  sync.Mutex // held for each write to an Upstream.Stderr

	mu      sync.Mutex
	lists   [][]sandbox.Tool // by upstream
	tools   []sandbox.Tool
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
	c := &Client{lists: make([][]sandbox.Tool, len(upstreams))}
	if err := checkUpstreams(upstreams); err != nil {
		return c, err
	}
	// The connections serve every caller, so they carry none of this one's values.
	life, stop := context.WithCancel(context.Background())
	c.stop = stop
	reports := make([]chan []error, len(upstreams))
	for i, u := range upstreams {
		reports[i] = make(chan []error, 1)
		l := newLink(life, u.settled(), &c.stderr, func(list []sandbox.Tool) { c.publish(i, list) })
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

// snapshot returns the tools, which must not be changed, and a version that changes when they do.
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

func (c *Client) publish(upstream int, list []sandbox.Tool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lists[upstream] = list
	c.tools, _ = mergeTools(c.lists)
	c.version++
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
