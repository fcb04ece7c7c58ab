package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// The codes of the errors that scripts see.
const (
	CodeUnknown     = "ERR_TOOL_NOT_FOUND"
	CodeLimit       = "ERR_TOOL_LIMIT"
	CodeTooLarge    = "ERR_TOOL_DATA_SIZE"
	CodeNotApproved = "ERR_TOOL_NOT_APPROVED"
	CodeArguments   = "ERR_TOOL_ARGUMENTS"
	CodeFailed      = "ERR_TOOL_FAILED"
	CodeSuspended   = "ERR_TOOL_SUSPENDED" // only the audit trail sees it
	CodeCanceled    = "ERR_TOOL_CANCELED"
)

const (
	// maxLookups bounds a run's listings, searches and descriptions.
	maxLookups = 1000
	maxMessage = 8 << 10
	maxCode    = 128
)

var errGoexit = errors.New("the tool ended its goroutine without returning")

// A Service is one run's use of a Set. Set its fields before the first call.
type Service struct {
	Tools    *Set // those that the run was granted
	MaxCalls int
	DataSize int64
	// Approve, if set, is asked before each tool that is not ReadOnly. It owns input.
	Approve func(ctx context.Context, name string, input json.RawMessage) error
	// Shown returns the code and message of an error that is meant for the script.
	Shown func(error) (code, message string, ok bool)
	// Suspends, if set, reports an error of Approve or a tool that asks to suspend the run.
	Suspends func(error) bool
	// Key gives the Record.Key of a call.
	Key func(*wire.Call) string
	// Report is told of each call and refusal, once, before it is answered.
	Report func(broker.Event)
	// Arguments, if set, rewrites an argument, which is valid JSON, before it is
	// checked. Reply, if set, rewrites a valid reply, and as a JSON string each
	// message that may repeat data. They fail rather than grow a text beyond limit.
	Arguments, Reply func(shift *share.Shift, text []byte, limit int64) ([]byte, error)

	calls, lookups int
	listed         bool
	log            log
}

// A Refusal is an error with which a tool of this module declines a call on
// grounds of policy. It counts as a denial.
type Refusal struct{ Code, Message, Hint string }

func (r *Refusal) Error() string { return r.Message }

// A Bound, in an error from Approve, names the limit for which the call got no answer.
type Bound string

func (b Bound) Error() string { return "the limit is " + string(b) }

// An outcome is an answer, and the cause of its fault.
type outcome struct {
	broker.Answer
	err error
}

func failed(cause error, fault wire.Fault) outcome {
	return outcome{broker.Answer{Reply: wire.Reply{Fault: fault}}, cause}
}

func toolFailed(cause error) outcome {
	return failed(cause, wire.Fault{Code: CodeFailed, Message: "tool failed"})
}

func cutOff() outcome {
	return failed(fmt.Errorf("the run ended before the call did: %w", context.Canceled),
		wire.Fault{Code: CodeCanceled, Message: "the call was cut off"})
}

func refused(code, limit, message, hint string) outcome {
	o := failed(errors.New(message), wire.Fault{Code: code, Message: message, Hint: hint, Denied: true})
	o.Limit = limit
	return o
}

func (o outcome) event(op, target string) broker.Event {
	return broker.Event{Service: wire.Tools, Op: op, Target: target, Fault: o.Fault, Limit: o.Limit, Bytes: int64(len(o.Body))}
}

func (o outcome) task(context.Context) broker.Answer { return o.Answer }

func (s *Service) refuse(op, target string, o outcome) broker.Task {
	s.Report(o.event(op, target))
	return o.task
}

// Call implements broker.Service.
func (s *Service) Call(c *wire.Call) (broker.Task, error) {
	var request wire.ToolRequest
	if err := wire.Unmarshal(c.Args, &request); err != nil {
		return nil, err
	}
	if len(request.Text) > wire.MaxToolText || request.Op != wire.CallTool && request.Op != wire.CallToolRaw && len(c.Body) > 0 {
		return nil, errors.New("a request for tools beyond its bounds")
	}
	switch request.Op {
	case wire.CallTool, wire.CallToolOversized, wire.CallToolRaw:
		task, err := s.call(request.Text, s.key(c), c.Body, request.Op == wire.CallToolOversized || int64(len(c.Body)) > s.DataSize)
		if err == nil && request.Op == wire.CallToolRaw {
			task = raw(task)
		}
		return task, err
	case wire.ListTools, wire.SearchTools, wire.DescribeTool, wire.DiscoverTools:
		return s.lookUp(request), nil
	}
	return nil, errors.New("an unknown request for tools")
}

