package sandbox

// This file is what a journal adds to the life of a run: before it, in its output, and after it.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/files"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/journal"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

// lastAppend is the least time that the entry which ends an attempt is waited for.
const lastAppend = 2 * time.Second

// openJournal stands in for prepareInput. If the journal has finished, it sets the result.
func (r *run) openJournal(ctx context.Context) (finished bool, _ *Error) {
	began := time.Now()
	reading, cancel := context.WithTimeout(ctx, r.limits.Timeout)
	defer cancel()
	opened := make(chan opening, 1)
	options, project, start := r.options, r.project, r.start() // the goroutine may outlast the run
	err := hook.Call(reading, func() error {
		o, err := options.readJournal(reading, project, start)
		opened <- o
		return err
	})
	r.prepared = time.Since(began)
	if r.result.Usage.Wall = r.prepared; err != nil && reading.Err() != nil {
		return false, r.stoppedError(ctx, "its journal was read")
	} else if err != nil {
		return false, r.journalError(err)
	}
	o := <-opened
	r.vault, r.job.Input = o.vault, o.input
	if o.End != nil && !r.replay {
		return true, r.adoptEnd(o.End)
	}
	r.attempt = journal.Begin(ctx, journal.Config{
		Store: r.journal, Sealed: r.replay, Limit: r.limits.JournalSize, Vault: r.vault,
		Redact: func(text string, limit int) string { text, _ = r.policy.redactText(text, limit); return text },
		Stop:   func(cause error) { r.stop(halt{r.journalError(cause)}) },
		Left:   func() time.Duration { return r.watch.Left() },
	}, o.Record, o.start)
	start = *r.attempt.Start
	r.job.Durable, r.job.Dir, r.job.TempDir, r.job.ClockStep = r.attempt.Durable(), start.Dir, start.TempDir, max(start.ClockStep, r.limits.ClockStep)
	r.job.Args = nil
	for _, arg := range start.Args {
		r.job.Args = append(r.job.Args, string(arg))
	}
	return false, nil
}

// start describes the run, but for its input.
func (r *run) start() journal.Start {
	s := journal.Start{Dir: r.job.Dir, TempDir: r.job.TempDir, ClockStep: r.limits.ClockStep}
	s.Program = journal.Program{Code: r.code, Extension: strings.ToValidUTF8(r.extension, "?"), Project: r.project != nil, Entry: r.job.Entry, Export: r.export, PII: r.policy.pii}
	for _, arg := range r.args {
		s.Args = append(s.Args, []byte(arg))
	}
	return s
}

// An opening is a record that has been found to be this run's.
type opening struct {
	*journal.Record
	start journal.Start
	vault *redact.Vault
	input []byte // as the script gets it
}

func (o options) readJournal(ctx context.Context, project *Project, start journal.Start) (opening, error) {
	// The calls in flight when the limit was reached, and the result, come on top of it.
	record, err := journal.Read(ctx, o.journal, o.limits.JournalSize+(3*wire.MaxCalls+4)*o.limits.DataSize+3*o.limits.OutputSize+32*mib)
	if err != nil {
		return opening{}, err
	}
	encode := func() (input []byte, err error) {
		var refused *Error
		if o.input == nil {
			return nil, nil
		}
		if err := share.DoAtOnce(ctx, time.Time{}, func(shift *share.Shift) { input, refused = o.encodeInput(shift) }); err != nil || refused == nil {
			return input, err
		}
		return nil, halt{refused}
	}
	o.vault = nil // the journal has the input as it was given
	if start.Input, err = encode(); err != nil {
		return opening{}, err
	}
	if record.Start == nil && o.replay {
		return opening{}, journal.Diverged("the journal is empty, so there is nothing to replay")
	} else if record.Start != nil {
		if err := o.checkProgram(ctx, record, project, start.Program); err != nil {
			return opening{}, err
		}
		start = *record.Start
	}
	input := start.Input
	if start.PII {
		if o.vault = redact.NewVault(); !o.vault.Adopt(record.Tokens) {
			return opening{}, errors.New("its tokens for personal data are damaged")
		}
		if input != nil {
			o.input = new(any(json.RawMessage(input)))
			input, err = encode()
		}
	}
	return opening{record, start, o.vault, input}, err
}

// checkProgram refuses a run whose code or input is not the record's.
func (o options) checkProgram(ctx context.Context, record *journal.Record, project *Project, now journal.Program) error {
	then := record.Start.Program
	switch {
	case (now.Input != nil || !o.replay) && !bytes.Equal(now.Input, then.Input):
		return journal.Diverged("the input is not the journal's")
	case (now.Args != nil || !o.replay) && !slices.EqualFunc(now.Args, then.Args, bytes.Equal):
		return journal.Diverged("the arguments are not the journal's")
	case now.PII != then.PII && (now.PII || !o.replay):
		return journal.Diverged(fmt.Sprintf("the journal was made with Redaction.PII set to %v", then.PII))
	case o.replay:
		return nil
	case now.Code != then.Code || now.Extension != then.Extension || now.Project != then.Project || now.Entry != then.Entry || now.Export != then.Export:
		return journal.Diverged("the code is not the journal's")
	}
	return cmp.Or(o.checkImports(ctx, record, project), record.SkipStdin(o.stdin))
}

