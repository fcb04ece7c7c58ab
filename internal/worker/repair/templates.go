package repair

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja copies all the parts of a template, while + only links its two. So s = `${s}row` is
// quadratic in a loop. A substitution that may be such a growing string is joined with +:
//
//	`a${s}b${c}`  becomes  `a` + (typeof (t = s) === "string" ? t : `${t}`) + `b${c}`
func (p *pass) linkTemplate(template *ast.TemplateLiteral) ast.Expression {
	last := len(template.Expressions) - 1
	if template.Tag != nil || last < 0 || last == 0 && template.Elements[0].Parsed+template.Elements[1].Parsed == "" {
		return template
	}
	grows := p.growing(template)
	if grows < 0 {
		return template
	}

	at := template.OpenQuote
	section := func(texts []*ast.TemplateElement, values ...ast.Expression) ast.Expression {
		return &ast.TemplateLiteral{OpenQuote: at, CloseQuote: template.CloseQuote, Elements: texts, Expressions: values}
	}
	t, nothing := p.Variable(temporary, at), &ast.TemplateElement{Idx: at, Valid: true}
	value := template.Expressions[grows]
	if syntax.IsAnonymous(value) { // it would be named after the variable
		return template
	}
	kind := &ast.UnaryExpression{Operator: token.TYPEOF, Idx: at, Operand: syntax.Assign(t, value)}
	var sum ast.Expression = &ast.ConditionalExpression{
		Test: syntax.Binary(kind, token.STRICT_EQUAL, syntax.String("string", at)), Consequent: t, Alternate: section([]*ast.TemplateElement{nothing, nothing}, t),
	}
	if grows > 0 || template.Elements[0].Parsed != "" {
		sum = syntax.Binary(section(template.Elements[:grows+1], template.Expressions[:grows]...), token.PLUS, sum)
	}
	if grows < last || template.Elements[last+1].Parsed != "" {
		sum = syntax.Binary(sum, token.PLUS, section(template.Elements[grows+1:], template.Expressions[grows+1:]...))
	}
	return sum
}

// concat copies as a template does. It too is made to link.
func concat(_ *goja.Runtime, engine realm.Native) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		sum, ok := call.This.(goja.String)
		for _, v := range call.Arguments {
			part, isString := v.(goja.String)
			if ok = ok && isString; ok {
				sum = sum.Concat(part)
			}
		}
		if !ok {
			return engine(call)
		}
		return sum
	}
}

// growing gives the substitution that may hold the template's own earlier result, or -1: the
// target of the assignment around it, or else one that it starts with, as in a reduce.
func (p *pass) growing(template *ast.TemplateLiteral) int {
	if n := len(p.assignments); n > 0 {
		assignment := p.assignments[n-1]
		name := lastName(assignment.Left)
		i := slices.IndexFunc(template.Expressions, func(e ast.Expression) bool { return name != "" && lastName(e) == name })
		if i >= 0 || assignment.Operator == token.PLUS {
			return i
		}
	}
	switch template.Expressions[0].(type) {
	case *ast.DotExpression, *ast.BracketExpression:
	default:
		if template.Elements[0].Parsed == "" {
			return 0
		}
	}
	return -1
}

// lastName gives b for b, a.b, a.#b, b[i] and b ?? c, and otherwise "".
func lastName(e ast.Expression) unistring.String {
	switch e := e.(type) {
	case *ast.Identifier:
		return e.Name
	case *ast.DotExpression:
		return e.Identifier.Name
	case *ast.PrivateDotExpression:
		return e.Identifier.Name
	case *ast.BracketExpression:
		return lastName(e.Left)
	case *ast.BinaryExpression:
		if e.Operator == token.COALESCE || e.Operator == token.LOGICAL_OR {
			return lastName(e.Left)
		}
	}
	return ""
}