// Close implements broker.Service.
func (s *Service) Close() int {
	s.log.close(s.Report)
	return s.calls
}

// Records returns the calls of granted tools, in the script's order. Call it after Close.
func (s *Service) Records() []Record { return s.log.records }

func (s *Service) call(name, key string, input []byte, oversized bool) (broker.Task, error) {
	if s.calls >= s.MaxCalls {
		return s.refuse("call", name, refused(CodeLimit, "ToolCalls",
			fmt.Sprintf("the script may make at most %d tool calls", max(s.MaxCalls, 0)),
			"Make fewer calls, or raise Limits.ToolCalls.")), nil
	}
	s.calls++
	t := s.Tools.find(name)
	switch {
	case t == nil:
		return s.refuse("call", name, s.unknown(name)), nil
	case oversized:
		o := s.tooLarge("the argument for " + t.name)
		s.log.end(s.log.begin(t.name, key, nil), o, s.Report)
		return o.task, nil
	case len(input) == 0:
		input = t.input.Omitted()
	case !jsontext.Valid(input):
		return nil, errors.New("a tool's argument that is not JSON")
	}
	entry := s.log.begin(t.name, key, input)
	return func(ctx context.Context) (answer broker.Answer) {
		o := toolFailed(errGoexit) // the broker answers for a goroutine that has ended
		defer func() {
			s.log.end(entry, o, s.Report)
			answer = o.Answer
		}()
		if err := hook.Guard(func() error { o = s.run(ctx, t, input); return nil }); err != nil {
			o = toolFailed(err)
		}
		return
	}, nil
}

// run is the only way to a tool. The schema, Approve and the tool see the same bytes.
func (s *Service) run(ctx context.Context, t *tool, input []byte) outcome {
	var unfit, err error
	stopped := share.Do(ctx, func(shift *share.Shift) {
		if s.Arguments != nil {
			if input, unfit = s.Arguments(shift, input, s.DataSize); unfit != nil {
				return
			} else if !shift.Spend(len(input)) || !jsontext.Valid(input) {
				err = errors.New("the rewritten argument is not JSON")
				return
			}
		}
		err = t.input.Check(shift, input, t.typed)
	})
	switch {
	case stopped != nil || ctx.Err() != nil:
		return cutOff()
	case unfit != nil:
		return s.tooLarge("the argument for " + t.name)
	case err != nil:
		message := s.scrub(nil, t.name+": "+err.Error()) // which is short
		return failed(errors.New(message), wire.Fault{
			Code: CodeArguments, Message: message,
			Hint: fmt.Sprintf("A tool takes one argument. getToolSchema(%q) shows what this one accepts.", t.name),
		})
	}
	commit := broker.TicketOf(ctx).Commit // nil without a journal
	if s.Approve != nil && !t.readOnly {
		if commit != nil && commit(false) != nil {
			return cutOff()
		}
		if err := s.Approve(ctx, t.name, bytes.Clone(input)); ctx.Err() != nil {
			return cutOff()
		} else if s.suspends(err) {
			return suspended(t, err, commit != nil)
		} else if err != nil {
			return s.notApproved(t, err)
		}
	}
	if commit != nil && !t.readOnly && (commit(true) != nil || ctx.Err() != nil) {
		return cutOff()
	}
	reply, err := t.call(ctx, input)
	if s.suspends(err) {
		return suspended(t, err, commit != nil)
	}
	var o outcome
	if share.Do(ctx, func(shift *share.Shift) {
		if err == nil {
			o = s.answer(shift, t, reply)
		} else {
			o = s.failure(shift, t, err)
		}
	}) != nil {
		return cutOff()
	}
	return o
}

func (s *Service) failure(shift *share.Shift, t *tool, err error) outcome {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return refused(r.Code, "", s.scrub(shift, t.name+": "+r.Message), r.Hint)
	}
	if code, message, ok := s.Shown(err); ok {
		code = strings.ToValidUTF8(plaintext.Clip(code, maxCode), "")
		return failed(err, wire.Fault{Code: cmp.Or(code, CodeFailed), Message: s.scrub(shift, message)})
	}
	return toolFailed(err)
}