// checkImports asks again for all that the run has imported.
func (o options) checkImports(ctx context.Context, record *journal.Record, project *Project) error {
	project = cmp.Or(project, new(Project))
	var exceeded error
	sources := &files.SourceService{
		Sources: files.NewSources(project.FS, o.policy.modules.packages), ProjectSize: o.limits.ProjectSize,
		Report: func(broker.Event) {}, Held: func(wire.Module) bool { return false },
		Exceeded: func(message, limit string) { exceeded = importLimit(message, limit) },
	}
	for _, i := range record.Imports {
		var answer broker.Answer
		var q wire.SourceRequest
		if i.Service == wire.Modules {
			answer.Body, q.Paths = []byte(o.policy.modules.sources[string(i.Args)]), []string{string(i.Args)}
		} else if task, err := sources.Call(&wire.Call{Args: i.Args}); wire.Unmarshal(i.Args, &q) == nil && err == nil {
			answer = task(ctx)
		}
		if exceeded != nil {
			return exceeded
		}
		if !bytes.Equal(journal.Sum(i.Service, answer.Result, answer.Body), i.Sum) {
			reason := fmt.Sprintf("the code is not the journal's: what is found for %.200q has changed", append(q.Paths, "")[0])
			if q.Map {
				reason += ", or Limits.ProjectSize, which decides whether a source map is read"
			}
			return journal.Diverged(reason)
		}
	}
	return nil
}

// journalError words a reason of package journal's.
func (r *run) journalError(cause error) *Error {
	if h, ok := errors.AsType[halt](cause); ok {
		return h.err
	}
	if s, ok := cause.(journal.Suspended); ok && s.Sleep > 0 { //nolint:errorlint // a Journal's own error must not pass for one
		return &Error{Kind: ErrSuspended, Message: "a timer is due in " + s.Sleep.Round(time.Millisecond).String(), RetryAfter: s.Sleep, Hint: "Run it again with the same journal then."}
	} else if ok {
		return &Error{Kind: ErrSuspended, Message: "the call of " + s.Tool + " waits", Hint: "Run it again with the same journal to put the call again."}
	}
	if d, ok := cause.(journal.Diverged); ok { //nolint:errorlint // likewise
		return &Error{Kind: ErrDiverged, Message: string(d), Hint: "The journal is unchanged. Resume it with the code and input that began it, or start a new one."}
	}
	if errors.Is(cause, journal.ErrTooLarge) {
		return &Error{
			Kind: ErrLimit, Limit: "JournalSize", Message: "the journal is over the limit of " + plaintext.Size(r.limits.JournalSize),
			Hint: "Raise Limits.JournalSize, and run it again with the same journal.",
		}
	}
	if u, ok := errors.AsType[journal.Unwritten](cause); ok {
		return &Error{
			Kind: ErrJournal, Message: "cannot append to the journal: " + u.Error(), cause: u.Cause,
			Hint: "The run has stopped. Once the journal can be written, run it again with the same journal.",
		}
	}
	return &Error{Kind: ErrJournal, Message: "cannot read the journal: " + cause.Error(), cause: cause}
}

func (r *run) journalID() string {
	if r.attempt == nil {
		return ""
	}
	return r.attempt.Start.ID
}

func (r *run) tape() func(*wire.Tape) {
	if r.attempt == nil {
		return nil
	}
	return r.attempt.Tape
}

// finishes reports whether running the script again could only give the same outcome.
func finishes(err *Error) bool {
	return err == nil || err.Kind == ErrException || err.Kind == ErrDenied
}

// resumable reports whether a later attempt may go on from one that ends in err.
func (r *run) resumable(err *Error) bool { return r.attempt != nil && !r.replay && !finishes(err) }

// overrule returns the run's error, given the worker's verdict. A run that is suspended stays
// so, even if its deadline came while it waited for the calls in flight.
func (r *run) overrule(err *Error) *Error {
	if r.attempt == nil {
		return err
	}
	if r.attempt.Over(); !finishes(err) && err.Kind != ErrTimeout {
		return err
	}
	if cause := r.attempt.Verdict(finishes(err)); cause != nil {
		return r.journalError(cause)
	}
	return err
}

// once returns w, less what earlier attempts have delivered of one kind of output.
func (r *run) once(kind int, w io.Writer) io.Writer {
	if r.attempt == nil || w == nil {
		return w
	}
	return &onceWriter{attempt: r.attempt, kind: kind, w: w}
}

type onceWriter struct {
	attempt     *journal.Attempt
	kind, count int
	w           io.Writer
}

func (o *onceWriter) Write(p []byte) (int, error) {
	o.count += len(p)
	fresh, err := o.attempt.Deliver(o.kind, o.count)
	if fresh = min(fresh, len(p)); err == nil && fresh > 0 {
		_, err = o.w.Write(p[len(p)-fresh:])
	}
	return len(p), err
}

