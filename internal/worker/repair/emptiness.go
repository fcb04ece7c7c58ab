package repair

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja joins the pieces of a string to compare it with anything. So a loop that appends to s,
// and asks whether there is anything in it yet, is quadratic.
//
//	s === null  becomes  null === s, and likewise for undefined
//	s === ""    becomes  (typeof (t = s) === "string" ? !t : t === "")
func (p *pass) testEmptiness(e *ast.BinaryExpression) ast.Expression {
	negated := e.Operator == token.STRICT_NOT_EQUAL || e.Operator == token.NOT_EQUAL
	if !negated && e.Operator != token.STRICT_EQUAL && e.Operator != token.EQUAL {
		return e
	}
	subject, other := &e.Left, e.Right
	if isEmptyString(e.Left) {
		subject, other = &e.Right, e.Left
	}
	if lastName(*subject) == "" { // a string can grow only in a variable or a member
		return e
	}
	if isNullish(other) {
		e.Left, e.Right = other, *subject
	}
	if !isEmptyString(other) {
		return e
	}
	at := other.Idx0()
	t := p.Variable(temporary, at)
	kind := &ast.UnaryExpression{Operator: token.TYPEOF, Idx: at, Operand: syntax.Assign(t, *subject)}
	answer := &ast.UnaryExpression{Operator: token.NOT, Idx: at, Operand: t}
	if *subject = t; negated {
		answer = &ast.UnaryExpression{Operator: token.NOT, Idx: at, Operand: answer}
	}
	return &ast.ConditionalExpression{Test: syntax.Binary(kind, token.STRICT_EQUAL, syntax.String("string", at)), Consequent: answer, Alternate: e}
}

func isEmptyString(e ast.Expression) bool {
	s, ok := e.(*ast.StringLiteral)
	return ok && s.Value == ""
}

func isNullish(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.NullLiteral:
		return true
	case *ast.UnaryExpression:
		_, constant := e.Operand.(*ast.NumberLiteral)
		return constant && e.Operator == token.VOID
	}
	return syntax.IsName(e, "undefined")
}
