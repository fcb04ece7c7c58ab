package sandboxmcp

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

const (
	// attemptGap is the least time between connections or listings, whatever
	// scripts and servers ask for.
	attemptGap = 100 * time.Millisecond
	// With no call waiting, the pause between attempts doubles between these.
	firstBackoff = 500 * time.Millisecond
	lastBackoff  = time.Minute
	// maxProbe is how long a server may be silent after a call was cut off.
	maxProbe = 10 * time.Second
)

var errClientClosed = errors.New("the client is closed")

// A link keeps one upstream connected. One goroutine, in run, owns its state
// and lends the connection to calls. It lends nothing while it is in doubt about
// the server, so no call is sent to a server that is about to be replaced.
type link struct {
	Upstream
	life    context.Context
	stderr  *sync.Mutex
	publish func([]sandbox.Tool)
	leases  chan lease
	wanted  chan chan<- lease // from calls that found no connection

	offers  map[string]offer // by the server's name for the tool; replaced, never changed
	listed  time.Time
	legacy  bool // skip server/discover
	closing sync.WaitGroup
}

// A lease is a connection and what it offers, or why there is none.
type lease struct {
	conn   *connection
	offers map[string]offer
	err    error
}

func newLink(life context.Context, u Upstream, stderr *sync.Mutex, publish func([]sandbox.Tool)) *link {
	return &link{
		Upstream: u, life: life, stderr: stderr, publish: publish,
		leases: make(chan lease), wanted: make(chan chan<- lease),
	}
}

// acquire returns a live connection, or the failure of an attempt to make one.
func (l *link) acquire(ctx context.Context) lease {
	next := make(chan lease, 1)
	for wanted := l.wanted; ; wanted = nil {
		var got lease
		select {
		case wanted <- next:
			continue
		case got = <-l.leases:
		case got = <-next:
		case <-ctx.Done():
			got.err = ctx.Err()
		case <-l.life.Done():
			got.err = errClientClosed
		}
		return got
	}
}

// run reports on the first attempt, which first bounds, and then keeps the
// upstream connected until the Client is closed.
func (l *link) run(first context.Context, report chan<- []error) {
	defer l.closing.Wait()
	conn, problems, err := l.connect(first)
	if err != nil {
		problems = []error{err}
	}
	report <- problems
	for backoff := firstBackoff; ; backoff = min(2*backoff, lastBackoff) {
		began := time.Now()
		if conn != nil {
			l.lend(conn)
			// Wait for it: a server's successor may need its locks and ports.
			conn.close()
		}
		if time.Since(began) > lastBackoff {
			backoff = firstBackoff
		}
		var waiting []chan<- lease
		select {
		case <-l.life.Done():
			return
		case <-time.After(backoff):
		case call := <-l.wanted:
			waiting = append(waiting, call)
			l.pause(time.Until(began.Add(attemptGap)))
		}
		conn, _, err = l.connect(l.life)
		for _, call := range append(waiting, l.queued()...) {
			call <- lease{conn, l.offers, err}
		}
	}
}

// queued takes the calls that came during an attempt, so that they share its outcome.
func (l *link) queued() (calls []chan<- lease) {
	for {
		select {
		case call := <-l.wanted:
			calls = append(calls, call)
		default:
			return calls
		}
	}
}

func (l *link) pause(d time.Duration) {
	select {
	case <-l.life.Done():
	case <-time.After(d):
	}
}

func (l *link) bounded(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d, fmt.Errorf("no answer within %v: %w", d, context.DeadlineExceeded))
}

func (l *link) connect(ctx context.Context) (*connection, []error, error) {
	ctx, cancel := l.bounded(ctx, l.Timeout)
	defer cancel()
	for retried := false; ; retried = true {
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		conn, step := newConnection(l.life), "connecting"
		err := conn.open(ctx, l.Upstream, l.stderr, l.legacy)
		opened := err == nil
		if opened {
			step = "listing tools"
			var problems []error
			if problems, err = l.list(ctx, conn); err == nil {
				return conn, problems, nil
			}
		}
		// Some older programs exit or fall silent unless initialize comes first.
		older := !opened && conn.process != nil
		if older {
			l.legacy = !l.legacy
		}
		err = fmt.Errorf("%s: %w%s", step, err, conn.lastWords(ctx, l.Upstream))
		l.closing.Go(conn.close)
		if !older || retried || ctx.Err() != nil {
			return nil, nil, l.discreet(err)
		}
	}
}

// list asks for the tools, and publishes them if they have changed.
func (l *link) list(ctx context.Context, conn *connection) (problems []error, err error) {
	defer func() { l.listed = time.Now() }()
	listed, problems, err := conn.listTools(ctx, l.Upstream)
	if err != nil {
		return nil, err
	}
	offers, rejected := makeOffers(l.Upstream, listed)
	tools, byName := make([]sandbox.Tool, len(offers)), make(map[string]offer, len(offers))
	for i, o := range offers {
		byName[o.name], tools[i] = o, o.tool
		tools[i].Call = l.caller(o.name, o.tool.ReadOnly, o.urlFields)
	}
	if len(byName)+len(l.offers) > 0 && !reflect.DeepEqual(byName, l.offers) {
		l.offers = byName
		l.publish(tools)
	}
	return append(problems, rejected...), nil
}

// lend gives conn to calls until it is dead or deaf.
func (l *link) lend(conn *connection) {
	var relist <-chan time.Time
	backoff := firstBackoff
	for conn.life.Err() == nil {
		if conn.doubted.Swap(false) && !l.answers(conn) {
			return
		}
		select {
		case l.leases <- lease{conn: conn, offers: l.offers}:
		case <-conn.life.Done():
		case <-conn.wake:
			if conn.changed.Swap(false) && relist == nil {
				relist = time.After(time.Until(l.listed.Add(attemptGap)))
			}
		case <-relist:
			ctx, cancel := l.bounded(l.life, l.Timeout)
			_, err := l.list(ctx, conn)
			cancel()
			if err == nil {
				relist, backoff = nil, firstBackoff
			} else { // the old list stands meanwhile
				relist, backoff = time.After(backoff), min(2*backoff, lastBackoff)
				conn.doubt()
			}
		}
	}
}

// answers reports whether the server still replies, if only with an error. It
// asks for tools because ping is not in every version of the protocol.
func (l *link) answers(conn *connection) bool {
	ctx, cancel := l.bounded(l.life, min(l.Timeout, maxProbe))
	defer cancel()
	_, err := exchange(ctx, conn, func(ctx context.Context) (*mcp.ListToolsResult, error) {
		return conn.session.ListTools(ctx, &mcp.ListToolsParams{})
	})
	return err == nil || serverError(err) != nil
}
