package sandboxmcp

// This file is how a run waits for answers between two requests: alive in this process, or as
// a journal in the state folder. Either is taken, once, by the request that brings its ticket.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
)

const (
	// maxWaiting bounds one client's runs in each of the two places.
	maxWaiting = 64
	// maxCarried bounds what a ticket keeps of earlier attempts' output, denials and effects.
	maxCarried = 16 << 10

	resumeHint = "This request approved nothing. Earlier calls of the script may have had their effect, so check before running it again."
)

var (
	errTooManyWaiting = fmt.Errorf("%d runs of this client wait for answers already", maxWaiting)
	errSpent          = errors.New("the request state has been used already, or its run waits in another server process")
)

type parkedRuns struct {
	mu   sync.Mutex
	runs map[string]*parkedRun
}

type parkedRun struct {
	*execution
	asked  []question
	expiry *time.Timer
}

// add keeps e for a time, after which it is killed.
func (p *parkedRuns) add(e *execution, asked []question, wait time.Duration) (id string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	count := 0
	for _, other := range p.runs {
		if other.client == e.client {
			count++
		}
	}
	if count >= maxWaiting {
		return "", false
	}
	id = rand.Text()
	p.runs[id] = &parkedRun{e, asked, time.AfterFunc(wait, func() {
		if p.take(id, e.client) != nil {
			e.cancel()
		}
	})}
	return id, true
}

func (p *parkedRuns) take(id string, client clientID) *parkedRun {
	p.mu.Lock()
	defer p.mu.Unlock()
	run := p.runs[id]
	if run == nil || run.client != client {
		return nil
	}
	delete(p.runs, id)
	run.expiry.Stop()
	return run
}

func (p *parkedRuns) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, run := range p.runs {
		run.expiry.Stop()
		run.cancel()
		<-run.done
	}
	clear(p.runs)
}

// park returns first, and any other question that is ready. It returns nil if it has refused them.
func (s *Server) park(e *execution, first question) *mcp.CallToolResult {
	asked, requests := []question{first}, mcp.InputRequestMap{first.id: first.params}
	for more := true; more; {
		select {
		case q := <-e.questions:
			asked, requests[q.id] = append(asked, q), q.params
		default:
			more = false
		}
	}
	id, ok := s.parked.add(e, asked, s.approvalWait)
	if !ok {
		for _, q := range asked {
			close(q.answer)
		}
		return nil
	}
	return s.inputRequired(e, ticket{Parked: id}, requests)
}

// settleJournal leaves the journal for any replica if the attempt ended with questions, and removes it otherwise.
func (s *Server) settleJournal(ctx context.Context, e *execution) {
	e.mu.Lock()
	requests, r := maps.Clone(e.suspended), e.report
	e.mu.Unlock()
	if r.Error != nil && r.Error.Kind == string(sandbox.ErrSuspended) && len(requests) > 0 {
		carried, err := runReport{Stdout: r.Stdout, Stderr: r.Stderr, Denials: r.Denials, Effects: r.Effects, Cut: r.Cut}.fit(maxCarried)
		if err == nil {
			err = s.state.shelve(e.client, e.journal)
		}
		if err == nil {
			e.asking = s.inputRequired(e, ticket{Journal: e.journal, Asked: slices.Collect(maps.Keys(requests)), Earlier: carried}, requests)
			return
		} else if !errors.Is(err, errTooManyWaiting) {
			err = &sandbox.Error{Kind: sandbox.ErrJournal, Message: err.Error()}
		}
		e.report.Error = s.stateFailure(ctx, err)
	}
	_ = os.Remove(s.state.path(e.client, e.journal, running)) // there may be none, and sweep takes what is left
}

func (s *Server) stateFailure(ctx context.Context, err error) *runFailure {
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		return s.explain(ctx, failure, "")
	}
	return &runFailure{Kind: "approval", Message: err.Error(), Hint: resumeHint}
}

func (s *Server) inputRequired(e *execution, t ticket, requests mcp.InputRequestMap) *mcp.CallToolResult {
	t.Expires = time.Now().Add(s.approvalWait)
	return &mcp.CallToolResult{InputRequests: requests, RequestState: s.sealer.seal(t, e.client, e.call)}
}

// resume gives a request's answers to the run that asked, and returns that run.
func (s *Server) resume(ctx context.Context, req *mcp.CallToolRequest, call executeCall) (*execution, error) {
	t, err := s.sealer.open(req.Params.RequestState, clientOf(req), call)
	if err != nil {
		return nil, err
	}
	if t.Journal == "" {
		run := s.parked.take(t.Parked, clientOf(req))
		if run == nil {
			return nil, errSpent
		}
		for _, q := range run.asked {
			q.answer <- answerTo(q.id, req.Params.InputResponses)
		}
		return run.execution, nil
	}
	e := newExecution(req, call)
	if e.earlier, err = t.earlier(); err != nil {
		return nil, err
	}
	if e.journal, err = s.state.claim(e.client, t.Journal); err != nil {
		return nil, err
	}
	e.answers = map[string]*mcp.ElicitResult{}
	for _, id := range t.Asked {
		e.answers[id] = answerTo(id, req.Params.InputResponses)
	}
	s.start(ctx, e)
	return e, nil
}
