package sandboxmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/plaintext"
)

const (
	maxQuestions     = 16       // from one call
	maxQuestionBytes = 64 << 10 // of one question, with its form
	maxRelayedText   = 1 << 10  // of one report of progress
)

// A relay takes what an upstream says during a call to whoever runs the script.
// The text names the upstream, and has that upstream's secrets concealed; it has
// not been through Config.Redaction. Either function may be nil, and each may be
// called from many goroutines at once.
type relay struct {
	// client tells one client's calls from another's. The zero value is like no other.
	client clientID
	// elicit asks the user to fill in a form. Its context ends with the call. An
	// error declines. [mcp.ServerSession.Elicit] fits.
	elicit func(context.Context, *mcp.ElicitParams) (*mcp.ElicitResult, error)
	// progress is given one line. It must not block, and may be called just after the call has ended.
	progress func(line string)
}

type (
	relayKey   struct{}
	callingKey struct{}
)

// withRelay returns the context for a run whose calls of upstreams use r.
func withRelay(ctx context.Context, r relay) context.Context {
	return context.WithValue(ctx, relayKey{}, r)
}

// A calling is one request to an upstream, until it is answered or given up.
type calling struct {
	relay
	ctx       context.Context
	token     string
	questions atomic.Int32
}

// A switchboard finds the call that a message from one connection belongs to.
type switchboard struct {
	mu    sync.Mutex
	calls map[string]*calling // by progress token
	count uint64
	// The server may still be at work on a call that was given up, and ask about it.
	abandoned   bool
	abandonedBy clientID // zero unless all such calls were one client's
}

// begin registers a call of run. Its context holds none of the run's values: the SDK
// keeps there the protocol version of a request that it serves, and would send it on.
func (s *switchboard) begin(run context.Context) (call *calling, end func(answered bool)) {
	call = &calling{}
	call.relay, _ = run.Value(relayKey{}).(relay)
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), callingKey{}, call))
	stop := context.AfterFunc(run, cancel)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count++; s.calls == nil {
		s.calls = map[string]*calling{}
	}
	call.ctx, call.token = ctx, strconv.FormatUint(s.count, 10)
	s.calls[call.token] = call
	return call, func(answered bool) {
		stop()
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.calls, call.token)
		if !answered && !s.abandoned {
			s.abandoned, s.abandonedBy = true, call.client
		} else if !answered && s.abandonedBy != call.client {
			s.abandonedBy = clientID{}
		}
	}
}

// meta asks the server for progress if someone listens. Where the protocol lets each
// request say so, it also tells the server that nobody can be asked.
func (c *calling) meta(session *mcp.ClientSession) mcp.Meta {
	meta := mcp.Meta{}
	if c.progress != nil {
		meta["progressToken"] = c.token
	}
	if c.elicit == nil && session.InitializeResult().ProtocolVersion > legacyProtocol {
		meta[mcp.MetaKeyClientCapabilities] = struct{}{}
	}
	return meta
}

// asker returns the call that a question is about, or nil if there is any doubt.
func (s *switchboard) asker(ctx context.Context) *calling {
	if call, ok := ctx.Value(callingKey{}).(*calling); ok {
		return call // the question came as that call's result
	}
	// In the older protocol a question is a request of its own, which names no call.
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if len(s.calls) == 1 && (!s.abandoned || call.client != (clientID{}) && call.client == s.abandonedBy) {
			return call
		}
	}
	return nil
}

// question passes on a form, and nothing else: no URL to open, and no metadata either way.
func (s *switchboard) question(ctx context.Context, u Upstream, asked *mcp.ElicitParams) *mcp.ElicitResult {
	declined := &mcp.ElicitResult{Action: "decline"}
	call := s.asker(ctx)
	if call == nil || call.elicit == nil || asked.Mode == "url" || call.questions.Add(1) > maxQuestions {
		return declined
	}
	form, _ := json.Marshal(asked.RequestedSchema) // it came from JSON
	if len(form)+len(asked.Message) > maxQuestionBytes {
		return declined
	}
	lines := strings.Split(u.conceal(asked.Message), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	// Indented, a line cannot pass for the start of one of our own questions.
	params := &mcp.ElicitParams{Mode: "form", Message: fmt.Sprintf("The MCP server %s asks: %s", tools.NamePart(u.Name), strings.Join(lines, "\n    "))}
	if json.Unmarshal([]byte(u.conceal(string(form))), &params.RequestedSchema) != nil {
		return declined
	}
	asking, cancel := context.WithCancel(call.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	answer, err := call.elicit(asking, params)
	if err != nil || answer == nil {
		return declined
	}
	return &mcp.ElicitResult{Action: answer.Action, Content: answer.Content}
}

func (s *switchboard) report(u Upstream, p *mcp.ProgressNotificationParams) {
	token, _ := p.ProgressToken.(string)
	s.mu.Lock()
	call := s.calls[token]
	s.mu.Unlock()
	if call == nil || call.progress == nil {
		return
	}
	line := fmt.Sprintf("%s: %.12g", tools.NamePart(u.Name), p.Progress)
	if p.Total > 0 {
		line += fmt.Sprintf("/%.12g", p.Total)
	}
	call.progress(strings.TrimSpace(line + " " + printable(plaintext.Clip(u.conceal(p.Message), maxRelayedText))))
}
