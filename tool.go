package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// A Tool is a Go function that scripts may call. [NewTool] makes one from a
// typed function.
type Tool struct {
	// Name is ASCII letters, digits, _, $ and -, in parts joined by dots. A script
	// calls "crm.find-user" as tools.crm["find-user"] or tools.crm.find_user.
	Name string
	// Description is for whoever writes the script.
	Description string
	// InputSchema is the JSON Schema that the argument must match before Approve
	// or Call sees it. Nil allows any value.
	InputSchema json.RawMessage
	// OutputSchema describes the reply to whoever writes the script. Replies are
	// not checked against it.
	OutputSchema json.RawMessage
	// ReadOnly lets the tool run without Config.Approve.
	ReadOnly bool
	// Call is given the script's argument, and returns JSON; an empty reply is
	// null. It may be called from many goroutines at once, and should return when
	// its context ends. The script sees the text of an error only if it is a
	// [ToolError].
	Call func(context.Context, json.RawMessage) (json.RawMessage, error)

	typed               bool
	inputErr, outputErr error // why NewTool left a schema nil
}

// NewTool returns a Tool that decodes its argument and encodes its reply with
// encoding/json, and whose schemas describe In and Out.
//
// A struct's field is required unless it is a pointer or is tagged omitempty or
// omitzero, and its jsonschema tag is its description. Unknown fields are
// refused. An integer that a float64 would change goes into an interface as a
// [json.Number]. A type with no JSON form makes the Config invalid.
func NewTool[In, Out any](name, description string, fn func(context.Context, In) (Out, error)) Tool {
	t := Tool{Name: name, Description: description, typed: true}
	t.InputSchema, t.inputErr = schema.ForInput(reflect.TypeFor[In]())
	t.OutputSchema, t.outputErr = schema.ForOutput(reflect.TypeFor[Out]())
	if fn == nil {
		return t
	}
	t.Call = func(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := schema.Decode(input, &in); err != nil {
			return nil, &ToolError{Code: tools.CodeArguments, Message: name + ": " + err.Error()}
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		return schema.Marshal(&out)
	}
	return t
}

// A ToolError is an error whose text is meant for the script. A tool or
// Config.Approve may return one, or a pointer to one, wrapped or not. Other
// errors and panics read "tool failed", and their cause is in Result.Calls.
type ToolError struct {
	// Code and Message become the code and the message of the error that the
	// script catches. An empty Code is ERR_TOOL_FAILED.
	Code, Message string
}

// Error returns the message, after the code if there is one.
func (e ToolError) Error() string {
	if e.Code == "" {
		return e.Message
	}
	return e.Code + ": " + e.Message
}

func shownToolError(err error) (code, message string, ok bool) {
	if e, ok := errors.AsType[*ToolError](err); ok && e != nil {
		return e.Code, e.Message, true
	}
	e, ok := errors.AsType[ToolError](err)
	return e.Code, e.Message, ok
}

// A ToolCall is one call of a Tool.
//
// Result.Calls holds the first 10,000 calls of granted tools, including those
// that were invalid, not approved, or cut off by the end of the run. It keeps
// 4 MiB of inputs, after which Input is nil, and 1 MiB of errors, after which a
// long Err is replaced by its first 256 bytes.
type ToolCall struct {
	// Name is the Tool's Name, however the script spelt it.
	Name string
	// Input is the argument, as JSON.
	Input json.RawMessage
	// Err is why the call failed, or nil. For a call that the end of the run cut
	// off, it matches [context.Canceled]. Config.Approve is given neither Err nor Duration.
	Err error
	// Duration is the time from request to answer, with the wait for Approve.
	Duration time.Duration
}

// WithTools grants the run only the named tools; no names grants none. Given
// twice, it grants the tools that both name. A name that is not in Config.Tools
// is an [ErrConfig].
func WithTools(names ...string) RunOption {
	names = slices.Clone(names)
	return func(o *options) {
		for _, name := range names {
			if !o.policy.tools.set.Has(name) {
				o.problems.addf("WithTools names %.80q, which is not in Config.Tools", name)
			}
		}
		o.tools.set = o.grantedTools().Subset(names)
	}
}

// Declarations returns TypeScript declarations of the named tools, or of all
// tools if there are no names, to put in a prompt. It leaves out a name that is
// not in Config.Tools, and a tool that is invalid.
func (s *Sandbox) Declarations(names ...string) string {
	set := s.policy.tools.set
	if len(names) > 0 {
		set = set.Subset(names)
	}
	return set.Declarations()
}

// toolPolicy is Config.Tools and Config.Approve, checked.
type toolPolicy struct {
	set     *tools.Set
	approve func(context.Context, ToolCall) error
}

// toolGrant is what WithTools has left of the tools. Its zero value is all of them.
type toolGrant struct{ set *tools.Set }

func (o *options) grantedTools() *tools.Set { return cmp.Or(o.tools.set, o.policy.tools.set) }

func compileTools(list []Tool, approve func(context.Context, ToolCall) error, p *problems) toolPolicy {
	definitions := make([]tools.Definition, len(list))
	for i, t := range list {
		if t.inputErr != nil && t.InputSchema == nil {
			p.addf("Tools[%d] (%.80q): NewTool cannot describe the input: %v", i, t.Name, t.inputErr)
		}
		if t.outputErr != nil && t.OutputSchema == nil {
			p.addf("Tools[%d] (%.80q): NewTool cannot describe the output: %v", i, t.Name, t.outputErr)
		}
		definitions[i] = tools.Definition{
			Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema,
			ReadOnly: t.ReadOnly, Call: t.Call, Typed: t.typed,
		}
	}
	return toolPolicy{tools.Compile(definitions, p.addf), approve}
}

func (r *run) openTools() broker.Service {
	s := &tools.Service{
		Tools: r.grantedTools(), MaxCalls: r.limits.ToolCalls, DataSize: r.limits.DataSize,
		Shown: shownToolError, Report: r.report,
	}
	if vault := r.result.vault; vault != nil {
		s.Arguments, s.Reply = vault.Restore, vault.Tokenize
	}
	if approve := r.policy.tools.approve; approve != nil {
		s.Approve = func(ctx context.Context, name string, input json.RawMessage) error {
			return r.awaitApproval(ctx, func(ctx context.Context) error {
				return hook.Call(ctx, func() error { return approve(ctx, ToolCall{Name: name, Input: input}) })
			})
		}
	}
	return toolService{s, &r.result}
}

// toolService puts a run's calls into its result.
type toolService struct {
	*tools.Service
	result *Result
}

func (s toolService) Close() int {
	count := s.Service.Close()
	for _, record := range s.Records() {
		s.result.Calls = append(s.result.Calls, ToolCall(record))
	}
	return count
}
