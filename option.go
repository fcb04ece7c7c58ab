package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/wire"
)

// A RunOption adjusts one run. It can narrow the Config, and never widen it.
type RunOption func(*options)

type options struct {
	policy   *policy
	limits   Limits
	caller   string
	tools    toolGrant
	input    func() ([]byte, error)
	problems problems
}

// WithInput gives the script v, encoded as JSON, as its global input. Pass a
// [json.RawMessage] for text that is JSON already.
func WithInput(v any) RunOption {
	encode := func() ([]byte, error) {
		var text bytes.Buffer
		e := json.NewEncoder(&text)
		e.SetEscapeHTML(false) // which would count against DataSize
		err := hook.Guard(func() error { return e.Encode(v) })
		return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
	}
	return func(o *options) { o.input = encode }
}

// WithLimits tightens the limits. Zero fields keep the Config's value; a field
// that would allow more is an [ErrConfig].
func WithLimits(l Limits) RunOption {
	return func(o *options) { o.limits = o.limits.narrow(l, &o.problems) }
}

func (o *options) apply(opts []RunOption) *Error {
	for _, opt := range opts {
		if opt != nil {
			opt(o)
		}
	}
	return o.problems.err()
}

func (o *options) encodeInput() ([]byte, *Error) {
	if o.input == nil {
		return nil, nil
	}
	input, err := o.input()
	switch {
	case err != nil:
		return nil, &Error{Kind: ErrConfig, Message: "WithInput: " + err.Error(), cause: err}
	case int64(len(input)) > o.limits.DataSize:
		return nil, sizeError("the input", len(input), "DataSize", o.limits.DataSize)
	case jsontext.TooDeep(input):
		return nil, &Error{Kind: ErrLimit, Message: fmt.Sprintf("the input is nested more than %d deep", wire.MaxJSONDepth)}
	}
	return input, nil
}
