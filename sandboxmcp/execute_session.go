package sandboxmcp

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

const (
	maxSessionName = 64
	// maxSessionNames bounds the names of one client. Admission does not, since a name outlasts
	// a Session that has given way.
	maxSessionNames = 1024
)

// A clientID is who owns a session or a waiting run: the user of a token or, failing that, a
// connection. It is zero on stateless HTTP with no token.
type clientID struct {
	user       string
	connection *mcp.ServerSession
}

func clientOf(req *mcp.CallToolRequest) clientID {
	switch x := req.Extra; {
	case x != nil && x.TokenInfo != nil && x.TokenInfo.UserID != "":
		return clientID{user: x.TokenInfo.UserID}
	case x != nil && x.Header != nil && req.Session.ID() == "":
		return clientID{}
	}
	return clientID{connection: req.Session}
}

// namedSessions finds clients' Sessions by name. Admission bounds and ends them.
type namedSessions struct {
	idle time.Duration

	mu     sync.Mutex
	byName map[sessionKey]*namedSession
}

type sessionKey struct {
	client clientID
	name   string
}

type namedSession struct {
	open  func() (*sandbox.Session, error) // starts it once
	users int
	used  time.Time
}

// A runSession is what a result says of its session.
type runSession struct {
	New   bool `json:"new"`
	Ended bool `json:"ended,omitempty"`
}

// run runs code in the named Session, which it starts in sb if there is none. A Session that
// turns out to have ended is reported and forgotten, and the code is not tried in another.
func (n *namedSessions) run(ctx context.Context, sb *sandbox.Sandbox, key sessionKey, code string, opts []sandbox.RunOption) (*sandbox.Result, *runSession, error) {
	n.mu.Lock()
	expired := func(_ sessionKey, s *namedSession) bool { return s.users == 0 && time.Since(s.used) > n.idle }
	named := n.byName[key]
	if named == nil || expired(key, named) {
		maps.DeleteFunc(n.byName, expired)
		endOldest := n.makeRoom(key.client)
		named = &namedSession{open: sync.OnceValues(func() (*sandbox.Session, error) {
			endOldest()
			return sb.NewSession(ctx, sandbox.WithCaller(key.client.user))
		})}
		n.byName[key] = named
	}
	named.users++
	state := &runSession{New: named.used.IsZero()}
	n.mu.Unlock()

	res := new(sandbox.Result)
	session, err := named.open()
	if err == nil {
		res, err = session.Run(ctx, code, opts...)
	}
	for _, fatal := range []error{sandbox.ErrClosed, sandbox.ErrTimeout, sandbox.ErrMemory, sandbox.ErrInternal} {
		state.Ended = state.Ended || session == nil || errors.Is(err, fatal)
	}
	if state.Ended && session != nil {
		_ = session.Close() // it cannot fail
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	named.users, named.used = named.users-1, time.Now()
	if state.Ended && n.byName[key] == named {
		delete(n.byName, key)
	}
	return res, state, err
}

// makeRoom forgets the idle name that a client at its limit has used least recently. n.mu is held.
// end, which waits for a process, is for when it is not.
func (n *namedSessions) makeRoom(client clientID) (end func()) {
	var oldest *namedSession
	count, name := 0, ""
	for key, named := range n.byName {
		if key.client != client {
			continue
		}
		if count++; named.users == 0 && (oldest == nil || named.used.Before(oldest.used)) {
			oldest, name = named, key.name
		}
	}
	if count < maxSessionNames || oldest == nil {
		return func() {}
	}
	delete(n.byName, sessionKey{client, name})
	return func() {
		if session, err := oldest.open(); err == nil {
			_ = session.Close() // it cannot fail
		}
	}
}
