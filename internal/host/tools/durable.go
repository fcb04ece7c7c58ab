package tools

import (
	"errors"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/wire"
)

func (s *Service) key(c *wire.Call) string {
	if s.Key == nil {
		return ""
	}
	return s.Key(c)
}

func (s *Service) suspends(err error) bool { return err != nil && s.Suspends != nil && s.Suspends(err) }

func suspended(t *tool, cause error, durable bool) outcome {
	if !durable {
		o := refused(CodeNotApproved, "", "the call of "+t.name+" has to wait, and this run cannot be suspended", "Only a run with a journal can wait. See WithJournal.")
		o.err = errors.Join(o.err, cause)
		return o
	}
	o := failed(cause, wire.Fault{Code: CodeSuspended})
	o.Suspended = true
	return o
}

func isCall(q *wire.ToolRequest) bool {
	return q.Op == wire.CallTool || q.Op == wire.CallToolOversized || q.Op == wire.CallToolRaw
}

// Describe implements broker.Durable. It goes by what the tool is today.
func (s *Service) Describe(c *wire.Call) broker.Description {
	var q wire.ToolRequest
	if wire.Unmarshal(c.Args, &q) != nil || !isCall(&q) {
		return broker.Description{Op: "lookup", Target: q.Text}
	}
	d := broker.Description{Op: "call", Target: q.Text, Effect: broker.Once, Gated: true}
	if t := s.Tools.find(q.Text); t != nil && t.readOnly {
		d.Effect = broker.NoEffect
	} else if t != nil && t.idempotent {
		d.Effect = broker.Repeatable
	}
	return d
}

// Resume implements broker.Durable. The call goes into Records, and is not reported again.
func (s *Service) Resume(c *wire.Call, recorded broker.Answer, _ broker.Resumption) broker.Task {
	var q wire.ToolRequest
	switch _ = wire.Unmarshal(c.Args, &q); {
	case q.Op == wire.ListTools && !s.listed:
		s.listed = true
	case !isCall(&q):
		s.lookups++
	case recorded.Fault.Code == CodeLimit && recorded.Fault.Denied:
	case recorded.Fault.Code == CodeUnknown && recorded.Fault.Denied:
		s.calls++
	default:
		s.calls++
		o, input := outcome{Answer: recorded}, c.Body
		if t := s.Tools.find(q.Text); t != nil {
			if q.Text = t.name; len(input) == 0 && q.Op != wire.CallToolOversized {
				input = t.input.Omitted()
			}
		}
		if recorded.Fault.Code != "" {
			o.err = errors.New(recorded.Fault.Message)
		}
		if !jsontext.Valid(input) { // there was none, or it was refused unread for its size
			input = nil
		}
		s.log.end(s.log.begin(q.Text, s.key(c), input), o, func(broker.Event) {})
	}
	return nil
}
