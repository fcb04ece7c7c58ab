package compile

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// These names are not identifiers, so no script can spell them.
const (
	hooksName   = "%hooks"   // the object that the engine passes in
	chainName   = "%chain"   // holds the value before a ?. for the moment between testing and using it
	scopeName   = "%scope"   // the object that holds a Session's variables
	caughtName  = "%caught"  // stands in for a destructured catch parameter
	patternName = "%pattern" // and a number: see keepPattern
)

func identifier(name string, at file.Idx) *ast.Identifier {
	return &ast.Identifier{Name: unistring.NewFromString(name), Idx: at}
}

func stringLiteral(s string, at file.Idx) *ast.StringLiteral {
	return &ast.StringLiteral{Idx: at, Value: unistring.NewFromString(s)}
}

func hookMethod(name string, at file.Idx) *ast.DotExpression {
	return &ast.DotExpression{Left: identifier(hooksName, at), Identifier: *identifier(name, at)}
}

// hook builds the call hooks.name(args...), which a stack trace places at at.
func hook(name string, at file.Idx, args ...ast.Expression) *ast.CallExpression {
	return &ast.CallExpression{Callee: hookMethod(name, at), LeftParenthesis: at, ArgumentList: args, RightParenthesis: at}
}

func statement(e ast.Expression) ast.Statement { return &ast.ExpressionStatement{Expression: e} }

func declare(kind token.Token, at file.Idx, target ast.BindingTarget, value ast.Expression) ast.Statement {
	return &ast.LexicalDeclaration{Idx: at, Token: kind, List: []*ast.Binding{{Target: target, Initializer: value}}}
}

// entryPoint makes the function that the engine calls. It is an arrow, because
// an ordinary function would hand the hooks to the script as arguments[0].
func entryPoint(wrapper *ast.FunctionLiteral) *ast.ArrowFunctionLiteral {
	at := wrapper.Function
	return &ast.ArrowFunctionLiteral{
		Start: at,
		End:   wrapper.Body.RightBrace + 1,
		Async: wrapper.Async,
		ParameterList: &ast.ParameterList{Opening: at, Closing: at, List: append([]*ast.Binding{
			{Target: identifier(hooksName, at)},
			{Target: identifier(chainName, at)},
		}, wrapper.ParameterList.List...)},
		Body:            wrapper.Body,
		DeclarationList: wrapper.DeclarationList,
	}
}

// enclose builds (function () { prelude; return value })(), which keeps the
// prelude's variables out of the global object.
func enclose(prelude []ast.Statement, vars []*ast.VariableDeclaration, value ast.Expression) ast.Expression {
	const at = 1
	return &ast.CallExpression{LeftParenthesis: at, RightParenthesis: at, Callee: &ast.FunctionLiteral{
		Function:        at,
		ParameterList:   &ast.ParameterList{Opening: at, Closing: at},
		Body:            &ast.BlockStatement{LeftBrace: at, RightBrace: at, List: append(prelude, &ast.ReturnStatement{Return: at, Argument: value})},
		DeclarationList: vars,
	}}
}
