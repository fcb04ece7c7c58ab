package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

const decorateHelper = "__decorateElement"

// rebindDecorated lets the code in a class see the class that its decorator puts in its place.
// esbuild assigns that to a variable, which the class's own name hides:
//
//	let _C = class _C { … }; _C = __decorateElement(…)
//
// The declaration becomes let _C; _C = class { static { _C = this } … }.
func rebindDecorated(p *parsed) {
	if !strings.Contains(p.text.code, decorateHelper) {
		return
	}
	syntax.Walk(p.wrapper, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStatement:
			n.List = rebound(n.List)
		case *ast.CaseStatement:
			n.Consequent = rebound(n.Consequent)
		}
		return true
	})
}

func rebound(list []ast.Statement) (out []ast.Statement) {
	decorated := map[string]bool{}
	for _, s := range slices.Backward(list) {
		if assign, ok := syntax.Expression(s).(*ast.AssignExpression); ok {
			id, _ := assign.Left.(*ast.Identifier)
			if call, ok := assign.Right.(*ast.CallExpression); ok && id != nil && syntax.IsName(call.Callee, decorateHelper) {
				decorated[id.Name.String()] = true
			}
		}
		if let, ok := s.(*ast.LexicalDeclaration); ok {
			b := let.List[0]
			if class, ok := b.Initializer.(*ast.ClassLiteral); ok && class.Name != nil && decorated[class.Name.Name.String()] {
				syntax.PrependStatic(class, syntax.Statement(syntax.Assign(class.Name, &ast.ThisExpression{Idx: class.Class})))
				out = append(out, syntax.Statement(syntax.Assign(class.Name, class)))
				b.Initializer, class.Name = nil, nil
			}
		}
		out = append(out, s)
	}
	slices.Reverse(out)
	return out
}
