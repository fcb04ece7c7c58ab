package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// maxPrintedDenials keeps a loop of refused requests from burying the error.
const maxPrintedDenials = 10

// A runReport is how a run ended, in the command's terms. It is what --json
// prints, so every key is always there, and none may be renamed.
type runReport struct {
	OK         bool            `json:"ok"`
	ExitCode   int             `json:"exitCode"`
	Value      json.RawMessage `json:"value"`
	Stdout     string          `json:"stdout"`
	Stderr     string          `json:"stderr"`
	Truncated  bool            `json:"truncated"`
	Redactions int             `json:"redactions"`
	Error      *errorReport    `json:"error"`
	Denials    []denialReport  `json:"denials"`
	Usage      usageReport     `json:"usage"`

	exited bool // by process.exit, which is not worth a message
}

type errorReport struct {
	Kind     sandbox.Kind    `json:"kind"`
	Name     string          `json:"name"`
	Message  string          `json:"message"`
	Hint     string          `json:"hint"`
	Line     int             `json:"line"`
	Column   int             `json:"column"`
	Stack    string          `json:"stack"`
	Findings []findingReport `json:"findings"`
}

type findingReport struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
	Hint     string `json:"hint"`
}

type denialReport struct {
	Resource string `json:"resource"`
	Op       string `json:"op"`
	Target   string `json:"target"`
	Code     string `json:"code"`
	Reason   string `json:"reason"`
	Hint     string `json:"hint"`
}

type usageReport struct {
	WallMS          float64 `json:"wallMs"`
	CPUMS           float64 `json:"cpuMs"`
	PeakMemoryBytes int64   `json:"peakMemoryBytes"`
	FileOps         int     `json:"fileOps"`
	NetRequests     int     `json:"netRequests"`
	ToolCalls       int     `json:"toolCalls"`
}

func (p *policyFlags) newRunReport(s script, res *sandbox.Result, err error) *runReport {
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	u := res.Usage
	r := &runReport{
		OK: err == nil, ExitCode: exitCode(err), Value: res.Value, Stdout: res.Stdout, Stderr: res.Stderr,
		Truncated: res.Truncated, Redactions: res.Redactions, Error: newErrorReport(s, err), Denials: []denialReport{},
		Usage: usageReport{ms(u.Wall), ms(u.CPU), u.PeakMemory, u.FileOps, u.NetRequests, u.ToolCalls},
	}
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		_, r.exited = scriptExit(e)
	}
	for _, d := range res.Denials {
		hint := p.remedy(d)
		r.Denials = append(r.Denials, denialReport{d.Resource, d.Op, d.Target, d.Code, d.Reason, hint})
		if r.endedBy(d.Reason) && hint != "" {
			r.Error.Hint = hint
		}
	}
	return r
}

// endedBy reports whether the denial with this reason is the one that was not caught.
func (r *runReport) endedBy(reason string) bool {
	return r.Error != nil && r.Error.Kind == sandbox.ErrDenied && strings.HasPrefix(r.Error.Message, reason)
}

func newErrorReport(s script, err error) *errorReport {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*sandbox.Error](err)
	if !ok {
		e = &sandbox.Error{Kind: sandbox.ErrInternal, Message: err.Error()}
	}
	r := &errorReport{e.Kind, e.Name, e.Message, flagHint(e.Hint), e.Line, e.Column, e.Stack, newFindingReports(s, e.Findings)}
	switch e.Kind {
	case sandbox.ErrConfig, sandbox.ErrBusy, sandbox.ErrIsolation: // no script had a say in these
		r.Message = inFlags(r.Message)
	case sandbox.ErrCanceled:
		r.Message = "interrupted"
	}
	if r.Stack != "" {
		frame := regexp.MustCompile(`(?m)^(\s+at (?:.* \()?)script\.js(:\d+:\d+\)?)$`)
		r.Stack = frame.ReplaceAllString(r.Stack, "${1}"+strings.ReplaceAll(s.name, "$", "$$")+"${2}")
	}
	return r
}

func newFindingReports(s script, findings []sandbox.Finding) []findingReport {
	reports := []findingReport{}
	for _, f := range findings {
		reports = append(reports, findingReport{s.name, f.Line, f.Column, f.Severity.String(), f.Rule, f.Message, flagHint(f.Hint)})
	}
	return reports
}

// explain prints, for a person, all that went wrong.
func (r *runReport) explain(w io.Writer, s script) {
	if r.Truncated {
		printf(w, "sandbox: the rest of the output was dropped. Raise --max-output-size.\n")
	}
	var printed []denialReport
	for _, d := range r.Denials {
		if r.endedBy(d.Reason) || slices.Contains(printed, d) {
			continue
		}
		if printed = append(printed, d); len(printed) > maxPrintedDenials {
			printf(w, "sandbox: more was denied; --json has a longer list\n")
			break
		}
		printf(w, "sandbox: denied: %s\n", indented(d.Reason))
		printHint(w, d.Hint)
	}
	if r.Error != nil && !r.exited {
		r.Error.print(w, s)
	}
}

func (e *errorReport) print(w io.Writer, s script) {
	for _, f := range e.Findings {
		f.print(w, s)
	}
	if len(e.Findings) > 0 {
		return
	}
	place, label := "sandbox", cmp.Or(e.Name, string(e.Kind))+": "
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", s.name, e.Line, e.Column)
	}
	switch e.Kind {
	case sandbox.ErrConfig, sandbox.ErrCanceled:
		label = ""
	case sandbox.ErrDenied:
		label = "denied: "
	}
	printf(w, "%s\n%s", indented(place+": "+label+e.Message), excerpt(s.code, e.Line, e.Column))
	// One frame would only repeat the place.
	if _, frames, _ := strings.Cut(e.Stack, e.Message+"\n"); strings.Count(frames, "    at ") > 1 {
		for frame := range strings.Lines(frames) {
			printf(w, "    %s\n", inert(strings.TrimSpace(frame)))
		}
	}
	printHint(w, e.Hint)
}

func (f findingReport) print(w io.Writer, s script) {
	head := fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Message, f.Rule)
	printf(w, "%s\n%s", indented(head), excerpt(s.code, f.Line, f.Column))
	printHint(w, f.Hint)
}

func printHint(w io.Writer, hint string) {
	if hint != "" {
		printf(w, "  hint: %s\n", indented(hint))
	}
}

// printJSON writes v on one line.
func printJSON[T any](w io.Writer, v T) error {
	text, err := schema.Marshal(v)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, inert(string(text)+"\n"))
	return err
}

// reported turns an exit code whose cause has been printed into a command's result.
func reported(code int) error {
	if code == 0 {
		return nil
	}
	return exitStatus(code)
}
