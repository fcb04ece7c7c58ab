package sandbox

import (
	"fmt"
	"io"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/wire"
)

// A RunOption adjusts one run. It can narrow the Config, and never widen it.
type RunOption func(*options)

// options are what a run is held to: a policy, and what RunOptions have made of it.
type options struct {
	policy         *policy
	limits         Limits
	caller         string
	tools          *tools.Set
	extension      string
	input          *any // nil if there is none
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	console        slog.Handler
	fresh          bool
	journal        Journal
	replay         bool          // of journal
	vault          *redact.Vault // nil without Redaction.PII
	sessionID      string
	problems       problems
}

func (o *options) apply(opts []RunOption) {
	for _, opt := range opts {
		if opt != nil {
			opt(o)
		}
	}
}

// forOneRun refuses the options that the runs of a Session or a Plugin cannot share.
func (o *options) forOneRun() *Error {
	switch {
	case o.journal != nil:
		return misplacedJournal()
	case o.stdin != nil:
		return &Error{Kind: ErrConfig, Message: "WithStdin is for one run or one call; give it to Session.Run or Plugin.Call"}
	}
	return nil
}

// WithCaller names who the run is for, in at most 256 bytes. Callers have their
// own rate limits and share of the queue, and never share a process.
func WithCaller(id string) RunOption {
	return func(o *options) {
		const maxCaller = 256
		if len(id) > maxCaller {
			o.problems.addf("WithCaller has an id of %d bytes; the most is %d", len(id), maxCaller)
			return
		}
		o.caller = id
	}
}

// WithInput gives the script v, encoded as JSON, as its global input. Pass a
// [encoding/json.RawMessage] for text that is JSON already.
func WithInput(v any) RunOption {
	return func(o *options) { o.input = &v }
}

// WithArgs gives the script process.argv from index 2: at most 4,096 arguments and 1 MiB.
func WithArgs(args ...string) RunOption {
	args = slices.Clone(args)
	return func(o *options) {
		const maxArgs, maxSize = 4096, 1 * mib
		if size := len(strings.Join(args, "")); len(args) > maxArgs || size > maxSize {
			o.problems.addf("WithArgs has %d arguments and %d bytes; the most is %d and %d", len(args), size, maxArgs, maxSize)
			return
		}
		o.args = args
	}
}

// WithStdin gives the script r as process.stdin, which is otherwise empty. It is read only as
// the script asks, from another goroutine, and counts against Limits.StreamSize. Run does not
// wait for a Read that blocks. Like a file, it is not searched for personal data.
// It is for one run or one call, and not for NewSession or Load.
func WithStdin(r io.Reader) RunOption {
	return func(o *options) { o.stdin = r }
}

// WithFileName says which file the code came from. Its extension, such as .js or .ts,
// settles the few things that JavaScript and TypeScript read differently.
func WithFileName(name string) RunOption {
	return func(o *options) { o.extension = path.Ext(name) }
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

// WithConsole also gives each console call to handler, as it is made and after redaction. A
// record has the call's level and time, the text as its message, and the attributes run_id,
// file, line and column. The position is as in an [Error]. Lines that are written to
// process.stdout and process.stderr are records too, and OutputSize bounds them all.
//
// Records come one at a time, from another goroutine. A slow handler holds the script up,
// and is waited for until the deadline at most.
func WithConsole(handler slog.Handler) RunOption {
	return func(o *options) { o.console = handler }
}

// WithFreshInstances, given to [Sandbox.Load], gives each call an instance that no other call
// has used. The next one is loaded when a call ends, in that call's place in [Admission].
func WithFreshInstances() RunOption {
	return func(o *options) { o.fresh = true }
}

// encodeInput returns the input as the script gets it. It means nothing if shift is stopped.
func (o *options) encodeInput(shift *share.Shift) ([]byte, *Error) {
	var input []byte
	err := hook.Guard(func() (err error) {
		input, err = schema.Marshal(*o.input)
		return err
	})
	switch {
	case err != nil:
		return nil, &Error{Kind: ErrConfig, Message: "WithInput: " + err.Error(), cause: err}
	case int64(len(input)) > o.limits.DataSize:
		return nil, sizeError("the input", len(input), "DataSize", o.limits.DataSize)
	case !shift.Spend(len(input)) || jsontext.TooDeep(input):
		return nil, &Error{Kind: ErrLimit, Message: fmt.Sprintf("the input is nested more than %d deep", wire.MaxJSONDepth)}
	case o.vault == nil:
		return input, nil
	}
	if input, err = o.vault.Tokenize(shift, input, o.limits.DataSize); err != nil {
		return nil, swollenError("the input, with tokens for its personal data,", o.limits.DataSize)
	}
	return input, nil
}
