package sandboxmcp

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/sandbox/sandbox"
)

// A runFailure is a [sandbox.Error], reworded for a model.
type runFailure struct {
	Kind    string `json:"kind"`
	Name    string `json:"name,omitempty"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"` // of a package; Line and Column are then in it
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Source  string `json:"source,omitempty"`
	Hint    string `json:"hint,omitempty"`
	Stack   string `json:"stack,omitempty"`
	// Findings are the Validator's other objections, so that one edit can meet them all.
	Findings     []runFinding `json:"findings,omitempty"`
	RetryAfterMS int64        `json:"retry_after_ms,omitempty"`
}

type runFinding struct {
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// explain sends to the log the errors that a model cannot mend, and whose text may show the host.
func (s *Server) explain(ctx context.Context, e *sandbox.Error, code string) *runFailure {
	f := &runFailure{Kind: string(e.Kind), Hint: "Tell the user; the cause is in the server's log."}
	switch e.Kind {
	case sandbox.ErrConfig, sandbox.ErrIsolation:
		f.Message, f.Hint = "the server cannot run scripts", "Nothing ran. "+f.Hint
	case sandbox.ErrJournal:
		f.Message = "the server cannot keep the run's state"
	default:
		f = explainFailure(e, code)
		f.Hint = cmp.Or(s.client.outageHint(e.Message), f.Hint)
		return f
	}
	s.logger.ErrorContext(ctx, "cannot_run", "error", e.Error())
	return f
}

func explainFailure(e *sandbox.Error, code string) *runFailure {
	f := &runFailure{
		Kind: string(e.Kind), Name: e.Name, Message: e.Message, File: e.File, Line: e.Line, Column: e.Column,
		Hint: hintForModel(e.Hint), RetryAfterMS: e.RetryAfter.Milliseconds(),
	}
	if e.File == "" {
		f.Source = sourceExcerpt(code, e.Line, e.Column)
	}
	if strings.Count(e.Stack, "at ") > 1 { // one frame says no more than the line does
		f.Stack = e.Stack
	}
	for _, finding := range e.Findings {
		if finding.Message != e.Message || finding.Line != e.Line {
			f.Findings = append(f.Findings, runFinding{finding.Message, finding.Line, hintForModel(finding.Hint)})
		}
	}
	switch {
	case e.Kind == sandbox.ErrBusy:
		f.Message, f.Hint = "the server is too busy to run the script", "Nothing ran, so it is safe to try again."
	case e.Kind == sandbox.ErrSuspended:
		f.Hint, f.RetryAfterMS = "The script has been stopped, since it cannot wait that long here.", 0
	case f.Hint == "" && e.Limit != "":
		f.Hint = "Do less in one run, or split the work over several calls. A script cannot raise the limit."
	case f.Hint == "" && e.Kind == sandbox.ErrDenied:
		f.Hint = "The server's policy refuses this, and will again. Use only the files, hosts and tools that the description of execute lists."
	}
	return f
}

// configField matches a field of sandbox.Config, or a Project. It is compiled on first use,
// since every worker runs this package's initialisation.
var configField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(Config|Limits|FS|Net|Admission|Process|Rules|Upstream)\.[A-Z]|\bProject\b`)
})

// hintForModel drops the part of a hint that is for whoever writes the Config:
// "Return less, or raise Limits.DataSize." becomes "Return less."
func hintForModel(hint string) string {
	field := configField().FindStringIndex(hint)
	if field == nil {
		return hint
	}
	before := hint[:field[0]]
	if end := max(strings.LastIndex(before, ", or "), strings.LastIndex(before, ". "), strings.LastIndex(before, "; ")); end > 0 {
		return before[:end] + "."
	}
	return ""
}

// sourceExcerpt returns a line of code or, if it is long, the part around column.
func sourceExcerpt(code string, line, column int) string {
	const width = 160
	for text := range strings.Lines(code) {
		if line--; line != 0 {
			continue
		}
		chars := []rune(strings.TrimRight(text, "\r\n"))
		start := max(0, min(column-width/2, len(chars)-width))
		end := min(len(chars), start+width)
		excerpt := string(chars[start:end])
		if start > 0 {
			excerpt = "…" + excerpt
		}
		if end < len(chars) {
			excerpt += "…"
		}
		return excerpt
	}
	return ""
}
