package repair

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Outside strict mode, a direct eval can give its function a variable that hides an outer
// one. goja learns of that only when it compiles the call, and all that it has compiled by
// then goes on using the outer variable. So such a function starts with a call that is
// never made, and its own functions, which goja would compile first, come after that.

// OpenToEval is a constant of each function body that has been so repaired. Parameters cannot be.
const OpenToEval = "%open"

func openToEval(body *ast.BlockStatement, vars *[]*ast.VariableDeclaration) {
	at, functions := body.LeftBrace, syntax.FunctionsAsVariables(body.List)
	body.List = slices.DeleteFunc(body.List, syntax.IsFunctionDeclaration)
	for _, s := range functions {
		*vars = append(*vars, &ast.VariableDeclaration{Var: at, List: s.(*ast.VariableStatement).List})
	}
	never := syntax.Binary(syntax.Array(at), token.LOGICAL_OR, syntax.Call(syntax.Name("eval", at), at))
	syntax.Prepend(&body.List, slices.Insert(functions, 0, syntax.Declare(token.CONST, at, syntax.Name(OpenToEval, at), never))...)
}
