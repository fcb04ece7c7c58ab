package compile

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// topLevelFunctions visits the functions that the file declares, or puts in variables.
func (l *linker) topLevelFunctions(visit func(name *ast.Identifier, function ast.Expression)) {
	for _, s := range *l.top {
		var bindings []*ast.Binding
		switch s := s.(type) {
		case *ast.FunctionDeclaration:
			visit(s.Function.Name, s.Function)
		case *ast.LexicalDeclaration:
			bindings = s.List
		case *ast.VariableStatement:
			bindings = s.List
		}
		for _, b := range bindings {
			switch name, ok := b.Target.(*ast.Identifier); b.Initializer.(type) {
			case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
				if ok {
					visit(name, b.Initializer)
				}
			}
		}
	}
}

// uncalled names the function that looks like the script's entry, if nothing else
// in the file mentions it. That is main, or else the last one.
func (l *linker) uncalled() string {
	var name string
	var entry ast.Expression
	l.topLevelFunctions(func(id *ast.Identifier, function ast.Expression) {
		if name != "main" {
			name, entry = id.Name.String(), function
		}
	})
	if entry == nil || l.Module && !l.Entry || l.Session != nil || name != "main" && l.last != nil {
		return ""
	}
	var declaration *ast.Identifier
	mentioned := false
	syntax.Walk(l.wrapper.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Binding:
			if n.Initializer == entry {
				declaration, _ = n.Target.(*ast.Identifier)
			}
		case *ast.Identifier:
			mentioned = mentioned || n != declaration && string(n.Name) == name
		case *ast.PropertyShort:
			mentioned = mentioned || string(n.Name.Name) == name
		}
		return !mentioned && n != ast.Node(entry)
	})
	if mentioned {
		return ""
	}
	return name
}

// endsInWrite reports whether a true from the last expression can only be the
// one that process.stdout.write or process.stderr.write gave.
func (l *linker) endsInWrite() bool {
	if l.last == nil {
		return false
	}
	functions := map[string]ast.Expression{}
	l.topLevelFunctions(func(id *ast.Identifier, function ast.Expression) { functions[id.Name.String()] = function })
	for e := l.last.Expression; ; {
		switch n := e.(type) {
		case *ast.AwaitExpression:
			e = n.Argument
		case *ast.SequenceExpression:
			e = n.Sequence[len(n.Sequence)-1]
		case *ast.BinaryExpression:
			if n.Operator != token.LOGICAL_AND {
				return false
			}
			e = n.Right
		case *ast.CallExpression:
			switch callee := n.Callee.(type) {
			case *ast.Identifier:
				e = arrowValue(functions[callee.Name.String()])
				delete(functions, callee.Name.String()) // It may call itself.
			case *ast.DotExpression:
				switch method := callee.Identifier.Name; {
				case method == "then" && len(n.ArgumentList) > 0:
					e = arrowValue(n.ArgumentList[0])
				case method == "catch" || method == "finally":
					e = callee.Left
				default:
					return method == "write" && isStream(callee.Left)
				}
			default:
				e = arrowValue(callee)
			}
		default:
			return false
		}
	}
}

// arrowValue gives x for `() => x`, and otherwise nil.
func arrowValue(e ast.Expression) ast.Expression {
	if arrow, ok := e.(*ast.ArrowFunctionLiteral); ok {
		if body, ok := arrow.Body.(*ast.ExpressionBody); ok {
			return body.Expression
		}
	}
	return nil
}

func isStream(e ast.Expression) bool {
	if member, ok := e.(*ast.DotExpression); ok {
		e = &member.Identifier
	}
	return syntax.IsName(e, "stdout") || syntax.IsName(e, "stderr")
}
