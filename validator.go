package sandbox

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

// A Validator may refuse a script before any of it runs. It gives early, clear
// errors, but it is not a boundary: every protection holds without it.
type Validator interface {
	// Validate runs in the host, within Limits.Timeout. Any error refuses the
	// script, and becomes the cause of an ErrRejected.
	Validate(context.Context, Script) error
}

// ValidatorFunc adapts a function to [Validator].
type ValidatorFunc func(context.Context, Script) error

// Validate calls f.
func (f ValidatorFunc) Validate(ctx context.Context, s Script) error { return f(ctx, s) }

// A Script is what a [Validator] judges. In a Project it is each file that is loaded, other
// than JSON and what is in node_modules.
type Script struct {
	File   string // from the root of the Project; empty for a script
	Source string
	// Imports and Findings come from the worker's pass over the syntax tree.
	Imports  []string
	Findings []Finding
}

// A Finding is one thing that a rule noticed.
type Finding struct {
	Rule          string
	Severity      Severity
	Message, Hint string
	File          string // as in Script
	Line, Column  int    // in that source, from 1
}

// A Severity ranks a [Finding].
type Severity int

// The severities, in rising order.
const (
	SeverityInfo    = Severity(wire.Info)
	SeverityWarning = Severity(wire.Warning)
	SeverityError   = Severity(wire.Error)
)

func (s Severity) String() string {
	switch s {
	case SeverityInfo:
		return "info"
	case SeverityWarning:
		return "warning"
	case SeverityError:
		return "error"
	}
	return "Severity(" + strconv.Itoa(int(s)) + ")"
}

func (s Severity) check(field string, p *problems) {
	if s < 0 || s > SeverityError {
		p.addf("%s is %d, which is not a severity", field, int(s))
	}
}

// Rules is the default [Validator]; docs/validator.md lists the rules. A rule
// that a later release adds will only warn.
type Rules struct {
	// Threshold is the least severity that refuses a script. Zero means SeverityError.
	Threshold Severity
	// Ignore names rules whose findings do not count.
	Ignore []string
	// Patterns are further rules.
	Patterns []Pattern
}

// A Pattern is a rule that is matched on the source text, comments and strings
// included. Its first match is reported.
type Pattern struct {
	Rule     string
	Regexp   *regexp.Regexp
	Severity Severity // zero means SeverityError
	Message  string
}

// Validate returns an [ErrRejected] if any finding reaches the threshold.
func (r Rules) Validate(ctx context.Context, s Script) error {
	var p problems
	if r.check(&p); len(p) > 0 {
		return p.err()
	}
	findings := slices.Clone(s.Findings)
	for _, pattern := range r.Patterns {
		var match []int
		if err := share.Do(ctx, func(shift *share.Shift) { match = shift.Find(pattern.Regexp, s.Source) }); err != nil {
			return err
		}
		if match != nil {
			before := s.Source[:match[0]]
			findings = append(findings, Finding{
				Rule:     pattern.Rule,
				Severity: cmp.Or(pattern.Severity, SeverityError),
				Message:  cmp.Or(pattern.Message, "the source matches the rule "+pattern.Rule),
				File:     s.File,
				Line:     1 + strings.Count(before, "\n"),
				Column:   1 + len(utf16.Encode([]rune(before[strings.LastIndexByte(before, '\n')+1:]))),
			})
		}
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		return f.Severity < cmp.Or(r.Threshold, SeverityError) || slices.Contains(r.Ignore, f.Rule)
	})
	if len(findings) == 0 {
		return nil
	}
	first := findings[0]
	return &Error{Kind: ErrRejected, Message: first.Message, Hint: first.Hint, File: first.File, Line: first.Line, Column: first.Column, Findings: findings}
}

func (r Rules) check(p *problems) {
	r.Threshold.check("Rules.Threshold", p)
	for i, pattern := range r.Patterns {
		field := "Rules.Patterns[" + strconv.Itoa(i) + "]"
		pattern.Severity.check(field+".Severity", p)
		if pattern.Rule == "" || pattern.Regexp == nil {
			p.addf("%s needs a Rule and a Regexp", field)
		}
	}
	for _, id := range r.Ignore {
		if !wire.IsRule(id) && !slices.ContainsFunc(r.Patterns, func(p Pattern) bool { return p.Rule == id }) {
			p.addf("Rules.Ignore names %q, which is not a rule", id)
		}
	}
}

func compileValidator(v Validator, p *problems) Validator {
	switch v := v.(type) {
	case nil:
		return Rules{}
	case *Rules:
		if v == nil {
			return Rules{}
		}
		return compileValidator(*v, p)
	case Rules:
		v.check(p)
		v.Ignore, v.Patterns = slices.Clone(v.Ignore), slices.Clone(v.Patterns)
		return v
	case ValidatorFunc:
		if v == nil {
			p.addf("Validator is a nil ValidatorFunc")
		}
	}
	return v
}

func newScript(file, source string, analysis *wire.Analysis) Script {
	s := Script{File: file, Source: source}
	for _, name := range analysis.Imports {
		s.Imports = append(s.Imports, workerText(name))
	}
	for _, f := range analysis.Findings {
		rule := f.Rule
		if !wire.IsRule(rule) { // the name goes into logs and metrics
			rule = "unknown"
		}
		line, column := positionIn(source, f.Line, f.Column)
		s.Findings = append(s.Findings, Finding{
			Rule: rule, Severity: min(max(Severity(f.Severity), SeverityInfo), SeverityError),
			Message: workerText(f.Message), Hint: workerText(f.Hint), File: file, Line: line, Column: column,
		})
	}
	return s
}

// rejection turns a Validator's refusal into the run's error.
func rejection(cause error, s Script) *Error {
	if own, ok := errors.AsType[*Error](cause); ok && own.Kind == ErrRejected {
		err := own.clone()
		if !errors.Is(own, cause) {
			err.cause = cause
		}
		return err
	}
	return &Error{Kind: ErrRejected, Message: cause.Error(), File: s.File, Findings: slices.Clone(s.Findings), cause: cause}
}