// consoleOnce is once, for the handler of WithConsole.
func (r *run) consoleOnce() slog.Handler {
	if r.attempt == nil {
		return r.console
	}
	return &onceHandler{Handler: r.console, attempt: r.attempt}
}

type onceHandler struct {
	slog.Handler
	attempt *journal.Attempt
	count   int
}

func (*onceHandler) Enabled(context.Context, slog.Level) bool { return true } // every record is counted

func (o *onceHandler) Handle(ctx context.Context, record slog.Record) error {
	o.count++
	if fresh, err := o.attempt.Deliver(journal.Console, o.count); fresh == 0 || err != nil || !o.Handler.Enabled(ctx, record.Level) {
		return err
	}
	return o.Handler.Handle(ctx, record)
}

// closeJournal records how the attempt has ended, and returns the run's error.
func (r *run) closeJournal(ctx context.Context, err *Error) *Error {
	if r.attempt == nil {
		return err
	}
	res := &r.result
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(r.limits.Timeout-res.Usage.Wall, lastAppend))
	defer cancel()
	stdout, stderr, stop := res.Stdout, res.Stderr, outcome(err)
	if before := r.attempt.Delivered; !r.replay {
		res.Stdout, res.Stderr = stdout[min(before[journal.Stdout], len(stdout)):], stderr[min(before[journal.Stderr], len(stderr)):]
	}
	var end *journal.End
	switch {
	case r.replay || r.worker == nil || err != nil && (err.Kind == ErrDiverged || err.Kind == ErrSyntax || err.Kind == ErrRejected):
		stop = "" // the journal is left alone
	case finishes(err):
		end = endOf(res, err)
	}
	unwritten := r.attempt.Close(ctx, stop, len(stdout), len(stderr), end)
	if unwritten == nil || stop == "" {
		return err
	}
	res.Value, res.Stdout, res.Stderr, res.Attachments = json.RawMessage("null"), "", "", nil // the next attempt delivers them
	if finishes(err) || err.Kind == ErrSuspended {
		err = r.journalError(journal.Unwritten{Cause: unwritten})
		r.policy.redactError(res, err)
	}
	return err
}

func endOf(res *Result, err *Error) *journal.End {
	end := &journal.End{
		Value: res.Value, Stdout: []byte(res.Stdout), Stderr: []byte(res.Stderr), Truncated: res.Truncated, Redactions: res.Redactions,
		FileOps: res.Usage.FileOps, NetRequests: res.Usage.NetRequests, ToolCalls: res.Usage.ToolCalls,
	}
	for _, c := range res.Calls {
		call := journal.ToolCall{Name: c.Name, Key: c.Key, Input: c.Input}
		if c.Err != nil {
			call.Err = new(fmt.Sprint(c.Err))
		}
		end.Calls = append(end.Calls, call)
	}
	for _, a := range res.Attachments {
		end.Attachments = append(end.Attachments, journal.Attachment(a))
	}
	for _, d := range res.Denials {
		end.Denials = append(end.Denials, journal.Denial(d))
	}
	if err != nil {
		exit, _ := errors.AsType[wire.ExitCode](err)
		end.Error = &journal.Failure{
			Kind: string(err.Kind), Name: err.Name, Message: err.Message, Hint: err.Hint, Stack: err.Stack,
			File: err.File, Line: err.Line, Column: err.Column, Code: err.Code, Data: err.Data, Limit: err.Limit, Exit: int(exit),
		}
	}
	return end
}

// adoptEnd makes a finished journal's result the run's. It is redacted again, by today's rules.
func (r *run) adoptEnd(end *journal.End) *Error {
	res := &r.result
	res.Value, res.Truncated, res.Redactions = end.Value, end.Truncated, end.Redactions
	res.Stdout, _ = r.policy.redactor.Text(string(end.Stdout))
	res.Stderr, _ = r.policy.redactor.Text(string(end.Stderr))
	res.Usage.FileOps, res.Usage.NetRequests, res.Usage.ToolCalls = end.FileOps, end.NetRequests, end.ToolCalls
	for _, c := range end.Calls {
		call := ToolCall{Name: c.Name, Key: c.Key, Input: c.Input}
		if c.Err != nil {
			call.Err = errors.New(*c.Err)
		}
		res.Calls = append(res.Calls, call)
	}
	for _, a := range end.Attachments {
		res.Attachments = append(res.Attachments, Attachment(a))
	}
	for _, d := range end.Denials {
		for _, text := range [...]*string{&d.Op, &d.Target, &d.Reason} {
			*text, _ = r.policy.redactText(*text, maxDenialText)
		}
		res.Denials = append(res.Denials, Denial(d))
	}
	f := end.Error
	if f == nil {
		return nil
	}
	err := &Error{
		Kind: ErrException, Name: f.Name, Message: f.Message, Hint: f.Hint, Stack: f.Stack,
		File: f.File, Line: f.Line, Column: f.Column, Code: f.Code, Data: f.Data, Limit: f.Limit,
	}
	if Kind(f.Kind) == ErrDenied {
		err.Kind = ErrDenied
	}
	if f.Exit != 0 {
		err.cause = wire.ExitCode(f.Exit)
	}
	return err
}
