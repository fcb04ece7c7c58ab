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
	publish func(list []sandbox.Tool, instructions string)
	tried   func(error) // is told how each attempt to connect ended
	leases  chan lease
	wanted  chan chan<- lease // from calls that found no connection
	given   givenLinks

	offers   map[string]offer // by the server's name for the tool; replaced, never changed
	told     string           // the instructions as last published
	listed   time.Time
	greeting greeting
	closing  sync.WaitGroup
}

// A lease is a connection and what it offers, or why there is none.
type lease struct {
	conn   *connection
	offers map[string]offer
	err    error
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
	l.tried(err)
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
		l.tried(err)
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

func bounded(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d, fmt.Errorf("no answer within %v: %w", d, context.DeadlineExceeded))
}

func (l *link) connect(ctx context.Context) (*connection, []error, error) {
	ctx, cancel := bounded(ctx, l.Timeout)
	defer cancel()
	for retried := false; ; retried = true {
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		conn, step := newConnection(l.life), "connecting"
		err := conn.open(ctx, l.Upstream, l.stderr, l.greeting)
		opened := err == nil
		if opened {
			step = "listing tools"
			var problems []error
			if problems, err = l.list(ctx, conn); err == nil {
				return conn, problems, nil
			}
		}
		again := !opened
		switch {
		case opened:
		case conn.unprobed.Load() && serverError(err) != nil:
			l.greeting = awaitDiscover // it is a newer server, which was slow to start
		case conn.process == nil:
			again = false
		case l.greeting == onlyInitialize:
			l.greeting = probeDiscover
		default:
			l.greeting = onlyInitialize // some older programs exit or fall silent unless it comes first
		}
		err = fmt.Errorf("%s: %w%s", step, err, conn.lastWords(ctx, l.Upstream))
		l.closing.Go(conn.close)
		if !again || retried || ctx.Err() != nil {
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
		tools[i].Call = l.caller(o)
	}
	told := l.instructions(conn.session.InitializeResult())
	if len(byName)+len(l.offers) > 0 && (told != l.told || !reflect.DeepEqual(byName, l.offers)) {
		l.offers, l.told = byName, told
		l.publish(tools, told)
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
			ctx, cancel := bounded(l.life, l.Timeout)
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
	ctx, cancel := bounded(l.life, min(l.Timeout, maxProbe))
	defer cancel()
	_, err := exchange(ctx, conn, func(ctx context.Context) (*mcp.ListToolsResult, error) {
		return conn.session.ListTools(ctx, &mcp.ListToolsParams{})
	})
	return err == nil || serverError(err) != nil
}
