package compile

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Subject says what the code does at a position that goja reports, for the
// wording of an error. It gives "" if nothing there has the role:
//
//	call, new, iterate, destructure  the expression so treated, as V8 would print it
//	variable                         the name that is read
//	set, first                       the property assigned to; the first one destructured
//	null                             "null", if what is read from is null rather than undefined
//	operator                         "in" or "instanceof"
func (u *Unit) Subject(line, column int, role string) string {
	// Parsing again spares every script that does not fail from keeping its tree.
	u.indexOnce.Do(func() {
		u.subjects = subjects{}
		if p, f := parse(u.compiled); f == nil {
			for _, s := range p.program.Body {
				syntax.Walk(s, u.subjects.visit)
			}
		}
	})
	return u.subjects[site{file.Idx(u.lines().atByte(line-1, column-1) + 1), role}]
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
	case *ast.DotExpression:
		s.read(n, n.Left)
	case *ast.BracketExpression:
		s.read(n, n.Left)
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

func (s subjects) read(member, object ast.Expression) {
	_, null := object.(*ast.NullLiteral)
	if call, ok := object.(*ast.CallExpression); ok {
		method, ok := call.Callee.(*ast.DotExpression)
		null = ok && (method.Identifier.Name == "match" || method.Identifier.Name == "exec")
	}
	if null {
		s.note("null", "null", member)
	}
}

func (s subjects) assign(target, value ast.Expression) {
	switch target := target.(type) {
	case *ast.DotExpression:
		s.note("set", target.Identifier.Name.String(), target)
	case *ast.BracketExpression:
		key := literalText(target.Member)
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
				s.note("first", literalText(p.Key), target, value)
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
