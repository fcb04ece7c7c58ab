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
	"github.com/sandbox/sandbox/internal/wire"
)

// maxPrintedDenials keeps a loop of refused requests from burying the error.
const maxPrintedDenials = 10

// A runReport is how a run ended, in the command's terms. It is what --json
// prints, so every key is always there, and none may be renamed.
type runReport struct {
	OK          bool               `json:"ok"`
	ExitCode    int                `json:"exitCode"`
	Value       json.RawMessage    `json:"value"`
	Stdout      string             `json:"stdout"`
	Stderr      string             `json:"stderr"`
	Truncated   bool               `json:"truncated"`
	Redactions  int                `json:"redactions"`
	RunID       string             `json:"runId"`
	Attachments []attachmentReport `json:"attachments"`
	Error       *errorReport       `json:"error"`
	Denials     []denialReport     `json:"denials"`
	Usage       usageReport        `json:"usage"`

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
	File     string          `json:"file"`
	Code     string          `json:"code"`
	Data     json.RawMessage `json:"data"`

	at place
}

type findingReport struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Rule     string `json:"rule"`
	Message  string `json:"message"`
	Hint     string `json:"hint"`

	at place
}

// A place is where an error is, for a person. Either part may be empty.
type place struct{ label, excerpt string }

// locate finds a position in s or, if file is not empty, in the project or the packages.
func (p *policyFlags) locate(s script, file string, line, column int) place {
	if name, ok := strings.CutPrefix(file, wire.PackagesRoot+"/"); ok {
		s.name, s.code = p.packages.read(name, p.projectSize)
	} else if file != "" {
		s.name, s.code = p.project.read(file, p.projectSize)
	}
	name := cmp.Or(s.name, file)
	switch {
	case line < 1 && file != "":
		return place{label: name}
	case line < 1 || name == "":
		return place{}
	}
	at := place{label: fmt.Sprintf("%s:%d:%d", name, line, column)}
	if s.code != "" {
		at.excerpt = excerpt(s.code, line, column)
	}
	return at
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
	HostCPUMS       float64 `json:"hostCpuMs"`
}

func (p *policyFlags) newRunReport(s script, res *sandbox.Result, err error) *runReport {
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	u := res.Usage
	r := &runReport{
		OK: err == nil, ExitCode: exitCode(err), Value: res.Value, Stdout: res.Stdout, Stderr: res.Stderr,
		Truncated: res.Truncated, Redactions: res.Redactions, RunID: res.RunID, Error: p.newErrorReport(s, err), Denials: []denialReport{},
		Usage: usageReport{ms(u.Wall), ms(u.CPU), u.PeakMemory, u.FileOps, u.NetRequests, u.ToolCalls, ms(u.HostCPU)},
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

func (p *policyFlags) newErrorReport(s script, err error) *errorReport {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*sandbox.Error](err)
	if !ok {
		e = &sandbox.Error{Kind: sandbox.ErrInternal, Message: err.Error()}
	}
	r := &errorReport{
		Kind: e.Kind, Name: e.Name, Message: e.Message, Hint: flagHint(e.Hint), Stack: e.Stack, Code: e.Code, Data: e.Data,
		File: e.File, Line: e.Line, Column: e.Column, at: p.locate(s, e.File, e.Line, e.Column), Findings: p.newFindingReports(s, e.Findings),
	}
	if e.File == "" && e.Line > 0 {
		r.File = s.name
	}
	switch {
	case len(r.Findings) > 0 && e.Hint == e.Findings[0].Hint:
		r.Hint = r.Findings[0].Hint
	case !p.allowEval && strings.Contains(e.Message, evalRefusal):
		r.Hint = strings.TrimSpace(r.Hint + evalHint)
	case r.Hint == "" && strings.HasSuffix(e.Code, "MODULE_NOT_FOUND"):
		r.Hint = p.importHint(e.Message)
	}
	switch e.Kind {
	case sandbox.ErrConfig, sandbox.ErrBusy, sandbox.ErrIsolation: // no script had a say in these
		r.Message = inFlags(r.Message)
	case sandbox.ErrLimit:
		r.Message = strings.Replace(r.Message, "one file of Config.Packages", "one file of --packages", 1)
	case sandbox.ErrCanceled:
		r.Message = "interrupted"
	}
	if r.Stack != "" && s.name != "" {
		frame := regexp.MustCompile(`(?m)^(\s+at (?:.* \()?)script\.js(:\d+:\d+\)?)$`)
		r.Stack = frame.ReplaceAllString(r.Stack, "${1}"+strings.ReplaceAll(s.name, "$", "$$")+"${2}")
	}
	return r
}

func (p *policyFlags) newFindingReports(s script, findings []sandbox.Finding) []findingReport {
	reports := []findingReport{}
	for _, f := range findings {
		hint, at := p.findingHint(f), p.locate(s, f.File, f.Line, f.Column)
		reports = append(reports, findingReport{cmp.Or(f.File, s.name), f.Line, f.Column, f.Severity.String(), f.Rule, f.Message, hint, at})
	}
	return reports
}

// explain prints, for a person, all that went wrong.
func (r *runReport) explain(w io.Writer) {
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
		r.Error.print(w)
	}
}

func (e *errorReport) print(w io.Writer) {
	for _, f := range e.Findings {
		f.print(w)
	}
	if len(e.Findings) > 0 {
		return
	}
	label := cmp.Or(e.Name, string(e.Kind)) + ": "
	switch e.Kind {
	case sandbox.ErrConfig, sandbox.ErrCanceled:
		label = ""
	case sandbox.ErrDenied:
		label = "denied: "
	}
	printf(w, "%s\n%s", indented(cmp.Or(e.at.label, "sandbox")+": "+label+e.Message), e.at.excerpt)
	// One frame would only repeat the place.
	if _, frames, _ := strings.Cut(e.Stack, e.Message+"\n"); strings.Count(frames, "    at ") > 1 {
		for frame := range strings.Lines(frames) {
			printf(w, "    %s\n", inert(strings.TrimSpace(frame)))
		}
	}
	printHint(w, e.Hint)
}

func (f findingReport) print(w io.Writer) {
	head := fmt.Sprintf("%s: %s: %s [%s]", cmp.Or(f.at.label, f.File), f.Severity, f.Message, f.Rule)
	printf(w, "%s\n%s", indented(head), f.at.excerpt)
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
