package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/host/share"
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
	// not checked against it. One of over 256 KiB counts as nil.
	OutputSchema json.RawMessage
	// ReadOnly lets the tool run without Config.Approve.
	ReadOnly bool
	// Idempotent says that a call which was cut off may be made again, under the same
	// [RunInfo.CallKey], when its run is resumed. A ReadOnly tool is so anyway.
	Idempotent bool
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
	var lastReply atomic.Int64 // its size is the best guess at the work of encoding the next
	t.Call = func(ctx context.Context, input json.RawMessage) (reply json.RawMessage, err error) {
		var in In
		if stopped := share.Do(ctx, func(shift *share.Shift) {
			if shift.Spend(len(input)) {
				err = schema.Decode(input, &in)
			}
		}); stopped != nil {
			return nil, stopped
		} else if err != nil {
			return nil, &ToolError{Code: tools.CodeArguments, Message: name + ": " + err.Error()}
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		stopped := share.Do(ctx, func(shift *share.Shift) {
			if shift.Spend(int(lastReply.Load())) {
				reply, err = schema.Marshal(&out)
				lastReply.Store(int64(len(reply)))
			}
		})
		return reply, cmp.Or(stopped, err)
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
// long Err is replaced by its first 256 bytes. If the run's time or context ends
// before a call is redacted, its Input is nil and its Err reads "[REDACTED]".
type ToolCall struct {
	// Name is the Tool's Name, however the script spelt it.
	Name string
	// Input is the argument, as JSON.
	Input json.RawMessage
	// Err is why the call failed, or nil. For a call that the end of the run cut
	// off, it matches [context.Canceled], and for one that waits, [ErrSuspended]. Of a call in an
	// earlier attempt, only what the script was told is kept. Config.Approve is given neither Err nor Duration.
	Err error
	// Duration is the time from request to answer, with the wait for Approve.
	Duration time.Duration
	// Key is the call's [RunInfo.CallKey].
	Key string
}

// WithTools grants the run only the named tools; no names grants none. Given
// twice, it grants the tools that both name. A name that is not in Config.Tools
// is an [ErrConfig].
func WithTools(names ...string) RunOption {
	names = slices.Clone(names)
	return func(o *options) {
		for _, name := range names {
			if !o.policy.tools.Has(name) {
				o.problems.addf("WithTools names %.80q, which is not in Config.Tools", name)
			}
		}
		o.tools = o.tools.Subset(names)
	}
}

// Declarations returns TypeScript declarations of the named tools, or of all
// tools if there are no names, to put in a prompt. It leaves out a name that is
// not in Config.Tools, and a tool that is invalid.
func (s *Sandbox) Declarations(names ...string) string {
	set := s.policy.tools
	if len(names) > 0 {
		set = set.Subset(names)
	}
	return set.Declarations()
}

func compileTools(list []Tool, p *problems) *tools.Set {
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
			ReadOnly: t.ReadOnly, Idempotent: t.Idempotent, Call: t.Call, Typed: t.typed,
		}
	}
	return tools.Compile(definitions, p.addf)
}
