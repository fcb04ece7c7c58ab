package compile

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// nameHelper is the function with which esbuild sets the name of every
// function, in case it has renamed the variable.
const nameHelper = "__name"

// restoreNames removes the calls of nameHelper that change nothing. They would
// cost a defineProperty for each closure, and leave it anonymous in stack traces.
func restoreNames(p *parsed) {
	if !slices.ContainsFunc(p.prelude, func(s ast.Statement) bool { return declaredName(s) == nameHelper }) {
		return
	}
	syntax.Walk(p.wrapper, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStatement:
			n.List = slices.DeleteFunc(n.List, func(s ast.Statement) bool {
				function, name := namingCall(expressionOf(s))
				return isVariable(function, name)
			})
		case *ast.Binding:
			if function, name := namingCall(n.Initializer); isVariable(n.Target, name) && isAnonymousFunction(function) {
				n.Initializer = function
			}
		case *ast.PropertyKeyed:
			key, ok := n.Key.(*ast.StringLiteral)
			function, name := namingCall(n.Value)
			if ok && !n.Computed && string(key.Value) == name && name != "__proto__" && isAnonymousFunction(function) {
				n.Value = function
			}
		}
		return true
	})
}

// namingCall takes apart a call of nameHelper, or gives nil.
func namingCall(e ast.Expression) (function ast.Expression, name string) {
	if call, ok := e.(*ast.CallExpression); ok && isVariable(call.Callee, nameHelper) && len(call.ArgumentList) == 2 {
		if literal, ok := call.ArgumentList[1].(*ast.StringLiteral); ok {
			return call.ArgumentList[0], string(literal.Value)
		}
	}
	return nil, ""
}

func isAnonymousFunction(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.ArrowFunctionLiteral:
		return true
	case *ast.FunctionLiteral:
		return e.Name == nil
	}
	return false
}
