package analyze

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// maxSteps bounds the members and variables through which a path is followed.
const maxSteps = 8

// A need is a global that the script uses, or a built-in function that it calls.
type need struct {
	path []string // as for Setting.Lacks
	at   file.Idx
}

// A survey is the pass of wire.RuleUnavailableAPI.
type survey struct {
	names
	imported map[string][]string // the path of each imported variable
	needs    []need
	excused  map[string]bool // names that the script tests for, or provides
	tests    int             // how many tests for a feature have been seen
	open     bool            // the global object is passed on, so it may gain anything
}

// keepMissing adds the first use of each thing that is lacking, in the room that the other rules have left.
func (r *report) keepMissing(t compile.Tree, n names, lacks func([]string) (string, bool)) {
	s := &survey{names: n, imported: map[string][]string{}, excused: map[string]bool{}}
	for _, imp := range t.Imports {
		for i, local := range imp.Locals {
			if s.imported[local] = modulePath(imp.Name); imp.Taken[i] != "" && imp.Taken[i] != "default" {
				s.imported[local] = append(s.imported[local], imp.Taken[i])
			}
		}
	}
	s.walk(t.Body.Body)
	seen, most := map[string]bool{}, min(len(r.findings)+perRule, wire.MaxFindings)
	for _, need := range s.needs {
		name, at := strings.TrimPrefix(strings.Join(need.path, "."), "node:"), place{idx: need.at}
		if len(r.findings) == most || seen[name] || s.excused[need.path[len(need.path)-1]] || s.open && len(need.path) == 1 ||
			(value{kind: global, name: name}).isNetworkAPI() { // which has a rule of its own
			continue
		}
		if hint, lacking := lacks(need.path); !lacking {
			seen[name] = true
		} else if r.locate(&at) {
			seen[name] = true
			r.findings = append(r.findings, wire.Finding{
				Rule: wire.RuleUnavailableAPI, Severity: wire.Warning, Message: printable(name) + " is not available in the sandbox", Hint: hint, Line: at.line, Column: at.column,
			})
		}
	}
}

// isCompilers reports whether an undeclared name may be one of the compiler's hooks or helpers.
func isCompilers(name string) bool {
	return name == "import" || strings.Contains(name, ".") || strings.HasPrefix(name, "__")
}

func modulePath(name string) []string { return []string{"node:" + strings.TrimPrefix(name, "node:")} }

func (s *survey) walk(n ast.Node) { syntax.Walk(n, s.visit) }

func (s *survey) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Identifier:
		if path := s.pathOf(n, 1); s.variables.of(n) == nil && len(path) > 0 {
			s.needs = append(s.needs, need{path, n.Idx})
		}
	case *ast.DotExpression: // one that is not called: it may be tested, or assigned
		if len(s.pathOf(n, maxSteps)) > 0 {
			s.excused[string(n.Identifier.Name)] = true
		}
		return true
	case *ast.CallExpression:
		s.call(n.Callee, n.ArgumentList)
	case *ast.NewExpression:
		s.call(n.Callee, n.ArgumentList)
	case *ast.AssignExpression:
		s.excuse(n.Left)
		return true
	case *ast.ForIntoExpression:
		s.excuse(n.Expression)
		return true
	case *ast.UnaryExpression:
		if n.Operator == token.TYPEOF {
			s.excuse(n.Operand)
			if path := s.pathOf(n.Operand, maxSteps); len(path) > 0 && path[0] != "input" {
				s.tests++
			}
		}
		return true
	case *ast.BinaryExpression:
		if key, ok := n.Left.(*ast.StringLiteral); ok && n.Operator == token.IN {
			s.excused[key.Value.String()] = true
		}
		if n.Operator != token.LOGICAL_AND && n.Operator != token.LOGICAL_OR {
			return true
		}
		s.guarded(n.Left, n.Right)
	case *ast.IfStatement:
		s.guarded(n.Test, n.Consequent, n.Alternate)
	case *ast.ConditionalExpression:
		s.guarded(n.Test, n.Consequent, n.Alternate)
	case *ast.WithStatement: // any name in its body may be the object's
		s.walk(n.Object)
	default:
		return true
	}
	return false
}

// guarded walks test, and then the branches unless it tests for a feature.
func (s *survey) guarded(test ast.Expression, branches ...ast.Node) {
	before := s.tests
	if s.walk(test); s.tests == before {
		for _, branch := range branches {
			s.walk(branch)
		}
	}
}

// excuse notes the globals that an assignment to target makes.
func (s *survey) excuse(target ast.Expression) {
	switch t := target.(type) {
	case *ast.Identifier:
		s.excused[string(t.Name)] = s.excused[string(t.Name)] || s.variables.of(t) == nil
	case *ast.BracketExpression:
		if path := s.pathOf(t.Left, maxSteps); path != nil && len(path) == 0 {
			s.open = true
		}
	case *ast.ArrayPattern, *ast.ObjectPattern:
		syntax.Names(t, func(id *ast.Identifier) { s.excuse(id) })
	}
}

func (s *survey) call(callee ast.Expression, args []ast.Expression) {
	if path := s.pathOf(callee, maxSteps); len(path) > 0 {
		s.needs = append(s.needs, need{path, nameIdx(callee)})
	}
	if dot, ok := callee.(*ast.DotExpression); ok {
		callee = dot.Left
	}
	s.walk(callee)
	for _, arg := range args {
		if path := s.pathOf(arg, maxSteps); path != nil && len(path) == 0 {
			s.open = true
		}
		s.walk(arg)
	}
}

// pathOf says how e is reached from the global object or a module. It is nil if that is not
// known, and empty for the global object itself.
func (s *survey) pathOf(e ast.Expression, steps int) []string {
	member := func(object ast.Expression, name string) []string {
		if path := s.pathOf(object, steps-1); path != nil {
			return append(slices.Clip(path), name)
		}
		return nil
	}
	if steps == 0 {
		return nil
	}
	switch e := e.(type) {
	case *ast.Identifier:
		switch v := s.variables.of(e); {
		case v == nil && (e.Name == "globalThis" || e.Name == "global"):
			return []string{}
		case v == nil && isCompilers(string(e.Name)):
			return nil
		case v == nil:
			return []string{string(e.Name)}
		case v.imported:
			return s.imported[string(e.Name)]
		default:
			return s.pathOf(v.constant(), steps-1)
		}
	case *ast.DotExpression:
		return member(e.Left, string(e.Identifier.Name))
	case *ast.BracketExpression:
		if key, ok := e.Member.(*ast.StringLiteral); ok {
			return member(e.Left, key.Value.String())
		}
	case *ast.CallExpression:
		if name, ok := argument(e.ArgumentList, 0).(*ast.StringLiteral); ok && slices.Equal(s.pathOf(e.Callee, steps-1), []string{"require"}) {
			return modulePath(name.Value.String())
		}
	}
	return nil
}
