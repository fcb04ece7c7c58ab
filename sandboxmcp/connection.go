package sandboxmcp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/host/hook"
)

const (
	// maxUpstreamMessage bounds one message from a Command or a URL.
	maxUpstreamMessage = 16 << 20
	// legacyProtocol is the last version that begins with initialize.
	legacyProtocol = "2025-11-25"
)

// A greeting is a way to begin a session.
type greeting int

const (
	probeDiscover greeting = iota // server/discover, and initialize if that fails or is not soon answered
	awaitDiscover                 // likewise, however long the answer takes
	onlyInitialize
)

// maxDiscover is how long a probe waits. Some older servers ignore a method that they do not know.
const maxDiscover = 2 * time.Second

var errConnectionEnded = errors.New("the connection ended")

// A connection is one MCP session, and whatever carries it.
type connection struct {
	life    context.Context
	end     context.CancelFunc
	session *mcp.ClientSession // nil unless open succeeded
	process *serverProcess     // nil unless the upstream is a Command
	board   switchboard
	tasks   taskTools
	// unprobed is set if the probe got no answer in time.
	unprobed atomic.Bool

	// Each flag is followed by a signal on wake.
	changed, doubted atomic.Bool
	wake             chan struct{}

	mu       sync.Mutex
	cleanups []func()
	closed   bool
}

func newConnection(life context.Context) *connection {
	c := &connection{wake: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancel(life)
	return c
}

func (c *connection) raise(flag *atomic.Bool) {
	flag.Store(true)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// doubt has the link find out whether the server still answers.
func (c *connection) doubt() { c.raise(&c.doubted) }

// onClose has close call cleanup, or calls it now if close has been and gone.
func (c *connection) onClose(cleanup func()) {
	c.mu.Lock()
	closed := c.closed
	c.cleanups = append(c.cleanups, cleanup)
	c.mu.Unlock()
	if closed {
		cleanup()
	}
}

// close cleans up from the transport upwards, since a session's Close waits for
// writes that only the transport's Close can interrupt.
func (c *connection) close() {
	c.end()
	c.mu.Lock()
	cleanups := c.cleanups
	c.cleanups, c.closed = nil, true
	c.mu.Unlock()
	for _, cleanup := range cleanups {
		cleanup()
	}
}

// open makes the session. The connection must be closed even if it fails.
func (c *connection) open(ctx context.Context, u Upstream, stderr *sync.Mutex, greet greeting) (err error) {
	var transport mcp.Transport
	switch {
	case len(u.Command) > 0:
		if c.process, err = startServerProcess(u, stderr); err != nil {
			return err
		}
		c.onClose(c.process.stop)
		transport = c.process.transport()
	case u.URL != "":
		var release func()
		transport, release = httpTransport(u)
		defer c.onClose(release) // last: ending the session is a request too
	default:
		transport, err = exchange(ctx, c, func(context.Context) (mcp.Transport, error) { return u.Transport(c.life) })
		if err != nil {
			return err
		} else if transport == nil {
			return errors.New("Upstream.Transport returned nil")
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "sandbox", Version: "1"}, &mcp.ClientOptions{
		// Only forms are offered. An empty list of roots would be an offer: servers obey it.
		Capabilities:           &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { c.raise(&c.changed) },
		ElicitationHandler: func(ctx context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return c.board.question(ctx, u, r.Params), nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.board.report(u, r.Params) },
	})
	client.AddSendingMiddleware(watchListings)
	options := &mcp.ClientSessionOptions{}
	if greet == onlyInitialize {
		options.ProtocolVersion = legacyProtocol
	} else if greet == probeDiscover && u.URL == "" { // HTTP answers every request
		client.AddSendingMiddleware(c.probeFor(min(maxDiscover, u.Timeout/2)))
	}
	c.session, err = exchange(ctx, c, func(ctx context.Context) (*mcp.ClientSession, error) {
		session, err := client.Connect(ctx, &mcp.LoggingTransport{Transport: ownedTransport{transport, c}, Writer: &c.tasks}, options)
		if err == nil {
			c.onClose(func() { _ = session.Close() }) // its error says how the server ended
			go func() {
				_ = session.Wait()
				c.end()
			}()
		}
		return session, err
	})
	return err
}

// probeFor has server/discover fail after wait, on which the SDK sends initialize.
func (c *connection) probeFor(wait time.Duration) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != "server/discover" {
				return next(ctx, method, request)
			}
			ctx, cancel := context.WithTimeout(ctx, wait)
			defer cancel()
			result, err := next(ctx, method, request)
			c.unprobed.Store(errors.Is(err, context.DeadlineExceeded))
			return result, err
		}
	}
}

// ownedTransport ties what a transport opens to its owner's life, rather than
// to the time allowed for connecting.
type ownedTransport struct {
	mcp.Transport
	owner *connection
}

func (t ownedTransport) Connect(context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(t.owner.life)
	if err == nil {
		t.owner.onClose(func() { _ = conn.Close() })
	}
	return conn, err
}

// exchange returns what fn does, or returns when ctx or c ends. The SDK does not
// heed a context while it writes to a server that has stopped reading.
func exchange[T any](ctx context.Context, c *connection, fn func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var value T
	done := make(chan error, 1)
	go func() { done <- hook.Guard(func() (err error) { value, err = fn(ctx); return err }) }()
	var none T
	select {
	case err := <-done:
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case <-c.life.Done():
	}
	// A server may answer and then exit: its answer is on its way to done.
	select {
	case err := <-done:
		return value, err
	case <-time.After(attemptGap):
		return none, errConnectionEnded
	}
}

// serverError returns the error that the server answered with, if err is one.
func serverError(err error) *jsonrpc.Error {
	e, ok := errors.AsType[*jsonrpc.Error](err)
	// The SDK gives two failures of its own the same type.
	if !ok || errors.Is(err, mcp.ErrConnectionClosed) || e.Code == -32005 && e.Message == "rejected by transport" ||
		e.Code == -32004 && e.Message == "connection is closing" {
		return nil
	}
	return e
}
