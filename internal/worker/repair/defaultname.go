package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja gives no name to a function that is a parameter's default.
func nameDefaults(parameters *ast.ParameterList) {
	for _, b := range parameters.List {
		if id, ok := b.Target.(*ast.Identifier); ok && syntax.IsAnonymous(b.Initializer) {
			b.Initializer = syntax.Named(id.Name.String(), b.Initializer)
		}
	}
}