// answer means nothing if shift is stopped.
func (s *Service) answer(shift *share.Shift, t *tool, reply []byte) outcome {
	if len(reply) == 0 {
		reply = []byte("null")
	}
	for rewrite := s.Reply; ; rewrite = nil {
		switch {
		case int64(len(reply)) > s.DataSize:
			return s.tooLarge("the reply of " + t.name)
		case !shift.Spend(len(reply)) || !jsontext.Valid(reply):
			return toolFailed(fmt.Errorf("the reply is not JSON in UTF-8, or is nested more than %d deep", wire.MaxJSONDepth))
		case rewrite == nil:
			return outcome{Answer: broker.Answer{Reply: wire.Reply{Body: reply}}}
		}
		var err error
		if reply, err = rewrite(shift, reply, s.DataSize); err != nil {
			return s.tooLarge("the reply of " + t.name)
		}
	}
}

// scrub passes a message through Reply, and only then cuts it, so that no cut
// hides part of a secret from Reply.
func (s *Service) scrub(shift *share.Shift, message string) string {
	if s.Reply != nil {
		text, _ := schema.Marshal(message) // cannot fail
		if text, err := s.Reply(shift, text, math.MaxInt64); err != nil || json.Unmarshal(text, &message) != nil {
			return "tool failed"
		}
	}
	return strings.Clone(strings.ToValidUTF8(plaintext.Clip(message, maxMessage), ""))
}

func (s *Service) tooLarge(what string) outcome {
	return refused(CodeTooLarge, "DataSize", fmt.Sprintf("%s is over the limit of %d bytes", what, s.DataSize),
		"Move the data in smaller pieces, or raise Limits.DataSize.")
}

func (s *Service) notApproved(t *tool, cause error) outcome {
	message := "the call of " + t.name + " was not approved"
	if _, reason, ok := s.Shown(cause); ok {
		message += ": " + s.scrub(nil, reason)
	}
	limit, _ := errors.AsType[Bound](cause)
	o := refused(CodeNotApproved, string(limit), message, "The tool did not run. Do not repeat the call unchanged.")
	o.err = fmt.Errorf("not approved: %w", cause)
	return o
}

// unknown reads the same for a tool that does not exist and one that was not granted.
func (s *Service) unknown(name string) outcome {
	message, hint := fmt.Sprintf("there is no tool named %q", name), "searchTools(query) finds the tools that this script may call."
	if len(s.Tools.tools) == 0 {
		hint = "This script has no tools."
	} else if near := s.Tools.Near(name); len(near) > 0 {
		message += "; did you mean " + strings.Join(near, " or ") + "?"
	}
	return refused(CodeUnknown, "", message, hint)
}

// description is what getToolSchema returns.
type description struct {
	Match
	ReadOnly     bool            `json:"readOnly"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
}

func (s *Service) lookUp(request wire.ToolRequest) broker.Task {
	// The first listing is free, so that spent lookups do not take the tools away.
	if request.Op == wire.ListTools && !s.listed {
		s.listed = true
	} else if s.lookups++; s.lookups > maxLookups {
		return s.refuse("lookup", "", refused(CodeLimit, "",
			fmt.Sprintf("the script may look tools up at most %d times", maxLookups),
			"Keep the results of searchTools and getToolSchema in a variable."))
	}
	t := s.Tools.find(request.Text)
	if request.Op == wire.DescribeTool && t == nil {
		return s.refuse("lookup", request.Text, s.unknown(request.Text))
	}
	return func(ctx context.Context) (answer broker.Answer) {
		if share.Do(ctx, func(shift *share.Shift) { answer = s.found(shift, request, t) }) != nil {
			return cutOff().Answer
		}
		return answer
	}
}

// found answers a lookup. Strings and checked schemas always have a JSON form.
func (s *Service) found(shift *share.Shift, request wire.ToolRequest, t *tool) (answer broker.Answer) {
	switch request.Op {
	case wire.ListTools:
		answer.Result = wire.Marshal(&wire.ToolList{Names: s.Tools.Names()})
	case wire.SearchTools:
		answer.Body, _ = schema.Marshal(s.Tools.search(shift, request.Text, MaxMatches))
	case wire.DiscoverTools:
		var fits bool
		if answer.Body, fits = s.Tools.discover(shift, request.Text, s.DataSize); !fits {
			return failed(nil, wire.Fault{
				Code: CodeTooLarge, Message: fmt.Sprintf("the list of tools is over the limit of %d bytes", s.DataSize),
				Hint: "Ask for fewer, with discoverMCPTools({search: [keyword]}) or searchTools(query).",
			}).Answer
		}
	default:
		answer.Body, _ = schema.Marshal(description{Match{t.name, t.description}, t.readOnly, t.input.JSON(), t.output.JSON()})
	}
	return answer
}
