// Package analyze applies the validator's rules to a script's syntax tree.
//
// Its findings are advice: a script can hide anything from them by computing
// it, and is then stopped by the engine or by its limits. So where the tree
// leaves doubt, the rules accept the script or only warn.
//
// There are two passes, each linear in the size of the tree. The first
// (scope.go) ties every name to its variable. The second (check.go, loop.go)
// judges each expression by what it is (value.go) and how it is used.
package analyze

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dop251/goja/file"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
)

// perRule is each rule's share of wire.MaxFindings. Users may ignore a rule, so
// its findings must never displace another's. One place is kept for
// tooManyImports.
const perRule = (wire.MaxFindings - 1) / ruleCount

// A Setting is what the rules know beyond the tree.
type Setting struct {
	// Find reports whether a module can be imported or required. If it cannot, there may be a reason.
	Find      func(module string, how How) (reason string, ok bool)
	AllowEval bool
	// Lacks, if set, switches on wire.RuleUnavailableAPI. It reports whether the last name of a
	// path is missing from what the others lead to, or only throws. The first is a global, or "node:" and a module.
	Lacks func(path []string) (hint string, lacks bool)
}

// How says in which way a module is asked for.
type How uint8

// The values of How.
const (
	Static How = iota
	Dynamic
	Required
)

// Script reports what the script imports and which rules it breaks, both in
// source order. The tree is not changed.
func Script(t compile.Tree, s Setting) *wire.Analysis {
	c := check(t)
	r := report{position: t.Position, notes: c.notes}
	if s.AllowEval {
		r.notes = slices.DeleteFunc(r.notes, func(n note) bool {
			return problems[n.problem].rule == wire.RuleEval || problems[n.problem].rule == wire.RuleFunctionConstructor
		})
	}
	imports := r.imports(t.Imports, c.requires, s)
	r.keepShares()
	if s.Lacks != nil {
		r.keepMissing(t, c.names, s.Lacks)
	}
	slices.SortStableFunc(r.findings, func(a, b wire.Finding) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	return &wire.Analysis{Imports: imports, Findings: r.findings}
}

// A place is an index on the tree, or a position in the caller's source once
// that is known. Finding the position is costly, so it is put off.
type place struct {
	idx          file.Idx
	line, column int
}

// A note is a finding that is not worded yet.
type note struct {
	place
	problem problem
	name    string
	reason  string // why a module is missing
}

// A request is one import or require of a module.
type request struct {
	place
	name     string
	how      How
	optional bool // inside a try block that has a catch
}

type report struct {
	position func(file.Idx) (line, column int)
	notes    []note
	findings []wire.Finding
}

// locate fills in p's position and reports whether the caller wrote that code.
func (r *report) locate(p *place) bool {
	if p.line == 0 && p.idx != 0 {
		p.line, p.column = r.position(p.idx)
	}
	return p.line != 0
}

// keepShares keeps each rule's share of notes, the gravest first, so that
// warnings cannot hide an error either.
func (r *report) keepShares() {
	kept := map[string]int{} // by rule
	for severity := wire.Error; severity >= wire.Info; severity-- {
		for _, n := range r.notes {
			p := &problems[n.problem]
			if p.severity == severity && kept[p.rule] < perRule && r.locate(&n.place) && r.keep(n) {
				kept[p.rule]++
			}
		}
	}
}

// keep adds a finding unless it is there already: lowering repeats expressions.
func (r *report) keep(n note) bool {
	f := describe(n.problem, n.name)
	if n.reason != "" {
		f.Message, f.Hint = f.Message+": "+plaintext.Clip(n.reason, 2*wire.MaxName), ""
	}
	f.Line, f.Column = n.line, n.column
	if slices.Contains(r.findings, f) {
		return false
	}
	r.findings = append(r.findings, f)
	return true
}

// imports lists the modules that the script names, and notes those it may not.
func (r *report) imports(imports []compile.Import, requires []request, s Setting) []string {
	var requests []request
	for _, imp := range imports {
		req := request{place: place{line: imp.Line, column: imp.Column}, name: imp.Name}
		if imp.Dynamic {
			req.how = Dynamic
		}
		if imp.Optional {
			if _, ok := s.Find(req.name, req.how); !ok {
				continue
			}
		}
		if imp.Dynamic && imp.Name == "" {
			r.notes = append(r.notes, note{place: req.place, problem: importCalled})
		} else {
			requests = append(requests, req)
		}
	}
	requests = r.merge(requests, requires)

	var names []string
	listed := map[string]bool{}
	full := false
	for _, req := range requests {
		// A name that Analysis.Imports cannot hold in full cannot be judged by
		// the host, so it is refused.
		if reason, ok := s.Find(req.name, req.how); !ok || len(req.name) > wire.MaxName {
			missing := moduleMissing
			if req.optional {
				missing = optionalModuleMissing
			}
			r.notes = append(r.notes, note{req.place, missing, req.name, reason})
		}
		switch name := plaintext.Clip(req.name, wire.MaxName); {
		case listed[name] || full:
		case len(names) < wire.MaxImports:
			listed[name] = true
			names = append(names, name)
		case r.locate(&req.place):
			full = r.keep(note{req.place, tooManyImports, strconv.Itoa(wire.MaxImports), ""})
		}
	}
	return names
}

// merge puts imports and require calls in source order.
func (r *report) merge(imports, requires []request) []request {
	if len(imports) == 0 {
		return requires
	}
	all := imports
	for _, req := range requires {
		if r.locate(&req.place) {
			all = append(all, req)
		}
	}
	slices.SortStableFunc(all, func(a, b request) int {
		return cmp.Or(a.line-b.line, a.column-b.column)
	})
	return all
}

// printable keeps a script's text from breaking the line it is quoted on.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '"' || !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, plaintext.Clip(name, wire.MaxName))
}
