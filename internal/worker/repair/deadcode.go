package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja compiles the code that a constant test rules out, as in if (false), into a program
// that it throws away. But it patches the jump of a break or continue there into the real
// program, over some other instruction. So no test is left constant: it becomes (null, test).

// hideBranch does so for an if statement.
func hideBranch(n *ast.IfStatement) {
	if mayBeConstant(n.Test) {
		n.Test = syntax.Unnamed(n.Test)
	}
}

// hideLoopTest does so for a loop, unless it is an endless one, which rules nothing out.
func hideLoopTest(test *ast.Expression) {
	if b, ok := (*test).(*ast.BooleanLiteral); mayBeConstant(*test) && (!ok || !b.Value) {
		*test = syntax.Unnamed(*test)
	}
}

// mayBeConstant reports whether e starts with a literal, as all that goja folds does.
func mayBeConstant(e ast.Expression) bool {
	for {
		switch n := e.(type) {
		case *ast.UnaryExpression:
			e = n.Operand
		case *ast.BinaryExpression:
			e = n.Left
		case *ast.BooleanLiteral, *ast.NumberLiteral, *ast.StringLiteral, *ast.NullLiteral:
			return true
		default:
			return false
		}
	}
}
