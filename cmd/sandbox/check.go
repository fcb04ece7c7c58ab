package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"slices"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/lint"
)

// A checkReport is what check --json prints.
type checkReport struct {
	OK       bool            `json:"ok"`
	ExitCode int             `json:"exitCode"`
	Findings []findingReport `json:"findings"`
	// Error is the first failure that kept a file from being checked.
	Error *errorReport `json:"error"`
}

func check(ctx context.Context, std stdio, args []string) error {
	var (
		policy policyFlags
		code   *string
	)
	fs := newFlags("check", "FILE... | - | -e CODE [flags]")
	policy.registerCodeSize(fs)
	policy.registerLanguage(fs)
	policy.registerBestEffort(fs)
	fs.Func("e", "check this `code`", once(&code))
	asJSON := fs.Bool("json", false, "print one JSON object that has the findings")
	files, err := parseFlags(fs, std, args)
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	if err == nil && code == nil && len(files) == 0 {
		err = usageErrorf("check needs a FILE, - for standard input, or -e CODE")
	}
	cfg, invalid := policy.config()

	report := checkReport{Findings: []findingReport{}}
	record := func(s script, err error) {
		var findings []findingReport
		if err == nil {
			findings, err = policy.findAll(ctx, cfg, s)
		}
		report.Findings, report.ExitCode = append(report.Findings, findings...), cmp.Or(report.ExitCode, exitCode(err))
		if err != nil && len(findings) == 0 {
			failure := policy.newErrorReport(s, err)
			if report.Error = cmp.Or(report.Error, failure); !*asJSON {
				failure.print(std.err)
			}
		}
		for _, f := range findings {
			if !*asJSON {
				f.print(std.out)
			}
		}
	}
	if err = cmp.Or(err, invalid); err != nil {
		record(script{}, err)
	} else {
		if code != nil {
			record(script{"<eval>", *code}, nil)
		}
		for i := 0; i < len(files) && (i == 0 || ctx.Err() == nil); i++ {
			if files[i] != "-" && isDir(files[i]) {
				record(script{}, usageErrorf("%s is a folder, and check takes single scripts; a project's files are checked as sandbox run loads them", files[i]))
				continue
			}
			record(readScript(ctx, std, files[i], cfg.Limits.CodeSize))
		}
	}
	if report.OK = report.ExitCode == 0; *asJSON {
		return cmp.Or(printJSON(std.out, report), reported(report.ExitCode))
	}
	return reported(report.ExitCode)
}

// findAll returns every finding, a syntax error included, and what run would fail with.
func (p *policyFlags) findAll(ctx context.Context, cfg sandbox.Config, s script) ([]findingReport, error) {
	seen := make(chan []sandbox.Finding, 1)
	cfg.Validator = sandbox.ValidatorFunc(func(ctx context.Context, script sandbox.Script) error {
		seen <- slices.Clone(script.Findings)
		return sandbox.Rules{}.Validate(ctx, script)
	})
	sb := sandbox.New(cfg)
	defer func() { _ = sb.Close() }()
	_, err := sb.Compile(lint.With(ctx), s.code)

	var findings []sandbox.Finding
	if len(seen) > 0 {
		findings = <-seen
	} else if e, ok := errors.AsType[*sandbox.Error](err); ok && e.Kind == sandbox.ErrSyntax {
		findings = append(findings, sandbox.Finding{
			Rule: "syntax", Severity: sandbox.SeverityError, Message: e.Message, Hint: e.Hint, Line: e.Line, Column: e.Column,
		})
	}
	slices.SortStableFunc(findings, func(a, b sandbox.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return p.newFindingReports(s, findings), err
}
