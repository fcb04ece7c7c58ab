package repair

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Subjects returns a function that says what tree does at a position that goja reports,
// for the wording of an error. That gives "" if nothing there has the role:
//
//	call, new, iterate, destructure  the expression so treated, as V8 would print it
//	variable                         the name that is read
//	set, first                       the property assigned to; the first one destructured
//	operator                         "in" or "instanceof"
func Subjects(tree *ast.Program) func(at file.Idx, role string) string {
	s := subjects{}
	syntax.Walk(tree, s.visit)
	return func(at file.Idx, role string) string { return s[site{at, role}] }
}

type site struct {
	at   file.Idx
	role string
}

type subjects map[site]string

func (s subjects) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Identifier:
		s[site{n.Idx, "variable"}] = n.Name.String()
	case *ast.CallExpression:
		s[site{n.LeftParenthesis, "call"}] = spell(n.Callee, maxSpelled)
	case *ast.NewExpression:
		s[site{n.New, "new"}] = spell(n.Callee, maxSpelled)
	case *ast.ForOfStatement:
		s.note("iterate", spell(n.Source, maxSpelled), n.Source)
	case *ast.SpreadElement:
		s.note("iterate", spell(n.Expression, maxSpelled), n.Expression)
	case *ast.Binding:
		s.assign(n.Target, n.Initializer)
	case *ast.AssignExpression:
		s.assign(n.Left, n.Right)
	case *ast.BinaryExpression:
		if n.Operator == token.IN || n.Operator == token.INSTANCEOF {
			s.note("operator", n.Operator.String(), n, n.Right)
		}
	}
	return true
}

// note records text at the position of the last instruction of each expression.
func (s subjects) note(role, text string, expressions ...ast.Expression) {
	for _, e := range expressions {
		switch e := e.(type) {
		case nil:
		case *ast.DotExpression:
			s[site{e.Identifier.Idx, role}] = text
		case *ast.BracketExpression:
			s[site{e.LeftBracket, role}] = text
		case *ast.CallExpression:
			s[site{e.LeftParenthesis, role}] = text
		default:
			s[site{e.Idx0(), role}] = text
		}
	}
}

func (s subjects) assign(target, value ast.Expression) {
	switch target := target.(type) {
	case *ast.DotExpression:
		s.note("set", target.Identifier.Name.String(), target)
	case *ast.BracketExpression:
		key := syntax.Text(target.Member)
		if n, ok := target.Member.(*ast.NumberLiteral); ok {
			key = n.Literal
		} else if key == "" {
			key = "[" + spell(target.Member, maxSpelled) + "]" // its value is gone
		}
		s.note("set", key, target)
	case *ast.ArrayPattern:
		s.note("iterate", spell(value, maxSpelled), target, value)
	case *ast.ObjectPattern:
		s.note("destructure", spell(value, maxSpelled), target, value)
		if len(target.Properties) > 0 {
			switch p := target.Properties[0].(type) {
			case *ast.PropertyShort:
				s.note("first", p.Name.Name.String(), target, value)
			case *ast.PropertyKeyed:
				s.note("first", syntax.Text(p.Key), target, value)
			}
		}
	}
}

// maxSpelled is how many links of a chain are printed, so that a long one is not quadratic.
const maxSpelled = 12

func spell(e ast.Expression, depth int) string {
	if depth > 0 {
		depth--
		switch e := e.(type) {
		case nil:
			return "undefined"
		case *ast.Identifier:
			return e.Name.String()
		case *ast.ThisExpression:
			return "this"
		case *ast.NullLiteral:
			return "null"
		case *ast.NumberLiteral:
			return e.Literal
		case *ast.BooleanLiteral:
			return e.Literal
		case *ast.StringLiteral:
			return `"` + e.Value.String() + `"`
		case *ast.OptionalChain:
			return spell(e.Expression, depth)
		case *ast.Optional:
			return spell(e.Expression, depth) + "?"
		case *ast.CallExpression:
			return strings.TrimSuffix(spell(e.Callee, depth), "?") + "(...)"
		case *ast.DotExpression:
			return spell(e.Left, depth) + "." + e.Identifier.Name.String()
		case *ast.PrivateDotExpression:
			return spell(e.Left, depth) + ".#" + e.Identifier.Name.String()
		case *ast.BracketExpression:
			if key, ok := e.Member.(*ast.StringLiteral); ok {
				return spell(e.Left, depth) + "." + key.Value.String()
			}
			return spell(e.Left, depth) + "[" + spell(e.Member, depth/2) + "]"
		}
	}
	return "(intermediate value)"
}
