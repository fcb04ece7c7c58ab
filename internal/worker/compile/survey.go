package compile

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Needs is what a realm must make before a program runs. It makes the rest on first use.
// Each field errs on the side of needing.
type Needs struct {
	// Async and Generators report that the program holds such a function.
	Async, Generators bool
	// Global reports that it may reach the global object without naming it: through
	// this, or by deleting a variable.
	Global bool
	// Written lists the variables that it assigns to, globals among them.
	Written []string
}

// survey finds the needs of a finished tree.
func survey(root ast.Node) (needs Needs) {
	methods := 0 // of classes, which are strict
	written := func(target ast.Expression) {
		switch target.(type) {
		case *ast.Identifier, *ast.ArrayPattern, *ast.ObjectPattern:
			syntax.Walk(target, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.Identifier:
					needs.Written = append(needs.Written, n.Name.String())
				case *ast.AssignExpression:
					return false // a target with a default, which is visited in its turn
				}
				return true
			})
		}
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral:
			needs.Async, needs.Generators = needs.Async || n.Async, needs.Generators || n.Generator
		case *ast.ArrowFunctionLiteral:
			needs.Async = needs.Async || n.Async
		case *ast.MethodDefinition:
			syntax.Walk(n.Key, visit)
			methods++
			syntax.Walk(n.Body, visit)
			methods--
			return false
		case *ast.ThisExpression:
			needs.Global = needs.Global || methods == 0
		case *ast.AssignExpression:
			written(n.Left)
		case *ast.ForIntoExpression:
			written(n.Expression)
		case *ast.UnaryExpression:
			_, variable := n.Operand.(*ast.Identifier)
			needs.Global = needs.Global || variable && n.Operator == token.DELETE
		}
		return true
	}
	syntax.Walk(root, visit)
	return needs
}
