package sandboxmcp

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/approval"
)

// From this version of the protocol a server sends no requests. It returns its questions as a
// result, and the client calls again with the answers.
const firstWithRoundTrips = "2026-07-28"

// An execution is one run of a script, which may span several requests.
type execution struct {
	call   executeCall
	client clientID
	canAsk bool               // the client can show its user a form
	direct *mcp.ServerSession // set if questions are sent as requests

	questions chan question // for whichever request attends to the run
	latest    latestLine    // nil unless the client wants progress
	cancel    context.CancelFunc
	done      chan struct{}
	report    runReport           // set before done is closed, like asking
	asking    *mcp.CallToolResult // stands in for the report of an attempt that was suspended

	journal string                       // its name in the state folder, if the run has one
	earlier runReport                    // what its earlier attempts did
	answers map[string]*mcp.ElicitResult // to the last attempt's questions

	mu        sync.Mutex
	suspended mcp.InputRequestMap // this attempt's questions
	reached   map[string]bool     // the keys of the calls that may have had an effect
}

type executionKey struct{}

// A question waits in this process for its answer.
type question struct {
	id     string
	params *mcp.ElicitParams
	answer chan *mcp.ElicitResult // has room for one; closed if the question cannot be put
}

func newExecution(req *mcp.CallToolRequest, call executeCall) *execution {
	e := &execution{
		call: call, client: clientOf(req), questions: make(chan question), done: make(chan struct{}),
		suspended: mcp.InputRequestMap{}, reached: map[string]bool{},
	}
	if c := req.ClientCapabilities(); c != nil && c.Elicitation != nil {
		e.canAsk = c.Elicitation.Form != nil || c.Elicitation.URL == nil // naming neither mode means forms
	}
	if req.ProtocolVersion() < firstWithRoundTrips {
		e.direct = req.Session
	}
	if req.Params.GetProgressToken() != nil {
		e.latest = make(latestLine, 1)
	}
	return e
}

// approve decides on a call that ServerOptions.Ask matches.
func (s *Server) approve(ctx context.Context, call sandbox.ToolCall) error {
	e, ok := ctx.Value(executionKey{}).(*execution)
	if !ok || !e.canAsk {
		return approval.Denial("it needs the user's approval, and this client cannot ask for it: " +
			"that takes MCP elicitation and, over stateless HTTP, protocol " + firstWithRoundTrips)
	}
	text, err := approval.Question(call, s.secrets)
	if err != nil {
		return err
	}
	params := &mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
	var answer *mcp.ElicitResult
	if e.journal != "" {
		answer, err = e.answerOrSuspend(call, params)
	} else if answer, err = e.elicit(ctx, params); err != nil && ctx.Err() == nil {
		err = errors.Join(approval.Denial("the user could not be asked"), err)
	}
	switch {
	case err != nil:
		return err
	case answer.Action == "accept":
		return nil
	case answer.Action == "decline":
		return approval.Denial("the user declined")
	}
	return approval.Denial("the user gave no answer")
}

// relayFor passes on what upstreams say during e's calls. A question of theirs cannot wait in a
// journal, since the call that asks it is under way.
func (s *Server) relayFor(e *execution) relay {
	r := relay{client: e.client}
	if e.canAsk {
		r.elicit = func(ctx context.Context, asked *mcp.ElicitParams) (*mcp.ElicitResult, error) {
			form, err := json.Marshal(asked.RequestedSchema)
			if err != nil {
				return nil, err
			}
			params := &mcp.ElicitParams{Mode: "form"}
			params.Message, _ = s.relayed.Text(asked.Message)
			if form, _ = s.relayed.TextInJSON(form); asked.RequestedSchema != nil {
				params.RequestedSchema = json.RawMessage(form)
			}
			return e.elicit(ctx, params)
		}
	}
	if e.latest != nil {
		r.progress = func(line string) {
			line, _ = s.relayed.Text(line)
			_, _ = e.latest.Write([]byte(line)) // it cannot fail
		}
	}
	return r
}

// answerOrSuspend knows a question by its call's key and argument, so an answer fits no other call.
func (e *execution) answerOrSuspend(call sandbox.ToolCall, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", call.Key, call.Name, []byte(call.Input))))
	if answer := e.answers[id]; answer != nil {
		return answer, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.suspended[id] = params
	return nil, sandbox.ErrSuspended
}

// elicit puts a question to the user while the run stays alive.
func (e *execution) elicit(ctx context.Context, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	if e.direct != nil {
		return e.direct.Elicit(ctx, params)
	}
	q := question{rand.Text(), params, make(chan *mcp.ElicitResult, 1)}
	select {
	case e.questions <- q:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case answer, ok := <-q.answer:
		if !ok {
			return nil, errTooManyWaiting
		}
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answerTo takes anything but an answer for a dismissal.
func answerTo(id string, responses mcp.InputResponseMap) *mcp.ElicitResult {
	if answer, ok := responses[id].(*mcp.ElicitResult); ok && answer != nil {
		return answer
	}
	return &mcp.ElicitResult{Action: "cancel"}
}
