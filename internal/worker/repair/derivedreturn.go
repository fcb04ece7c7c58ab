package repair

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A return in the constructor of a derived class reads this after any finally block has run,
// but goja looks for it from the scope of the return, which is gone by then. So the return is
// moved to where there is no such scope: try { returnAfter(the whole statement) } finally {}.
func postponeDerivedReturns(class *ast.ClassLiteral) {
	constructor := constructorOf(class)
	if class.SuperClass == nil || constructor == nil {
		return
	}
	var tries []*ast.TryStatement
	syntax.Statements(constructor.Body, func(place *ast.Statement) {
		if try, ok := (*place).(*ast.TryStatement); ok && try.Finally != nil {
			tries = append(tries, try)
		}
	})
	for _, try := range slices.Backward(tries) {
		inner, at := *try, try.Body.LeftBrace
		try.Body, try.Catch, try.Finally = returnAfter(syntax.Block(at, &inner), at), nil, syntax.Block(at)
	}
}
