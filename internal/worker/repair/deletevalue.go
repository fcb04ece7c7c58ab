package repair

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja does not evaluate the operand of delete unless it is a variable, a member or a call.
// So delete await x, which only gives true, becomes !(await x, null).
func evaluateDeleted(e *ast.UnaryExpression) {
	if e.Operator == token.DELETE && !syntax.IsReference(e.Operand) {
		e.Operator, e.Operand = token.NOT, syntax.Sequence(e.Operand, syntax.Null(e.Idx))
	}
}

// Nor does it evaluate the key in delete super[key], before it throws. this comes first.
func evaluateSuperKey(e *ast.UnaryExpression, place *ast.Expression) {
	if member, ok := e.Operand.(*ast.BracketExpression); ok && e.Operator == token.DELETE {
		if _, super := member.Left.(*ast.SuperExpression); super {
			*place, member.Member = syntax.Sequence(&ast.ThisExpression{Idx: e.Idx}, member.Member, e), syntax.Null(e.Idx)
		}
	}
}
