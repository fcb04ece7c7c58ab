package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja calls a constructor's frame by the name of its class. nameConstructor makes it
// read "new Class", as in Node.
func nameConstructor(class *ast.ClassLiteral) {
	name := "new <anonymous>"
	if class.Name != nil {
		name = "new " + class.Name.Name.String()
	}
	if f := constructorOf(class); f != nil {
		f.Name = syntax.Name(name, f.Function)
	}
}

func constructorOf(class *ast.ClassLiteral) *ast.FunctionLiteral {
	for _, element := range class.Body {
		if m, ok := element.(*ast.MethodDefinition); ok && !m.Static && !m.Computed && syntax.Text(m.Key) == "constructor" {
			return m.Body
		}
	}
	return nil
}
