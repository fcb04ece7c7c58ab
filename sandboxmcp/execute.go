package sandboxmcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
)

// execute reports every failure as a result, which the model sees, and none as a
// protocol error, which it may not.
func (s *Server) execute(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, err := s.readCall(req.Params.Arguments, s.toolset().tools)
	if err == nil && call.Session != nil && clientOf(req) == (clientID{}) {
		err = errors.New(`"session" cannot be used here, since this server cannot tell its clients apart`)
	}
	if err != nil {
		return runReport{Error: &runFailure{Kind: "arguments", Message: err.Error()}}.result(s.maxResult)
	}
	if req.Params.RequestState != "" {
		e, err := s.resume(ctx, req, call)
		if err != nil {
			return runReport{Error: s.stateFailure(ctx, err)}.result(s.maxResult)
		}
		return s.attend(ctx, req, e)
	}
	e := newExecution(req, call)
	mayAsk := call.Tools == nil || slices.ContainsFunc(s.toolset().tools.Subset(call.Tools).Names(), s.ask.Match)
	if s.state != nil && mayAsk && e.canAsk && e.direct == nil && e.client.connection == nil && call.Session == nil {
		e.journal = rand.Text()
	}
	s.start(ctx, e)
	return s.attend(ctx, req, e)
}

// start begins a run. It is ended by the request that attends to it, or by its expiry while parked.
func (s *Server) start(ctx context.Context, e *execution) {
	ctx, e.cancel = context.WithCancel(context.WithValue(context.WithoutCancel(ctx), executionKey{}, e))
	go func() {
		defer close(e.done)
		defer e.cancel()
		e.report = s.run(ctx, e)
		if e.journal != "" {
			s.settleJournal(ctx, e)
		}
	}()
}

// attend waits until the run has a result, or a question.
func (s *Server) attend(ctx context.Context, req *mcp.CallToolRequest, e *execution) (*mcp.CallToolResult, error) {
	if token := req.Params.GetProgressToken(); token != nil {
		defer startProgress(ctx, req.Session, token, e.latest).stop()
	}
	defer context.AfterFunc(ctx, e.cancel)()
	for {
		select {
		case q := <-e.questions:
			if asking := s.park(e, q); asking != nil {
				return asking, nil
			}
		case <-e.done:
			if e.asking != nil {
				return e.asking, nil
			}
			return e.report.result(s.maxResult)
		}
	}
}

func (s *Server) run(ctx context.Context, e *execution) runReport {
	ctx = withRelay(ctx, s.relayFor(e))
	opts := append(e.call.options(), sandbox.WithCaller(e.client.user))
	if e.latest != nil {
		opts = append(opts, sandbox.WithOutput(e.latest, e.latest))
	}
	if e.journal != "" {
		opts = append(opts, sandbox.WithJournal(sandbox.FileJournal(s.state.path(e.client, e.journal, running))))
	}
	var (
		res     *sandbox.Result
		session *runSession
		err     error
	)
	if sb, code := s.Sandbox(), *e.call.Code; e.call.Session == nil {
		res, err = sb.Run(ctx, code, opts...)
	} else {
		res, session, err = s.sessions.run(ctx, sb, sessionKey{e.client, *e.call.Session}, code, opts)
	}
	report := newRunReport(res, e.earlier)
	report.Session = session
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		report.Value, report.Error = nil, s.explain(ctx, failure, *e.call.Code)
		report.Effects = slices.Concat(e.earlier.Effects, e.effects(res.Calls))
		if e.answers != nil && slices.Contains([]sandbox.Kind{sandbox.ErrBusy, sandbox.ErrConfig, sandbox.ErrIsolation}, failure.Kind) {
			report.Error.Hint = resumeHint // this attempt did nothing, but the earlier ones did
		}
	}
	return report
}

// An executeCall is the arguments of execute, which can only narrow the policy.
type executeCall struct {
	Code, Session *string
	Input         json.RawMessage // never decoded, so that integers keep their digits
	TimeoutMS     *float64
	Tools         []string
}

func (s *Server) readCall(arguments json.RawMessage, set *tools.Set) (c executeCall, _ error) {
	err := decodeParameters(arguments, parameter{"code", "a string", &c.Code}, parameter{"input", "JSON", &c.Input},
		parameter{"timeout_ms", "a number", &c.TimeoutMS}, parameter{"tools", "an array of tool names", &c.Tools},
		parameter{"session", "a string", &c.Session})
	switch {
	case err != nil:
		return c, err
	case c.Code == nil:
		return c, errors.New(`"code" is required`)
	case c.Session != nil && (*c.Session == "" || utf8.RuneCountInString(*c.Session) > maxSessionName):
		return c, fmt.Errorf(`"session" must have 1 to %d characters; omit it to keep nothing`, maxSessionName)
	}
	if c.TimeoutMS != nil {
		ms, most := *c.TimeoutMS, s.limits.Timeout.Milliseconds()
		if ms < 1 || ms > float64(most) || ms != math.Trunc(ms) {
			return c, fmt.Errorf(`"timeout_ms" is %s; it must be a whole number from 1 to %d, the server's limit`,
				strconv.FormatFloat(ms, 'g', 12, 64), most)
		}
	}
	for _, name := range c.Tools {
		if set.Has(name) {
			continue
		}
		hint := "search_tools finds the names"
		if near := set.Near(name); len(near) > 0 {
			hint = "did you mean " + strings.Join(near, " or ") + "?"
		}
		return c, fmt.Errorf(`"tools" names %.80q, which is not a tool; %s`, name, hint)
	}
	return c, nil
}

func (c executeCall) options() (opts []sandbox.RunOption) {
	if c.Input != nil {
		opts = append(opts, sandbox.WithInput(c.Input))
	}
	if c.TimeoutMS != nil {
		opts = append(opts, sandbox.WithLimits(sandbox.Limits{Timeout: time.Duration(*c.TimeoutMS) * time.Millisecond}))
	}
	if c.Tools != nil {
		opts = append(opts, sandbox.WithTools(c.Tools...))
	}
	return opts
}

// A parameter is one key of a tool's arguments.
type parameter struct {
	name, kind string
	into       any
}

// decodeParameters matches keys exactly, which encoding/json would not: a
// mistyped "tools" that was ignored would grant every tool.
func decodeParameters(arguments json.RawMessage, parameters ...parameter) error {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments must be an object")
	}
	var known []string
	for _, p := range parameters {
		if text, ok := given[p.name]; ok && json.Unmarshal(text, p.into) != nil {
			return fmt.Errorf("%q must be %s", p.name, p.kind)
		}
		delete(given, p.name)
		known = append(known, p.name)
	}
	if len(given) > 0 {
		return fmt.Errorf("there is no argument %.40q; the arguments are: %s", slices.Min(slices.Collect(maps.Keys(given))), strings.Join(known, ", "))
	}
	return nil
}
