package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja refuses super.x in the value of a field, since it judges by the code around the class.
// Inside an arrow function it judges rightly, so the value becomes (() => value)().
func (p *pass) allowSuper(field *ast.FieldDefinition) {
	if value := field.Initializer; value != nil && p.lastSuper >= field.Idx && !syntax.IsAnonymous(value) {
		field.Initializer = syntax.Call(syntax.Arrow(field.Idx, value), field.Idx)
	}
}
