package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja refuses super.x in the value of a field, since it judges by the code around the class.
// Inside an arrow function it judges rightly, so the value becomes (() => value)().
// A class must keep the field's name, so that is done to its heritage and its keys.
func (p *pass) allowSuper(field *ast.FieldDefinition) {
	if p.lastSuper < field.Idx {
		return
	}
	enclose := func(e *ast.Expression) {
		if *e != nil && !syntax.IsAnonymous(*e) {
			*e = syntax.Call(syntax.Arrow(field.Idx, *e), field.Idx)
		}
	}
	class, ok := field.Initializer.(*ast.ClassLiteral)
	if enclose(&field.Initializer); !ok || class.Name != nil {
		return
	}
	enclose(&class.SuperClass)
	for _, element := range class.Body {
		if m, ok := element.(*ast.MethodDefinition); ok && m.Computed {
			enclose(&m.Key)
		} else if f, ok := element.(*ast.FieldDefinition); ok && f.Computed {
			enclose(&f.Key)
		}
	}
}
