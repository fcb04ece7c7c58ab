package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/wire"
)

// A RunOption adjusts one run. It can narrow the Config, and never widen it.
type RunOption func(*options)

type options struct {
	policy         *policy
	limits         Limits
	caller         string
	tools          toolGrant
	input          func() ([]byte, error)
	stdout, stderr io.Writer
	problems       problems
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

// WithOutput also gives the script's output to two writers, either of which may be
// nil, as it is printed and after redaction. Writes come one at a time, from
// another goroutine. A writer that fails gets nothing more. Run waits for a slow
// one until the deadline at most, and starts no write after it has returned.
func WithOutput(stdout, stderr io.Writer) RunOption {
	return func(o *options) { o.stdout, o.stderr = stdout, stderr }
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
