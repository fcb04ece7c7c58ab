package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Inside a class or a function expression, its own name is a constant. If code there only
// assigns to the name, goja drops the scope that holds it but still counts that scope, and
// so reads the wrong variables, or crashes. A closure that reads the name keeps the scope.

// readOfOwnName gives such a closure, if the code that was just walked needs one.
func (p *pass) readOfOwnName(name *ast.Identifier) ast.Statement {
	if name == nil || p.lastAssigned[name.Name.String()] <= name.Idx {
		return nil
	}
	return syntax.Statement(syntax.Arrow(name.Idx, syntax.Name(name.Name.String(), name.Idx)))
}

// keepLoopScope does the same for the scope in which the source of a for-in or for-of loop
// sees the loop's constants.
func (p *pass) keepLoopScope(into ast.ForInto, source *ast.Expression) {
	if d, ok := into.(*ast.ForDeclaration); ok && d.IsConst {
		syntax.Names(d, func(name *ast.Identifier) {
			if read := p.readOfOwnName(name); read != nil {
				*source = syntax.Sequence(syntax.Expression(read), *source)
			}
		})
	}
}
