package compile

import (
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// restoreCaseFunctions undoes what esbuild does to the functions that a case of a switch
// declares. It starts the case with let f = function () {}, so the other cases cannot call f.
// A script's own let never looks like that, while its function is still inside nameHelper.
func restoreCaseFunctions(p *parsed) {
	if !strings.Contains(p.text.code, "switch") {
		return
	}
	syntax.Walk(p.wrapper, func(n ast.Node) bool {
		if c, ok := n.(*ast.CaseStatement); ok && len(c.Consequent) > 0 {
			if functions := asDeclarations(c.Consequent[0]); functions != nil {
				c.Consequent = append(functions, c.Consequent[1:]...)
			}
		}
		return true
	})
}

// asDeclarations gives nil unless s declares only variables that hold anonymous functions.
func asDeclarations(s ast.Statement) (functions []ast.Statement) {
	let, ok := s.(*ast.LexicalDeclaration)
	if !ok {
		return nil
	}
	for _, b := range let.List {
		name, _ := b.Target.(*ast.Identifier)
		function, _ := b.Initializer.(*ast.FunctionLiteral)
		if name == nil || function == nil || function.Name != nil {
			return nil
		}
		named := *function
		named.Name = name
		functions = append(functions, &ast.FunctionDeclaration{Function: &named})
	}
	return functions
}
