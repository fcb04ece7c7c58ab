package repair

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja has no way to add a global that is made on first use. A realm keeps such globals
// on the prototype of the global object, where strict code could not assign to them and
// no code could list or delete them. noteGlobals finds the code that would notice.
func (p *pass) noteGlobals(n ast.Node) {
	own := func(id *ast.Identifier) {
		p.needs.globals = append(p.needs.globals, id.Name.String())
		p.lastAssigned[id.Name.String()] = id.Idx
	}
	all := false
	switch n := n.(type) {
	case *ast.AssignExpression:
		syntax.Names(n.Left, own)
	case *ast.ForIntoExpression:
		syntax.Names(n.Expression, own)
	case *ast.NumberLiteral:
		p.noteBigInt(n)
	case *ast.ThisExpression:
		all = p.methods == 0 // a class is strict
	case *ast.UnaryExpression:
		_, variable := n.Operand.(*ast.Identifier)
		all = variable && n.Operator == token.DELETE
	}
	if all {
		p.needs.globals = append(p.needs.globals, "globalThis")
	}
}
