package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// In sloppy code, an assignment to a function expression's own name does nothing. If its
// value is not used either, goja leaves that on its stack, where it displaces other values.
// So the value is always used: [f = 1][0].
func (p *pass) useOwnAssignment(target ast.Expression, place *ast.Expression) {
	id, ok := target.(*ast.Identifier)
	if !ok || p.frame.strict {
		return
	}
	for f := p.frame; f != nil; f = f.outer {
		if f.function != nil && f.function.Name != nil && f.function.Name.Name == id.Name {
			*place = syntax.Index(syntax.Array(id.Idx, *place), syntax.Number(0, id.Idx), id.Idx)
			return
		}
	}
}
